#include "core/library/building/signature.h"

#include <ranges>

#include "core/ops/registry.h"
#include "core/script/pasted/outline.h"

namespace relax::library {

std::vector<Arguments::Keyword> keywords_for(const Signature& signature, Arguments& arguments) {
  const Op& op = op_named(signature.op);
  std::vector<std::pair<std::string_view, bool>> theirs;  // With whether it is required.
  theirs.reserve(op.inputs.size() + op.attrs.size());
  for (const relax::Input& input : op.inputs) theirs.emplace_back(input.name, !input.fallback);
  for (const AttrSpec& attr : op.attrs) theirs.emplace_back(attr.name, !attr.fallback);

  std::vector<Arguments::Keyword> keywords;
  size_t position = 0;
  for (const auto part : std::views::split(signature.parameters, ' ')) {
    const std::string_view parameter(part.begin(), part.end());
    const size_t arrow = parameter.find('>');
    const auto [name, is_required] = arrow == std::string_view::npos
                                         ? theirs.at(position)
                                         : std::pair(parameter.substr(arrow + 1), false);
    const std::string_view ours = parameter.substr(0, arrow);
    if (const auto value = is_required ? arguments.required(ours) : arguments.optional(ours))
      keywords.push_back({name, *value});
    ++position;
  }
  return keywords;
}

std::string_view function_name(const Arguments& arguments) {
  return script::last_part(arguments.callee);
}

}  // namespace relax::library

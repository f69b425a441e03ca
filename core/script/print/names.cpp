#include "core/script/print/names.h"

#include <cctype>
#include <charconv>

#include "core/python/expression_parser.h"
#include "core/support/text.h"

namespace relax::script {

std::string as_identifier(std::string_view hint, bool must_read_back) {
  std::string name(hint.empty() ? "v" : hint);
  for (char& letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  }
  if (!must_read_back) return name;
  const bool is_keyword =
      python::is_reserved(name) ||
      contains(std::array{"False", "None", "True", "async", "lambda", "not"}, name);
  return std::isdigit(name[0]) != 0 || is_keyword ? "_" + name : name;
}

Names::Names(bool must_read_back) : must_read_back_(must_read_back) {
  for (const std::string_view reserved : {"cls", "Module", "I", "R", "T"})
    is_taken_[reserved] = true;
}

const std::string& Names::define_in(std::vector<const void*>& scope, const void* node,
                                    std::string_view hint) {
  if (const std::string* known = find(node)) return *known;
  std::string& name = texts_.emplace_back(as_identifier(hint, must_read_back_));
  if (value_or(is_taken_, name)) {
    const std::string base = name;
    while (value_or(is_taken_, name)) name = cat(base, "_", ++last_suffix_[base]);
  }
  is_taken_[name] = true;
  scope.push_back(node);
  return *(names_[node] = &name);
}

void Names::alias(const void* node, std::string_view text) {
  if (find(node)) return;
  names_[node] = &texts_.emplace_back(text);
  scopes_.back().push_back(node);
}

const std::string* Names::find(const void* node) const { return value_or(names_, node); }

void Names::close_scope() {
  for (const void* node : scopes_.back()) {
    const std::string& name = *std::exchange(names_[node], nullptr);
    is_taken_[name] = false;
    // The search for a suffix must find this one free again.
    const size_t separator = name.rfind('_');
    int suffix = 0;
    if (separator != std::string::npos)
      std::from_chars(name.data() + separator + 1, name.data() + name.size(), suffix);
    if (suffix <= 0) continue;
    int& last = last_suffix_[name.substr(0, separator)];
    last = std::min(last, suffix - 1);
  }
  scopes_.pop_back();
}

}  // namespace relax::script

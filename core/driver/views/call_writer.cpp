#include "core/driver/views/call_writer.h"

#include <algorithm>
#include <array>

#include "core/support/text.h"

namespace relax {
namespace {

// Python's keywords, and the names that a pipeline is likely to need later.
constexpr auto reserved = std::to_array<std::string_view>(
    {"and",    "as",    "assert", "async",  "await",    "break", "class",     "continue", "def",
     "del",    "elif",  "else",   "except", "finally",  "for",   "from",      "global",   "if",
     "import", "in",    "is",     "lambda", "nonlocal", "not",   "or",        "pass",     "raise",
     "return", "try",   "while",  "with",   "yield",    "dl",    "len",       "mod",      "np",
     "print",  "range", "relax",  "s_tir",  "tir",      "tirx",  "transform", "tvm"});

// Capitals are left to passes, and to `T` and `R`.
bool is_safe_variable(std::string_view name) {
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  return !name.empty() && name[0] >= 'a' && name[0] <= 'z' &&
         name.find_first_not_of(letters) == std::string_view::npos && !contains(reserved, name);
}

bool has_own_name(const tir::Place& block) {
  return std::ranges::count_if(block.root().subtree(), [&](const tir::Place& other) {
           return other.block() && other.block()->name == block.block()->name;
         }) == 1;
}

}  // namespace

CallWriter::CallWriter(const PipelineNames& names)
    : schedule_(names.schedule), taken_(names.taken) {
  taken_.insert(schedule_);
}

std::string CallWriter::variable_for(std::string_view hint) {
  std::string name(is_safe_variable(hint) ? hint : "loop");
  const std::string stem = name;
  for (int number = 1; !taken_.insert(name).second; ++number) name = cat(stem, "_", number);
  return name;
}

std::string CallWriter::mention(const tir::Place& place) {
  if (place.block()) {
    const tir::Place* scope = place.scope();
    if (!scope || has_own_name(place)) return string_literal(place.block()->name);
    const tir::Places siblings = scope->blocks();
    return cat(schedule_, ".get_child_blocks(", mention(*scope), ")[",
               std::ranges::find(siblings, &place) - siblings.begin(), "]");
  }
  if (!loops_.contains(&place)) {
    const tir::Place& block = *place.blocks().at(0);
    const auto names = map_each(block.loops(), [&](const tir::Place* loop) {
      if (!loops_.contains(loop)) loops_[loop] = variable_for(loop->loop()->var->name);
      return loops_[loop];
    });
    lines_.push_back(cat(join(names), names.size() == 1 ? "," : "", " = ", schedule_, ".get_loops(",
                         mention(block), ")"));
  }
  return loops_.at(&place);
}

std::vector<std::string> CallWriter::finish(std::string_view call,
                                            const std::vector<Stmt>& results) {
  const auto names =
      map_each(results, [&](Stmt loop) { return variable_for(loop->as<For>()->var->name); });
  lines_.push_back(cat(join(names), names.empty() ? "" : " = ", schedule_, ".", call));
  return lines_;
}

}  // namespace relax

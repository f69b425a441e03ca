#include "core/ir/module.h"

namespace relax {

Expr Module::find(std::string_view name) const {
  const auto position = positions_.find(name);
  return position == positions_.end() ? nullptr : functions_[position->second].function;
}

std::vector<std::string_view> Module::names() const {
  auto names =
      map_each(functions_, [](const Global& global) -> std::string_view { return global.name; });
  std::ranges::sort(names);
  return names;
}

void Module::set(Name name, Expr function) {
  const auto [position, added] = positions_.try_emplace(name, functions_.size());
  if (added) functions_.emplace_back();
  functions_[position->second] = {name, function};
}

void Module::remove_if(FunctionRef<bool(const Global&)> unwanted) {
  std::erase_if(functions_, unwanted);
  positions_.clear();
  for (size_t i = 0; i < functions_.size(); ++i) positions_[functions_[i].name] = i;
}

}  // namespace relax

#include "core/ir/module.h"

#include "core/support/sorting.h"

namespace relax {

Expr Module::find(std::string_view name) const {
  const size_t* position = positions_ ? positions_->find(name) : nullptr;
  return position ? functions_[*position].function : nullptr;
}

std::vector<std::string_view> Module::names() const {
  auto names =
      map_each(functions_, [](const Global& global) -> std::string_view { return global.name; });
  sort_by(names);
  return names;
}

void Module::set(Name name, Expr function) {
  if (const size_t* position = positions_ ? positions_->find(name) : nullptr) {
    functions_[*position] = {name, function};
    return;
  }
  if (positions_.use_count() != 1)
    positions_ = std::make_shared<Positions>(positions_ ? *positions_ : Positions());
  positions_->try_add(name, functions_.size());
  functions_.push_back({name, function});
}

void Module::remove_if(FunctionRef<bool(const Global&)> unwanted) {
  std::erase_if(functions_, unwanted);
  positions_ = std::make_shared<Positions>();
  for (size_t i = 0; i < functions_.size(); ++i) (*positions_)[functions_[i].name] = i;
}

}  // namespace relax

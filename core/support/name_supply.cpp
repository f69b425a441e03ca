#include "core/support/name_supply.h"

#include "core/support/text.h"

namespace relax {

std::string NameSupply::fresh(std::string_view hint) {
  std::string name(hint);
  const auto [last, is_free] = last_suffix_.try_add(name);
  if (is_free) return name;
  name += separator_;
  const size_t stem = name.size();
  do {
    name.resize(stem);
    append(name, ++last);
  } while (last_suffix_.contains(name));
  last_suffix_.try_add(name);
  return name;
}

}  // namespace relax

#include "core/support/name_supply.h"

#include "core/support/text.h"

namespace relax {

std::string NameSupply::fresh(std::string_view hint) {
  std::string base(hint);
  auto [last, is_free] = last_suffix_.try_add(base);
  if (is_free) return base;
  for (int suffix = last + 1;; ++suffix) {
    std::string name = cat(hint, separator_, suffix);
    if (!last_suffix_.try_add(name).second) continue;
    last_suffix_[base] = suffix;
    return name;
  }
}

}  // namespace relax

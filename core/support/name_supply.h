#pragma once

#include <string>
#include <string_view>

#include "core/support/hash_map.h"

namespace relax {

// Hands out names that differ: add, add1, add2, or with the separator "_", add, add_1, add_2.
class NameSupply {
 public:
  explicit NameSupply(std::string_view separator = "") : separator_(separator) {}

  std::string fresh(std::string_view hint);

 private:
  std::string_view separator_;
  HashMap<std::string, int> last_suffix_;
};

}  // namespace relax

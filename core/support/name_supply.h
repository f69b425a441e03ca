#pragma once

#include <string>
#include <unordered_map>

#include "core/support/text.h"

namespace relax {

// Hands out names that differ: add, add1, add2, or with the separator "_", add, add_1, add_2.
class NameSupply {
 public:
  explicit NameSupply(std::string_view separator = "") : separator_(separator) {}

  std::string fresh(std::string_view hint) {
    std::string name(hint);
    int& suffix = last_suffix_.try_emplace(name, -1).first->second;
    if (suffix < 0) {
      suffix = 0;
      return name;
    }
    do {
      name = cat(hint, separator_, ++suffix);
    } while (!last_suffix_.try_emplace(name, 0).second);
    return name;
  }

 private:
  std::string_view separator_;
  std::unordered_map<std::string, int> last_suffix_;
};

}  // namespace relax

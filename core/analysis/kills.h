// A kill ends a variable, not its value, so two names for one value cannot always become one.
#pragma once

#include <cstdint>

#include "core/ir/walk.h"
#include "core/support/hash_map.h"

namespace relax {

class Kills {
 public:
  explicit Kills(const Function* function);

  // Whether `kept` can take over from `other`: neither is needed once one of them is killed. If
  // so, later answers take it that it has.
  bool try_to_merge(const Var* kept, const Var* other);

 private:
  // In bindings from the start of the function.
  struct Life {
    size_t last_needed = 0;
    size_t killed = SIZE_MAX;
  };

  HashMap<const Var*, Life> lives_;  // Empty where nothing is killed.
};

}  // namespace relax

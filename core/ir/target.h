// The device that code is meant for.
#pragma once

#include "core/ir/attrs.h"

namespace relax {

struct Target {
  // "cuda", "llvm".
  Name kind() const { return options.at("kind").to_string(); }
  std::optional<int64_t> number(std::string_view option) const;
  bool is_gpu() const;
  // How many threads one block of them may have.
  int64_t most_threads() const;

  Attrs options;  // As TVM prints them.
};

// The one that a function's attributes name.
std::optional<Target> target_of(Attrs attrs);

}  // namespace relax

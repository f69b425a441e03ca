// First stage: when each allocated tensor is born, and when it is used for the last time.
#pragma once

#include <vector>

#include "core/ir/module.h"

namespace relax::passes {

struct Lifetimes {
  struct Tensor {
    const Binding* binding;  // Of its R.builtin.alloc_tensor.
    size_t block;
    size_t last_use = 0;  // A position in `events`.
    // Why nobody knows when it dies, such as that it is returned. Empty for most.
    std::string_view escape{};
  };
  struct Event {
    enum class Kind : uint8_t { Allocate, Use, EnterScope, EnterFunction, Leave };
    Kind kind;
    size_t tensor = 0;
  };

  std::vector<Tensor> tensors;
  std::vector<Event> events;  // In the order of the text.
};

Lifetimes find_lifetimes(const Module& module, const Function* function);

}  // namespace relax::passes

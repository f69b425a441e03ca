// The stages of StaticPlanBlockMemory, in the order that they run.
#pragma once

#include <vector>

#include "core/analysis/size_limits.h"
#include "core/ir/module.h"

namespace relax::passes {

// lifetimes.cpp: when each allocated tensor is born, and when it is used for the last time.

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

// storage_plan.cpp: which tensors take turns in which storage.

struct StoragePlan {
  std::vector<Scalar> bytes;  // Of each storage.
  // By the variable that an allocation is bound to. A tensor that escapes has none.
  std::unordered_map<const Var*, size_t> storage_of;
  std::unordered_map<const Var*, std::string_view> escapes;  // Why, for each of those.
};

StoragePlan plan_storage(const Lifetimes& lifetimes, const SizeLimits& limits);

}  // namespace relax::passes

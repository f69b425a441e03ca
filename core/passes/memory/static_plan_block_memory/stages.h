// The stages of StaticPlanBlockMemory, in the order that they run.
#pragma once

#include <vector>

#include "core/analysis/aliasing/module_memory.h"
#include "core/analysis/size_limits.h"
#include "core/ir/module.h"

namespace relax::passes {

// lifetimes.cpp: when each allocated tensor is born, and when it is used for the last time.

struct Lifetimes {
  struct Tensor {
    const Binding* binding;  // Of its R.builtin.alloc_tensor.
    // Why nobody knows when it dies, such as that it is returned. Empty for most.
    std::string_view escape{};
  };
  struct Event {
    enum class Kind : uint8_t { Allocate, Release, EnterScope, EnterFunction, Leave };
    Kind kind;
    size_t tensor = 0;
  };

  std::vector<Tensor> tensors;
  std::vector<Event> events;  // In the order of the text.
  // Whether a tensor may live on under a name that TVM does not connect with it.
  bool has_hidden_uses = false;
};

// A tensor that escapes only under such a name is planned, and never released. Without
// `sees_hidden_uses`, the lifetimes are what TVM takes them to be.
Lifetimes find_lifetimes(const Function* function, ModuleMemory& module,
                         bool sees_hidden_uses = true);

// storage_plan.cpp: which tensors take turns in which storage.

struct StoragePlan {
  std::vector<Scalar> bytes;  // Of each storage.
  // By the variable that an allocation is bound to. A tensor that escapes has none.
  std::unordered_map<const Var*, size_t> storage_of;
  std::unordered_map<const Var*, std::string_view> escapes;  // Why, for each of those.
  std::vector<const Binding*> misplaced;  // Tensors in storage that is not theirs to use.
  bool has_places_apart = false;          // Whether `keeps_apart` can matter.
};

// Without `keeps_apart`, storage goes to any branch, local function or device, as in TVM.
StoragePlan plan_storage(const Lifetimes& lifetimes, const SizeLimits& limits,
                         bool keeps_apart = true);

}  // namespace relax::passes

// Second stage: which tensors take turns in which storage.
#pragma once

#include "core/passes/memory/size_limits.h"
#include "core/passes/memory/static_plan_block_memory/lifetimes.h"

namespace relax::passes {

struct StoragePlan {
  std::vector<Scalar> bytes;  // Of each storage.
  // By the variable that an allocation is bound to. A tensor that escapes has none.
  std::unordered_map<const Var*, size_t> storage_of;
  std::unordered_map<const Var*, std::string_view> escapes;  // Why, for each of those.
};

StoragePlan plan_storage(const Lifetimes& lifetimes, const SizeLimits& limits);

}  // namespace relax::passes

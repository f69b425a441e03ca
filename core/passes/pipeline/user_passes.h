// Passes made from callbacks. docs/writing-a-pass.md walks through one.
#pragma once

#include "core/passes/pass.h"

namespace relax {

struct PassInfo {
  std::string name;
  int64_t opt_level = 0;                // A Sequential skips the pass below this level.
  std::vector<std::string> required{};  // By name: what a Sequential runs just before it.
};

using ModuleTransform = std::function<Module(const Module&, PassContext&)>;
using FunctionTransform =
    std::function<const Function*(const Function*, const Module&, PassContext&)>;
using BlockTransform =
    std::function<BindingBlock(const BindingBlock&, const Module&, PassContext&)>;

Pass module_pass(PassInfo info, ModuleTransform transform);
// On each global Relax function.
Pass function_pass(PassInfo info, FunctionTransform transform);
// On each dataflow block, in branches and local functions too. The new block must bind the same
// output variables.
Pass dataflow_block_pass(PassInfo info, BlockTransform transform);

}  // namespace relax

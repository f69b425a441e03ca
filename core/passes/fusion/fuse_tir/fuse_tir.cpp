// Turns each function that FuseOps made into one kernel.
//
//   def fused_add_relu(x, y):                def fused_add_relu(x, y, out):
//       a = R.call_tir(add, (x, y))     =>       a = T.sblock_alloc_buffer(...)
//       return R.call_tir(relu, (a,))            for i in ...: a[i] = x[i] + y[i]
//                                                for i in ...: out[i] = T.max(a[i], 0)
//
//   b = fused_add_relu(p, q)            =>   b = R.call_tir(fused_add_relu, (p, q))
//
// The loops are only put one after another. The gain is that `a` is now private to one kernel, so
// that scheduling can later merge the loops and never store it.
//
// merge_kernels.h builds a kernel out of pieces from inline_kernel.h, and redirect_calls.h calls
// it. Cleaning passes run before and after, as in TVM, so they show in the rest of the module too.
#include "core/analysis/call_graph.h"
#include "core/ir/function_attrs.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/fusion/fuse_tir/redirect_calls.h"
#include "core/passes/fusion/fusion.h"
#include "core/passes/fusion/readiness.h"

namespace relax::fusion {
namespace {

bool is_group(const Global& global) {
  const auto* function = global.function->as<Function>();
  return function && function->attrs.is_set(primitive_attr);
}

void explain_lack_of_groups(const Module& module, PassContext& context) {
  if (const auto missing = missing_preparation(module)) {
    context.remark({}, cat("FuseTIR fused nothing: ", *missing, ", and then run FuseOps."));
    return;
  }
  PassContext trial{context.options};
  if (std::ranges::any_of(passes::fuse_ops(module, trial, -1).functions(), is_group)) {
    context.remark({},
                   "FuseTIR fused nothing: no calls have been grouped. Run FuseOps first, at a "
                   "level above 0.");
  }
}

Module merge_groups(const Module& module, PassContext& context) {
  const std::unordered_set<std::string_view> used_as_values = functions_used_as_values(module);
  std::map<std::string_view, MergedKernel> kernels;
  for (const Global& global : module.functions()) {
    if (!is_group(global)) continue;
    const auto* function = global.function->as<Function>();
    if (used_as_values.contains(global.name)) {
      context.remark(function->origins,
                     cat("FuseTIR left ", global.name,
                         ": it is used as a value, which a kernel cannot stand in for."));
    } else {
      kernels[global.name] = merge_kernels(module, function);
    }
  }
  return kernels.empty() ? module : redirect_calls(module, kernels, context);
}

}  // namespace
}  // namespace relax::fusion

namespace relax::passes {

Module fuse_tir(const Module& module, PassContext& context) {
  if (std::ranges::none_of(module.functions(), fusion::is_group)) {
    fusion::explain_lack_of_groups(module, context);
  }
  const auto runs = [&](const char* name) { return is_enabled({.name = name}, context.options); };
  Module result = module;
  if (runs("ExpandTupleArguments")) result = expand_tuple_arguments(result, context);
  if (runs("RemoveUnusedParameters")) result = remove_unused_parameters(result, context);
  return eliminate_dead_code_if_enabled(fusion::merge_groups(result, context), context);
}

}  // namespace relax::passes

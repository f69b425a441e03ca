// Passes that turn operators into kernels and plain calls.
#pragma once

#include <map>

#include "core/passes/pass.h"

namespace relax {
class Builder;
}

namespace relax::passes {

Module decompose_ops_for_inference(const Module& module, PassContext& context,
                                   const std::optional<std::string>& func_name);
Module decompose_ops_for_training(const Module& module, PassContext& context,
                                  const std::optional<std::string>& func_name);

// Gives what replaces a call, or the call itself to leave it. It may emit bindings and add kernels.
// The operators that it calls are lowered in turn; its own, by the usual lowering.
using LegalizeCallback = Callback<Expr(const Call*, Builder&)>;
// By the operator's name in TVM, such as "relax.add".
using LegalizeMap = std::map<std::string, std::function<Expr(const Call*, Builder&)>>;

Module legalize_ops(const Module& module, PassContext& context,
                    const std::vector<std::string>& skip_ops, bool enable_warning,
                    const LegalizeMap& customize_legalize_map = {});
Module fast_math_transform(const Module& module, PassContext& context);

// A kernel that stands in for others, and the layouts that it wants.
struct KernelReplacement {
  const PrimFunc* kernel;
  // Each is empty, or has an entry for each buffer of the kernel: its inputs, then its outputs.
  std::vector<std::optional<IndexMap>> layouts{};
  std::vector<std::vector<int64_t>> axis_separators{};
  std::vector<std::vector<int64_t>> input_axis_separators{};
};
// By the `operator_name` attribute of the kernels to replace.
using KernelReplacements = std::map<std::string_view, KernelReplacement>;

Module alter_op_impl(const Module& module, PassContext& context,
                     const KernelReplacements& replacements);
Module specialize_prim_func_based_on_call_site(const Module& module, PassContext& context);

}  // namespace relax::passes

// Every pass, as a plain function. Each one's file opens with its lesson.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/passes/pass.h"

namespace relax::passes {

// form/
Module normalize(const Module& module);
Module to_non_dataflow(const Module& module);
Module remove_purity_checking(const Module& module);

// cleaning/
Module canonicalize_bindings(const Module& module);
Module eliminate_common_subexpr(const Module& module, bool call_only);
Module dead_code_elimination(const Module& module, const std::vector<std::string>& entry_functions);
Module fold_constant(const Module& module, PassContext& context);
Module expand_tuple_arguments(const Module& module, PassContext& context);
Module remove_unused_parameters(const Module& module);

// parameters/
// `sinfo_for` gives a parameter's new struct info, or null to leave it.
Module update_param_struct_info(const Module& module,
                                FunctionRef<StructInfo(const Var*)> sinfo_for);

// lowering/
Module decompose_ops_for_inference(const Module& module, PassContext& context,
                                   const std::optional<std::string>& func_name);
Module legalize_ops(const Module& module, PassContext& context,
                    const std::vector<std::string>& skip_ops, bool enable_warning);

// fusion/
Module annotate_tir_op_pattern(const Module& module);
Module fuse_ops(const Module& module, PassContext& context, int64_t fuse_opt_level);
Module fuse_tir(const Module& module, PassContext& context);

// pipeline/
Module apply_pass_to_function(const Module& module, PassContext& context, const Pass& pass,
                              const std::string& func_name_regex,
                              bool error_if_no_function_matches);

}  // namespace relax::passes

// Passes that change what a function takes.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {

using ParamTypeCallback = Callback<StructInfo(const Var*)>;

// `sinfo_for` gives a parameter's new struct info, or null to leave it.
Module update_param_struct_info(const Module& module, FunctionRef<StructInfo(const Var*)> sinfo_for,
                                FaultNotes notes = {});

struct ParamValue {
  Name name;
  const Constant* value;
};
Module bind_params(const Module& module, Name function, const std::vector<ParamValue>& values,
                   PassContext& context);

struct SizeValue {
  Name name;
  Scalar value;
};
// Without a function's name, in every function.
Module bind_symbolic_vars(const Module& module, const std::vector<SizeValue>& values,
                          const std::optional<std::string>& function);

Module bundle_model_params(const Module& module, Name tuple_name = "model_params",
                           FaultNotes notes = {});

// Gives each function with weights a transform of its own.
Module lift_transform_params(const Module& module, PassContext& context);
// Gives `functions` one transform between them. None stands for all that have weights.
Module lift_shared_transform(const Module& module, const std::vector<std::string>& functions,
                             PassContext& context);

Module attach_attr_layout_free_buffers(const Module& module, PassContext& context);
Module split_layout_rewrite_preproc(const Module& module, PassContext& context);

Module lazy_get_input(const Module& module, FaultNotes notes = {});
Module lazy_set_output(const Module& module, FaultNotes notes = {});

// A function of the runtime, and the parameters that are passed on to it before its own arguments.
struct ItemAccessor {
  Name symbol;
  std::vector<const Var*> extra_params;
};
// Without a setter, the results are still returned.
Module lazy_transform_params(const Module& module, const ItemAccessor& getter,
                             const std::optional<ItemAccessor>& setter, PassContext& context);

}  // namespace relax::passes

// Passes that remove what is not needed.
#pragma once

#include "core/passes/pass.h"

namespace relax {
struct Surroundings;
}

namespace relax::passes {

Module canonicalize_bindings(const Module& module, FaultNotes notes = {});
Module eliminate_common_subexpr(const Module& module, bool call_only,
                                PassContext* context = nullptr);
Module dead_code_elimination(const Module& module, const std::vector<std::string>& entry_functions,
                             PassContext& context);
Module dead_code_elimination(const Module& module, const std::vector<std::string>& entry_functions,
                             FaultNotes notes = {});
Module fold_constant(const Module& module, PassContext& context);
Module expand_tuple_arguments(const Module& module, PassContext& context);
Module remove_unused_parameters(const Module& module, FaultNotes notes = {});
Module remove_unused_outputs(const Module& module, PassContext& context);
Module inline_private_functions(const Module& module, PassContext& context);

// For other passes to end with. These make no remarks, except on TVM's faults.
const Function* canonicalize_bindings(const Function* function, const Surroundings& surroundings);
const Function* eliminate_common_subexpr(const Function* function,
                                         const Surroundings& surroundings);
Module canonicalize_if_enabled(const Module& module, PassContext& context);
Module eliminate_dead_code_if_enabled(const Module& module, PassContext& context);
Module tidy_up(const Module& module, PassContext& context);  // Both of those.

}  // namespace relax::passes

// The cleaning that other passes end with. In TVM these are stages of a Sequential, and so obey the
// PassContext.

#include "core/passes/cleaning/cleaning.h"

namespace relax::passes {

Module canonicalize_if_enabled(const Module& module, PassContext& context) {
  return is_enabled({"CanonicalizeBindings", 1}, context.options)
             ? canonicalize_bindings(module, context)
             : module;
}

Module eliminate_dead_code_if_enabled(const Module& module, PassContext& context) {
  return is_enabled({"DeadCodeElimination", 1}, context.options)
             ? dead_code_elimination(module, {}, FaultNotes(context))
             : module;
}

Module tidy_up(const Module& module, PassContext& context) {
  return eliminate_dead_code_if_enabled(canonicalize_if_enabled(module, context), context);
}

}  // namespace relax::passes

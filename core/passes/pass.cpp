#include "core/passes/pass.h"

namespace relax {

bool is_enabled(const Pass& pass, const PassOptions& options) {
  const std::string& name = pass.context_name.empty() ? pass.name : pass.context_name;
  if (contains(options.disabled_passes, name)) return false;
  return contains(options.required_passes, name) || options.opt_level >= pass.opt_level;
}

Module run_pass(const Pass& pass, const Module& module, PassContext& context) {
  if (pass.transform) return pass.transform(module, context);
  Module result = module;
  for (const Pass& stage : pass.stages) {
    if (is_enabled(stage, context.options)) result = run_pass(stage, result, context);
  }
  return result;
}

}  // namespace relax

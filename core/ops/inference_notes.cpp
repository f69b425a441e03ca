#include "core/ops/inference_notes.h"

#include "core/builder/corrections.h"
#include "core/builder/op.h"
#include "core/ir/module_walk.h"

namespace relax::ops {

void note_corrected_types(const Module& module, std::vector<Diagnostic>& notes) {
  const Analyzer analyzer;
  Corrections corrections;
  for_each_binding(module, [&](const Binding& binding) {
    const auto* call = binding.value->as<Call>();
    if (!call || !call->op || !call->op->tvm_infers) return;
    const std::string fault = call->op->tvm_infers(CallSite(call, analyzer));
    if (!fault.empty())
      corrections.add(binding.origins, cat("infers that R.", call->op->name, " ", fault));
  });
  corrections.report(notes);
}

}  // namespace relax::ops

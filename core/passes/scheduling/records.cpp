#include "core/passes/records.h"

#include "core/passes/scheduling/scheduling.h"

namespace relax::passes {

std::vector<PassRecord> scheduling_records() {
  constexpr std::string_view idle = "the module has no PrimFunc that is still to be scheduled";
  return {
      {.name = "ApplyDefaultSchedule",
       .summary =
           "Schedules each PrimFunc for a GPU, by the first of dlight's rules that takes it.",
       .idle = idle,
       .parameters = {{"rules", Type::Rules, "The rules to try, in order.", "",
                       "dl.gpu.Matmul(), dl.gpu.GEMV(), dl.gpu.Reduction(), "
                       "dl.gpu.GeneralReduction(), dl.gpu.Fallback()"}},
       .after = {"LegalizeOps"},
       .package = "s_tir.dlight",
       .needs_target = true,
       .run =
           [](const Module& module, Arguments arguments, PassContext& context) {
             const auto rules = map_each(arguments["rules"].to_items(), [](const auto& rule) {
               const auto* object = script::object_in<RuleObject>(rule);
               if (!object) rule.fail_expecting("a rule, such as dl.gpu.Fallback()");
               return &object->rule;
             });
             return apply_default_schedule(module, context, rules);
           }},
      {.name = "DefaultGPUSchedule",
       .summary = "Gives each element that a block computes a thread of a GPU.",
       .idle = idle,
       .after = {"LegalizeOps"},
       .package = "s_tir.transform",
       .needs_target = true,
       .run = [](const Module& module, Arguments,
                 PassContext& context) { return default_gpu_schedule(module, context); }},
  };
}

}  // namespace relax::passes

#include "core/schedule/rules/rules.h"

namespace relax::schedule {

std::span<const Rule> gpu_rules() {
  static constexpr Rule rules[] = {
      {"Matmul", "Tiles a product of two matrices, through shared memory.", schedule_matmul},
      {"GEMV", "Shares the rows of a matrix times a vector among threads.", schedule_gemv},
      {"Reduction", "Shares one sum among threads.", schedule_reduction},
      {"GeneralReduction", "Gives each row of a softmax or a norm a block of threads.",
       schedule_general_reduction},
      {"Fallback", "Gives each element of a result a thread.", schedule_fallback},
  };
  return rules;
}

const Rule thread_for_each_element{"DefaultGPUSchedule", "Gives each element a thread.",
                                   schedule_elements};

std::optional<Applied> apply_rule(const Rule& rule, Name name, const PrimFunc* function,
                                  const Target& target) {
  if (!target.is_gpu() || !function->body->as<Block>()) return std::nullopt;
  Module alone;
  alone.set(name, function);
  Schedule schedule(std::move(alone), /*checks=*/false);
  Plan plan(schedule);
  if (!rule.run(plan, target)) return std::nullopt;
  std::optional<Diagnostic> warning;
  if (!plan.left_out.empty()) {
    warning.emplace(
        Severity::Warning, function->origins.first(),
        cat(plan.left_out, " are not supported, so ", name, " gets the plain schedule of ",
            rule.name, "; TVM's uses them on this target"),
        codes::not_supported);
  }
  return Applied{std::move(schedule), warning};
}

}  // namespace relax::schedule

// Rules that schedule a whole PrimFunc for a GPU, by the public primitives.
#pragma once

#include "core/ir/target.h"
#include "core/schedule/rules/plan.h"

namespace relax::schedule {

struct Rule {
  std::string_view name;
  std::string_view summary;
  // False where the function is not of its kind. What it has done until then is to be dropped.
  bool (*run)(Plan& plan, const Target& target);
};

// Those of `dl.gpu`.
std::span<const Rule> gpu_rules();
// Of DefaultGPUSchedule.
extern const Rule thread_for_each_element;

struct Applied {
  Schedule schedule;
  std::optional<Diagnostic> warning;
};

// Nothing where the rule does not take the function.
std::optional<Applied> apply_rule(const Rule& rule, Name name, const PrimFunc* function,
                                  const Target& target);

bool schedule_matmul(Plan& plan, const Target& target);
bool schedule_gemv(Plan& plan, const Target& target);
bool schedule_reduction(Plan& plan, const Target& target);
bool schedule_general_reduction(Plan& plan, const Target& target);
bool schedule_fallback(Plan& plan, const Target& target);
bool schedule_elements(Plan& plan, const Target& target);

}  // namespace relax::schedule

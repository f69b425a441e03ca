#pragma once

#include "core/passes/table.h"
#include "core/schedule/rules/rules.h"

namespace relax::passes {

// A rule as a value of pipeline text.
struct RuleObject : Object {
  explicit RuleObject(const schedule::Rule& rule) : rule(rule) {}
  std::string_view describe() const override { return "a rule"; }
  std::string_view python_class() const override { return "tvm.s_tir.dlight.ScheduleRule"; }

  const schedule::Rule& rule;
};

Module apply_default_schedule(const Module& module, PassContext& context,
                              const std::vector<const schedule::Rule*>& rules);
Module default_gpu_schedule(const Module& module, PassContext& context);

}  // namespace relax::passes

#include "core/driver/check/transition.h"

#include <deque>

#include "core/analysis/num_input.h"
#include "core/builder/op.h"
#include "core/interp/comparison.h"
#include "core/interp/matching.h"
#include "core/interp/run_function.h"
#include "core/ir/tir_rewriter.h"
#include "core/ir/walk.h"

namespace relax {
namespace {

using interp::Value;
using interp::Values;

DType coarser_of(DType a, DType b) {
  return interp::precision_of(b).roundoff > interp::precision_of(a).roundoff ? b : a;
}

struct CoarsestFloats {
  explicit CoarsestFloats(const Module& module) {
    for (const auto& [name, function] : module.functions()) {
      if (const auto* kernel = function->as<PrimFunc>()) {
        for_each_scalar(kernel->body, [&](Scalar scalar) {
          note(scalar->dtype, scalar->kind != ScalarKind::Load);
        });
        continue;
      }
      for_each_expr(function, [&](Expr expr) {
        if (expr->sinfo) note(expr->sinfo->dtype, expr->as<Call>() != nullptr);
        if (!expr->sinfo || !expr->as<Call>()) return;
        for (const StructInfo field : expr->sinfo->fields) note(field->dtype, true);
      });
    }
  }

  void note(DType dtype, bool is_computed) {
    if (!dtype.is_float()) return;
    held = coarser_of(held, dtype.element());
    if (is_computed) computed = coarser_of(computed, dtype.element());
  }

  DType held = dtypes::float64;
  DType computed = dtypes::float64;
};

bool calls_batch_norm(const Global& global) {
  bool found = false;
  for_each_expr(global.function, [&](Expr expr) {
    const auto* call = expr->as<Call>();
    found = found || (call && call->op && call->op->name == "nn.batch_norm");
  });
  return found;
}

bool transforms_params(const Global& global) { return global.name.ends_with("transform_params"); }

void add_leaves(const Values& values, std::deque<Value>& leaves) {
  for (const Value& value : values) {
    if (value.as<interp::Fields>()) {
      add_leaves(value.fields(), leaves);
    } else {
      leaves.push_back(value);
    }
  }
}

// Takes what `type` needs from the front of `leaves`. A leaf that is lacking is null.
Value take(StructInfo type, std::deque<Value>& leaves, Budget& budget) {
  if (type->is_tuple()) {
    return interp::tuple_of(
        map_each(type->fields, [&](StructInfo field) { return take(field, leaves, budget); }));
  }
  if (leaves.empty()) return {};
  Value leaf = leaves.front();
  leaves.pop_front();
  const auto* array = leaf.as<interp::Array>();
  const bool is_recast = array && array->dtype.is_float() && type->dtype.is_float();
  return is_recast ? Value{array->as_floats(type->dtype, budget)} : leaf;
}

}  // namespace

Transition::Transition(std::string_view pass, const Module& before, const Module& after)
    : pass(pass), before(before), after(after) {
  const CoarsestFloats earlier(before);
  const CoarsestFloats later(after);
  // A narrow weight that is only read rounds nothing, unless this step has made it narrow.
  const DType computed = coarser_of(earlier.computed, later.computed);
  narrows = coarser_of(earlier.held, later.held) != earlier.held;
  coarsest = narrows ? later.held : computed;
}

std::optional<std::string> Transition::excuse() const {
  const auto may_be = [&](std::string_view start) {
    return pass.starts_with(start) || pass == "ApplyPassToFunction";
  };
  if ((may_be("DecomposeOpsFor") || may_be("FoldBatchnormToConv2D")) &&
      std::ranges::any_of(before.functions(), calls_batch_norm)) {
    return "it chooses which statistics R.nn.batch_norm uses, whatever the call says";
  }
  if (may_be("LiftTransformParams") && std::ranges::any_of(before.functions(), transforms_params))
    return "it moves more work into a transform_params that was already there";
  return std::nullopt;
}

std::optional<Values> Transition::adapt(std::string_view name, Values inputs,
                                        interp::Runtime& runtime) const {
  const auto* function = after.find_as<Function>(name);
  const Attr* num_input = function->attrs.find(num_input_attr);
  for (const std::string& transform : {cat(name, "_transform_params"), cat("transform_params")}) {
    if (!num_input || before.find(transform) || !after.find_as<Function>(transform)) continue;
    const auto weights =
        inputs.begin() + std::clamp<int64_t>(num_input->to_int(), 0, inputs.size());
    const Values arguments{interp::tuple_of({weights, inputs.end()})};
    if (!interp::accepts(after.find_as<Function>(transform), arguments, runtime.budget)) continue;
    inputs.erase(weights, inputs.end());
    inputs.push_back(interp::run_function(after, transform, arguments, runtime));
    break;
  }
  std::deque<Value> leaves;
  add_leaves(inputs, leaves);
  Values regrouped = map_each(function->params, [&](const Var* param) {
    return take(param->sinfo, leaves, runtime.budget);
  });
  if (!leaves.empty() || !interp::accepts(function, regrouped, runtime.budget)) return std::nullopt;
  return regrouped;
}

}  // namespace relax

#include "core/passes/algebra/identities.h"

#include <numeric>

#include "core/analysis/num_input.h"
#include "core/analysis/uses.h"
#include "core/ir/function_attrs.h"
#include "core/ir/module_walk.h"
#include "core/ir/walk.h"

namespace relax::passes::algebra {

Expr operand(const dpl::Match& match, dpl::Pattern part) {
  const dpl::Capture& capture = *match.find(part);
  const auto* call = capture.value->as<Call>();
  const bool is_repeatable = call ? !has_effects(call) && !(call->op && call->op->allocates)
                                  : capture.value->is_leaf() || capture.value->as<TupleItem>();
  return is_repeatable ? capture.value : capture.written;
}

Expr Refusals::operator()(Origins about, std::string_view reason) {
  if (said_.emplace(about.empty() ? 0 : about.first()->begin, reason).second)
    context_.remark(about, cat(outcome_, " because ", reason));
  return nullptr;
}

Expr Refusals::unlike_tvm(Origins about, std::string_view reason) {
  context_.tvm_differs(about, cat("rewrites this, although ", reason));
  return nullptr;
}

Module apply_outside_groups(const Module& module, const std::vector<dpl::Rule>& rules,
                            FaultNotes notes) {
  return map_in_surroundings(
      module, notes, [&](const Function* function, const Surroundings& around) {
        return function->attrs.is_set(primitive_attr) ? function
                                                      : apply_rules(function, rules, around);
      });
}

std::unordered_set<Expr> known_weights(const Function* function) {
  const List<const Var*> params = hinted_weights(function);
  std::unordered_set<Expr> weights(params.begin(), params.end());
  for_each_binding(function, [&](const Binding& binding) {
    if (binding.cast && weights.contains(binding.value)) weights.insert(binding.var);
  });
  return weights;
}

std::vector<int64_t> permutation_of(const Call* permute) {
  const Attr& written = permute->attrs.at("axes");
  if (!written.is_none()) return written.to_ints();
  std::vector<int64_t> axes(permute->sinfo->ndim);
  std::iota(axes.rbegin(), axes.rend(), 0);
  return axes;
}

bool keeps_dtype(const Call* matmul) {
  return matmul->attrs.at("out_dtype").to_dtype().is_void() ||
         std::ranges::all_of(matmul->args,
                             [&](Expr arg) { return arg->sinfo->dtype == matmul->sinfo->dtype; });
}

}  // namespace relax::passes::algebra

#include <unordered_set>

#include "core/analysis/num_input.h"
#include "core/analysis/scopes.h"
#include "core/analysis/size_uses.h"
#include "core/analysis/uses.h"
#include "core/builder/rewriter.h"
#include "core/ir/spelling.h"
#include "core/ir/structural_key.h"
#include "core/ir/walk.h"
#include "core/ops/runtime.h"
#include "core/passes/parameters/lift_transform_params/stages.h"

namespace relax::passes::lifting {
namespace {

using Vars = std::unordered_set<const Var*>;

Vars weight_set(const Function* function) {
  const List<const Var*> weights = weights_of(function);
  return {weights.begin(), weights.end()};
}

std::vector<const Var*> operands_of(const Binding& binding) {
  std::vector<const Var*> operands = free_vars(binding.value);
  for_each_shape_var(binding.var->sinfo, [&](const Var* shape) { operands.push_back(shape); });
  std::erase(operands, binding.var);
  return operands;
}

// The bindings that could run before any input is known, in order.
std::vector<Binding> find_liftable(const Function* function, bool is_shared, PassContext& context) {
  Vars known = weight_set(function);
  const std::vector<Scalar> given = definable_size_vars(types_of(weights_of(function)));
  const std::unordered_set<Scalar> known_sizes(given.begin(), given.end());
  std::vector<Binding> liftable;
  for (const BindingBlock& block : function->body->blocks) {
    for (const Binding& binding : block.bindings) {
      const std::vector<const Var*> operands = operands_of(binding);
      if (!std::ranges::all_of(operands, [&](const Var* var) { return known.contains(var); }) ||
          as_call_of(ops::stop_lift_params, binding.value)) {
        continue;
      }
      if (binding.value->as<Function>() && !operands.empty()) {
        if (block.is_dataflow)
          context.tvm_differs(binding.origins,
                              "lifts this local function away from what it captures");
        continue;
      }
      std::string obstacle;
      const auto check_size = [&](Scalar size) {
        if (!known_sizes.contains(size)) {
          obstacle = cat("no weight's shape gives its size ", size);
        } else if (is_shared) {
          obstacle = cat("functions cannot share a value with the symbolic size ", size);
        }
      };
      // A tuple read needs only the sizes of its own field, which its variable has.
      if (!binding.value->as<Function>() && !binding.value->as<TupleItem>())
        for_each_size_var(binding.value, check_size);
      for_each_size_var(binding.var, check_size);
      if (!block.is_dataflow)
        obstacle = "it is not in a dataflow block. Run ConvertToDataflow first.";
      if (obstacle.empty()) {
        liftable.push_back(binding);
        known.insert(binding.var);
      } else if (!operands.empty() && binding.value->as<Call>() && !has_effects(binding.value)) {
        context.remark(binding.origins, cat(binding.var->name, " is not lifted: ", obstacle));
      }
    }
  }
  return liftable;
}

void check_same_weights(const Member& first, const Member& other) {
  const auto signature = [](const Member& member) {
    return signature_key(weights_of(member.function), tuple_sinfo({}), true);
  };
  const auto spelled = [](const Member& member) {
    return cat(member.name, " has (", join(types_of(weights_of(member.function))->fields), ")");
  };
  if (signature(first) != signature(other)) {
    fail_at(other.function->origins.first(),
            "functions that share a transform must have the same weights, but ", spelled(first),
            " and ", spelled(other));
  }
}

// Finds each member's counterparts of the first member's bindings.
class Matcher : Rewriter {
 public:
  // Leaves out a value that any member computes twice, as TVM does.
  std::unordered_map<const Var*, const Var*> match(const Member& first, const Member& member,
                                                   const std::vector<Binding>& liftable) {
    const List<const Var*> weights = weights_of(member.function);
    for (size_t i = 0; i < weights.size(); ++i) replace(weights[i], first.prepared[i]);
    std::unordered_map<const Var*, const Var*> counterparts;
    for (const Binding& binding : liftable) {
      const Expr subject = call_function(rewrite(binding.value), {}, {binding.var->sinfo});
      const Var* original =
          originals_.try_emplace(structural_key(subject), binding.var).first->second;
      const auto [entry, is_new] = counterparts.try_emplace(original, binding.var);
      if (!is_new) entry->second = nullptr;
      replace(binding.var, original);
    }
    return counterparts;
  }

 private:
  std::unordered_map<std::string, const Var*> originals_;
};

}  // namespace

Plan plan_lifting(std::vector<Member> members, ModuleMemory& memory, PassContext& context) {
  const bool is_shared = members.size() > 1;
  const Member& first = members[0];
  std::vector<Binding> candidates;
  std::vector<std::unordered_map<const Var*, const Var*>> counterparts;
  Matcher matcher;
  for (Member& member : members) {
    member.prepared = weights_of(member.function).to_vector();
    const std::vector<Binding> liftable = without_overwritten(
        find_liftable(member.function, is_shared, context), member.function, is_shared, memory);
    if (&member == &first) candidates = liftable;
    if (!is_shared) continue;
    check_same_weights(first, member);
    counterparts.push_back(matcher.match(first, member, liftable));
  }

  std::vector<Binding> bindings;
  Vars lifted = weight_set(first.function);
  Vars needing_weights = lifted;
  for (const Binding& binding : candidates) {
    const std::vector<const Var*> operands = operands_of(binding);
    if (!std::ranges::all_of(operands, [&](const Var* var) { return lifted.contains(var); }))
      continue;
    const bool needs_weights = std::ranges::any_of(
        operands, [&](const Var* var) { return needing_weights.contains(var); });
    const std::vector<const Var*> twins =
        map_each(counterparts, [&](const auto& own) { return value_or(own, binding.var); });
    if (contains(twins, nullptr)) {
      if (needs_weights) {
        context.remark(binding.origins, cat(binding.var->name,
                                            " is not lifted: to be shared, each "
                                            "function must compute it, and only once"));
      }
      continue;
    }
    bindings.push_back(binding);
    lifted.insert(binding.var);
    if (!needs_weights) continue;
    needing_weights.insert(binding.var);
    for (size_t i = 0; i < members.size(); ++i)
      members[i].prepared.push_back(is_shared ? twins[i] : binding.var);
  }
  return {std::move(members), bindings};
}

}  // namespace relax::passes::lifting

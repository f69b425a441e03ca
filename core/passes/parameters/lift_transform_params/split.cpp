#include <unordered_set>

#include "core/analysis/scopes.h"
#include "core/analysis/size_uses.h"
#include "core/analysis/uses.h"
#include "core/builder/rewriter.h"
#include "core/builder/substitution.h"
#include "core/ir/function_attrs.h"
#include "core/ir/walk.h"
#include "core/ops/runtime.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/parameters/lift_transform_params/stages.h"
#include "core/passes/parameters/parameters.h"
#include "core/passes/parameters/weights.h"

namespace relax::passes::lifting {
namespace {

// What passes from the transform to the members, by position.
struct Handover {
  std::vector<bool> values;  // Among a member's prepared values.
  std::vector<bool> sizes;   // Among the sizes that its weights define.
};

template <typename T>
std::vector<T> chosen(const std::vector<T>& items, const std::vector<bool>& is_chosen) {
  std::vector<T> result;
  for (size_t i = 0; i < items.size(); ++i) {
    if (is_chosen[i]) result.push_back(items[i]);
  }
  return result;
}

std::vector<Scalar> weight_sizes(const Member& member) {
  return definable_size_vars(types_of(weights_of(member.function)));
}

// The member's body without what has been lifted.
const Seq* remaining_body(const Member& member) {
  const std::unordered_set<const Var*> lifted(member.prepared.begin(), member.prepared.end());
  Seq body = *member.function->body;
  body.blocks = map_each(body.blocks, [&](const BindingBlock& block) {
    std::vector<Binding> kept = block.bindings.to_vector();
    std::erase_if(kept, [&](const Binding& binding) { return lifted.contains(binding.var); });
    return BindingBlock{block.is_dataflow, kept};
  });
  return make(body);
}

// The values that a member takes. As in TVM, one that only others use is written as the first
// member has it.
std::vector<const Var*> taken_by(const Member& member, const Member& first, const Seq* body,
                                 const Handover& handover) {
  const std::unordered_set<const Var*> used = used_vars(body);
  std::vector<const Var*> values = member.prepared;
  for (size_t i = 0; i < values.size(); ++i) {
    const Var* twin = first.prepared[i];
    if (!used.contains(values[i]) && in_terms_of({twin}, twin->sinfo) == twin->sinfo)
      values[i] = twin;
  }
  return chosen(values, handover.values);
}

Handover find_handover(const Plan& plan, const std::vector<const Seq*>& bodies) {
  Handover handover{std::vector<bool>(plan.members[0].prepared.size()),
                    std::vector<bool>(weight_sizes(plan.members[0]).size())};
  for (size_t m = 0; m < bodies.size(); ++m) {
    const std::unordered_set<const Var*> used = used_vars(bodies[m]);
    for (size_t i = 0; i < handover.values.size(); ++i) {
      if (used.contains(plan.members[m].prepared[i])) handover.values[i] = true;
    }
  }
  for (size_t m = 0; m < bodies.size(); ++m) {
    const Member& member = plan.members[m];
    std::vector<const Var*> params = taken_by(member, plan.members[0], bodies[m], handover);
    for (const Var* input : inputs_of(member.function)) params.push_back(input);
    std::unordered_set<Scalar> missing;
    for (const Scalar size : sizes_not_given_by(params, bodies[m])) missing.insert(size);
    const std::vector<Scalar> sizes = weight_sizes(member);
    for (size_t i = 0; i < sizes.size(); ++i) {
      if (missing.contains(sizes[i])) handover.sizes[i] = true;
    }
  }
  return handover;
}

// TVM hands over only what a binding uses.
void note_returned_values(const Member& member, const Seq* body, FaultNotes notes) {
  std::unordered_set<const Var*> only_returned = used_vars(body->result);
  for_each_use(make(Seq{body->sinfo, body->blocks, tuple_expr({})}),
               [&](const Var* var) { only_returned.erase(var); });
  for (const Var* var : member.prepared) {
    if (only_returned.contains(var))
      notes.tvm_differs(member.function->origins,
                        cat("leaves ", var->name, " undefined in what ", member.name, " returns"));
  }
}

class RemainderWriter : Rewriter {
 public:
  const Function* write(const Member& member, const Member& first, const Seq* remaining,
                        const Handover& handover, ModuleMemory& memory) {
    const Function* function = member.function;
    std::vector<const Var*> params;
    const auto add_param = [&](const Var* var) {
      replace(var, params.emplace_back(make_var(var->name, rewrite_sinfo(var->sinfo))));
    };
    std::ranges::for_each(inputs_of(function), add_param);
    const std::vector<Scalar> sizes = chosen(weight_sizes(member), handover.sizes);
    if (!sizes.empty())
      params.push_back(make_var("vars_from_compile_time_params", shape_sinfo(sizes)));
    std::ranges::for_each(taken_by(member, first, remaining, handover), add_param);

    origins = function->origins;
    const Seq* body = build_body(params, [&] { return emit(rewrite_scope(remaining)); });
    return canonicalize_bindings(
        infer_function(params, body, in_terms_of(params, function->result_sinfo()),
                       function->is_pure(), function->attrs, origins),
        {memory});
  }

 private:
  // R.builtin.stop_lift_params has done its work.
  void rewrite_binding(const Binding& binding) override {
    const Call* stop = as_call_of(ops::stop_lift_params, binding.value);
    rebind(binding, rewrite(stop ? stop->args[0] : binding.value));
  }

  const Var* rewrite_definition(const Var* var) override {
    return Rewriter::rewrite_definition(make(*var));
  }
};

const Function* write_transform(const Plan& plan, const Handover& handover, Name name,
                                ModuleMemory& memory) {
  const Member& first = plan.members[0];
  std::vector<Expr> outputs;
  const std::vector<Scalar> sizes = chosen(weight_sizes(first), handover.sizes);
  if (!sizes.empty()) outputs.push_back(shape_expr(sizes));
  for (const Var* var : chosen(first.prepared, handover.values)) outputs.push_back(var);

  const Origins origins = first.function->origins;
  const Tuple* tuple = tuple_expr(outputs);
  const Var* result = make_var("output_tuple", tuple->sinfo);
  std::vector<Binding> bindings = plan.bindings;
  bindings.push_back({result, tuple, nullptr, origins});
  const Seq* body = make(Seq{result->sinfo, {BindingBlock{true, bindings}}, result});

  // A weight's shape may use a size that only the inputs give, and the transform has no inputs.
  const List<const Var*> weights = weights_of(first.function);
  const List<StructInfo> types = in_terms_of(weights, types_of(weights))->fields;
  if (types != types_of(weights)->fields)
    memory.notes.tvm_differs(origins,
                             "gives the transform a weight whose size only an input defines");
  std::vector<const Var*> params;
  VarMap renewed;
  for (const Var* weight : weights)
    renewed[weight] = params.emplace_back(make_var(weight->name, types[params.size()]));
  const Attrs attrs = with_num_input(Attrs().with(symbol_attr, name), 0);
  const Function* transform =
      make_function(params, body, in_terms_of(weights, result->sinfo), true, attrs, origins);

  Module alone;
  alone.set(name, with_fresh_variables(substitute(transform, renewed)));
  return remove_unused_bindings(
      canonicalize_bindings(bundle_model_params(alone).find_as<Function>(name), {memory}),
      {memory});
}

}  // namespace

Halves split(const Plan& plan, Name transform_name, ModuleMemory& memory) {
  const std::vector<const Seq*> bodies = map_each(plan.members, remaining_body);
  const Handover handover = find_handover(plan, bodies);
  for (const Member& member : plan.members)
    note_returned_values(member, bodies[&member - plan.members.data()], memory.notes);
  Halves halves{write_transform(plan, handover, transform_name, memory), {}};
  for (size_t m = 0; m < bodies.size(); ++m) {
    halves.remainders.push_back(
        RemainderWriter().write(plan.members[m], plan.members[0], bodies[m], handover, memory));
  }
  return halves;
}

}  // namespace relax::passes::lifting

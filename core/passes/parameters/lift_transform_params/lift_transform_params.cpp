// Moves the work that depends only on the weights into a function that runs once, ahead of time.
//
//                                            def main_transform_params(model_params):
//   def main(x, w):                              w = model_params[0]
//       R.func_attr({"num_input": 1})            t = R.permute_dims(w)
//       t = R.permute_dims(w)          =>        return (t,)
//       y = R.matmul(x, t)                   def main(x, t):
//                                                y = R.matmul(x, t)
//
// It is FoldConstant for weights whose values are not known yet. Only dataflow blocks are looked
// at, and R.builtin.stop_lift_params marks a place beyond which nothing is lifted. Functions with
// the same weights, such as a language model's prefill and decode, can share one transform.

#include "core/analysis/uses.h"
#include "core/builder/rewriter.h"
#include "core/builder/substitution.h"
#include "core/builder/subtyping.h"
#include "core/ir/spelling.h"
#include "core/ops/calls.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/cleaning/signatures.h"
#include "core/passes/form/form.h"
#include "core/passes/parameters/lift_transform_params/stages.h"
#include "core/passes/parameters/parameters.h"
#include "core/passes/parameters/weights.h"

namespace relax::passes {
namespace {

using lifting::Member;

// `earlier`, going on to do what `later` does with its result.
const Function* chain(Name name, Expr earlier_function, const Function* later,
                      ModuleMemory& memory) {
  const auto* earlier = earlier_function->as<Function>();
  if (!earlier) fail("the transform would be named ", name, ", like a kernel; rename that");
  const Expr handed = earlier->body->result;
  const Var* taken = later->params[0];
  ScalarMap sizes;
  match_sizes(taken->sinfo, handed->sinfo, sizes);
  if (fit(taken->sinfo, handed->sinfo) == Fit::Never) {
    fail_at(earlier->origins.first(), name, " must give the weights, ", taken->sinfo,
            ", but gives ", handed->sinfo);
  }
  std::vector<BindingBlock> blocks = earlier->body->blocks.to_vector();
  const StructInfo wanted = substitute(taken->sinfo, sizes);
  if (is_subtype(handed->sinfo, wanted) && !wanted->is_void()) {
    later = substitute(later, {{taken, handed}}, sizes);
  } else {
    blocks.push_back({false, {Binding{taken, handed, taken->sinfo, earlier->origins}}});
  }
  Seq body = *later->body;
  blocks.insert(blocks.end(), body.blocks.begin(), body.blocks.end());
  body.blocks = blocks;
  const Function* chained =
      with_fresh_variables(make_function(earlier->params, make(body), object_sinfo(),
                                         earlier->is_pure(), earlier->attrs, earlier->origins));
  return remove_unused_bindings(canonicalize_bindings(chained, {memory}), {memory});
}

// Empties each field of the tuple of weights once it is read, so that a weight can be freed as soon
// as it has been transformed.
class WeightConsumer : public Rewriter {
 public:
  explicit WeightConsumer(const Function* transform) : params_(transform->params) {}

 protected:
  void rewrite_binding(const Binding& binding) override {
    const auto* item = binding.value->as<TupleItem>();
    if (!item || params_.empty() || item->tuple != params_.back())
      return Rewriter::rewrite_binding(binding);
    const Var*& first_read = reads_[item->index];
    if (first_read) {
      rebind(binding, first_read);
      return;
    }
    first_read = rebind(binding, item);
    emit(call_op(
        ops::call_pure_packed,
        {extern_func("vm.builtin.tuple_reset_item"), item->tuple, prim_value(int_imm(item->index))},
        {}, {tuple_sinfo({})}));
  }

 private:
  List<const Var*> params_;
  std::unordered_map<size_t, const Var*> reads_;
};

void lift(Module& module, std::vector<Member> members, Name name, ModuleMemory& memory,
          PassContext& context) {
  const lifting::Plan plan = lifting::plan_lifting(std::move(members), memory, context);
  const lifting::Halves halves = lifting::split(plan, name, memory);
  for (size_t i = 0; i < plan.members.size(); ++i)
    module.set(plan.members[i].name, halves.remainders[i]);
  const Function* transform = halves.transform;
  if (const Expr earlier = module.find(name)) transform = chain(name, earlier, transform, memory);
  if (context.options.config.is_set("relax.lift_transform_params.consume_params"))
    transform = WeightConsumer(transform).rewrite_function(transform);
  module.set(name, transform);
}

// In alphabetical order.
std::vector<Member> functions_with_weights(const Module& module) {
  std::vector<Member> members;
  for (const std::string_view name : module.names()) {
    if (has_num_input(module.find(name)) && !name.ends_with(transform_suffix))
      members.push_back({name, module.find_as<Function>(name)});
  }
  return members;
}

}  // namespace

Module lift_transform_params(const Module& module, PassContext& context) {
  remark_if_no_weights(module, "LiftTransformParams", context);
  Module result = module;
  ModuleMemory memory(module, context);
  for (const Member& member : functions_with_weights(module))
    lift(result, {member}, cat(member.name, "_", transform_suffix), memory, context);
  return lambda_lift(with_copies_for_callers(module, result, context), context);
}

Module lift_shared_transform(const Module& module, const std::vector<std::string>& functions,
                             PassContext& context) {
  std::vector<Member> members;
  for (const std::string& name : functions) {
    if (!module.find(name))
      fail("the module has no function ", name, did_you_mean(name, module.names()));
    if (!has_num_input(module.find(name)))
      fail(name, R"( has no weights to share; give it R.func_attr({"num_input": ...}))");
    if (name == transform_suffix) fail(name, " is the shared transform, and cannot also use it");
    members.push_back({name, module.find_as<Function>(name)});
  }
  if (functions.empty()) members = functions_with_weights(module);
  if (members.empty())
    fail(R"(no function has weights to share; give each R.func_attr({"num_input": ...}))");
  Module result = module;
  ModuleMemory memory(module, context);
  lift(result, std::move(members), transform_suffix, memory, context);
  return lambda_lift(with_copies_for_callers(module, result, context), context);
}

}  // namespace relax::passes

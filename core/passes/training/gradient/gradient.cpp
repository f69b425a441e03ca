// Adds a function that gives a scalar result together with its gradients.
//
//   def main(x, w):                def main_adjoint(x, w):
//     p = R.multiply(x, w)           p = R.multiply(x, w)
//     loss = R.sum(p)        =>      loss = R.sum(p)
//     return loss                    loss_adjoint = R.ones(())
//                                    p_adjoint = R.broadcast_to(loss_adjoint, (4,))
//                                    x_adjoint = R.multiply(p_adjoint, w)
//                                    w_adjoint = R.multiply(p_adjoint, x)
//                                    return (loss, (x_adjoint, w_adjoint))
//
// This is reverse-mode differentiation: the chain rule, from the result back to the inputs, so one
// walk gives every gradient. Each operator's record has its own step. stages.h lists the stages.

#include "core/analysis/aliasing/aliasing.h"
#include "core/analysis/uses.h"
#include "core/ir/function_attrs.h"
#include "core/ir/spelling.h"
#include "core/passes/training/gradient/stages.h"
#include "core/passes/training/training.h"

namespace relax::passes {
namespace {

void check_shape_of_body(const Function* function, std::string_view name) {
  const List<BindingBlock> blocks = function->body->blocks;
  if (blocks.size() == 1 && blocks[0].is_dataflow) return;
  const auto* plain = std::ranges::find(blocks, false, &BindingBlock::is_dataflow);
  fail_at((plain == blocks.end() ? function->origins : plain->bindings[0].origins).first(),
          "all of ", name,
          " must be in one dataflow block, so without branches or effects; run "
          "ConvertToDataflow(1) first");
}

const Var* target_of(const Function* function, int64_t index) {
  const Expr result = function->body->result;
  const Exprs results = result->as<Tuple>() ? result->as<Tuple>()->fields : Exprs{result};
  if (index < 0 || index >= std::ssize(results))
    fail("target_index is ", index, ", but the function returns ",
         counted(results.size(), "value"));
  const auto* target = results[index]->as<Var>();
  const StructInfo type = results[index]->sinfo;
  if (!type->is_tensor() || type->ndim != 0 || !type->dtype.is_float()) {
    fail_at(function->origins.first(),
            "the result must be a float tensor of rank 0, such as a loss, but is ", type,
            "; reduce it with R.sum, or choose another with target_index");
  }
  if (!target)
    fail_at(function->origins.first(), "the result to differentiate is a constant, not a variable");
  return target;
}

// Where variables share a name, it means the last.
std::vector<const Var*> variables_named(const Function* function,
                                        const std::vector<std::string>& names) {
  std::vector<const Var*> all = function->params.to_vector();
  for (const Binding& binding : function->body->blocks[0].bindings) all.push_back(binding.var);
  std::unordered_map<std::string_view, const Var*> by_name;
  for (const Var* var : all) by_name[var->name] = var;
  std::unordered_set<std::string_view> met;
  return map_each(names, [&](const std::string& name) {
    if (!met.insert(name).second) fail("require_grads names ", name, " twice");
    if (by_name.contains(name)) return by_name[name];
    const auto known = map_each(all, [](const Var* var) -> std::string_view { return var->name; });
    fail("the function has no variable ", name, " to differentiate by", did_you_mean(name, known));
  });
}

bool overwrites(const Function* function, ModuleMemory& memory) {
  Aliasing aliasing({memory}, function);
  return std::ranges::any_of(function->body->blocks[0].bindings, [&](const Binding& binding) {
    return std::ranges::any_of(aliasing.accesses_of(binding.var), &Aliasing::Access::is_write);
  });
}

}  // namespace

Module gradient(const Module& module, PassContext& context, std::string_view func_name,
                const std::optional<std::vector<std::string>>& require_grads,
                int64_t target_index) {
  const auto* function = module.find_as<Function>(func_name);
  if (!function)
    fail("the module has no Relax function ", func_name, "; it has ", join(module.names()));
  check_shape_of_body(function, func_name);
  const std::vector<const Var*> wanted =
      require_grads ? variables_named(function, *require_grads) : function->params.to_vector();
  for (const Var* var : wanted) {
    if (var->sinfo->is_tensor() || (var->sinfo->is_tuple() && !var->sinfo->is_void())) continue;
    fail("there is no gradient by ", var->name, ", which is ", var->sinfo,
         "; name the tensors in require_grads");
  }

  const Forward forward = take_out_checkpoints(module, function, wanted);
  auto [adjoint, copies] =
      add_backward(module, forward, target_of(forward.function, target_index), context);
  ModuleMemory memory(module, context);
  // Simplifying reads an operand later than it was read, which an in-place call could tell.
  if (!overwrites(adjoint, memory)) adjoint = simplify_transposes(module, adjoint);
  adjoint = remove_unused_bindings(adjoint, {memory});
  for (const Binding& binding : adjoint->body->blocks[0].bindings) {
    if (copies.contains(binding.var))
      context.tvm_differs(binding.origins, cat("computes this gradient from ", copies[binding.var],
                                               " after an in-place call has overwritten it"));
  }

  const Name first_choice = cat(func_name, "_adjoint");
  Name name = first_choice;
  for (int suffix = 1; module.find(name); ++suffix) name = cat(first_choice, suffix);
  Module result = module;
  result.set(name, with_attr(adjoint, symbol_attr, name));
  return result;
}

}  // namespace relax::passes

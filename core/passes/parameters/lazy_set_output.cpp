// Hands each result to a callback as soon as it is ready, so that it can be saved and freed.
//
//   def main(x):                     def main(x, fset_output):
//       a = R.exp(x)                     a = R.exp(x)
//       b = R.sin(x)         =>          fset_output(0, a)
//       return (a, b)                    b = R.sin(x)
//                                        fset_output(1, b)
//
// The callback is an effect, so the function becomes impure, and a result of a dataflow block waits
// for the block's end. Only a tuple that is written in the `return` counts as several results.

#include "core/analysis/num_input.h"
#include "core/builder/builder.h"
#include "core/ir/function_attrs.h"
#include "core/ir/module_walk.h"
#include "core/passes/parameters/parameters.h"

namespace relax::passes {
namespace {

class OutputSetter : public Builder {
 public:
  const Function* make_lazy(const Function* function) {
    std::vector<const Var*> params = function->params.to_vector();
    Attrs attrs = function->attrs.without(force_pure_attr);
    const size_t position = has_num_input(function) ? inputs_of(function).size() : params.size();
    params.insert(params.begin() + position, callback_);
    if (has_num_input(function)) attrs = with_num_input(attrs, position + 1);
    origins = function->origins;
    const Seq* body = build_body(params, [&] { return emit_body(function); });
    return make_function(params, body, body->sinfo, false, attrs, function->origins);
  }

 private:
  Expr emit_body(const Function* function) {
    const Expr result = function->body->result;
    const Exprs outputs = result->as<Tuple>() ? result->as<Tuple>()->fields : Exprs{result};
    for (size_t i = 0; i < outputs.size(); ++i) positions_[outputs[i]].push_back(i);

    for (const Var* param : function->params) hand_over(param, origins);
    for (const BindingBlock& block : function->body->blocks) {
      begin_block(block.is_dataflow);
      for (const Binding& binding : block.bindings) {
        emit_binding(binding);
        if (!block.is_dataflow) hand_over(binding.var, binding.origins);
      }
      begin_block(false);
      for (const Binding& binding : block.bindings) hand_over(binding.var, binding.origins);
    }
    for (const Expr output : outputs) hand_over(output, origins);
    return tuple_expr({});
  }

  // Does nothing unless `value` is a result that the callback has not had yet.
  void hand_over(Expr value, Origins from) {
    const auto positions = positions_.extract(value);
    if (!positions) return;
    const ScopedValue where(origins, from);
    for (const size_t position : positions.mapped())
      emit(call_function(callback_, {prim_value(int_imm(position)), value}), "_");
  }

  const Var* callback_ =
      make_var("fset_output",
               func_sinfo({prim_sinfo(dtypes::int64), object_sinfo()}, tuple_sinfo({}), false));
  std::unordered_map<Expr, std::vector<size_t>> positions_;
};

}  // namespace

Module lazy_set_output(const Module& module) {
  return map_functions(module, [](const Function* function) {
    return is_public(function) ? OutputSetter().make_lazy(function) : function;
  });
}

}  // namespace relax::passes

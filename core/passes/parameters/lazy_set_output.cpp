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

#include "core/analysis/aliasing/aliasing.h"
#include "core/analysis/num_input.h"
#include "core/builder/builder.h"
#include "core/ir/function_attrs.h"
#include "core/ir/module_walk.h"
#include "core/passes/cleaning/signatures.h"
#include "core/passes/parameters/parameters.h"

namespace relax::passes {
namespace {

class OutputSetter : public Builder {
 public:
  OutputSetter(const Function* function, const Surroundings& surroundings)
      : aliasing_(surroundings, function), notes_(surroundings.module.notes) {}

  const Function* make_lazy(const Function* function) {
    if (function->attrs.is_set(force_pure_attr))
      notes_.tvm_differs(function->origins,
                         "leaves relax.force_pure on a function that is now impure");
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

    for (const Var* param : function->params) hand_over_if_final(param, param, origins);
    for (const BindingBlock& block : function->body->blocks) {
      begin_block(block.is_dataflow);
      for (const Binding& binding : block.bindings) {
        emit_binding(binding);
        if (!block.is_dataflow) hand_over_if_final(binding.var, binding.var, binding.origins);
      }
      begin_block(false);
      for (const Binding& binding : block.is_dataflow ? block.bindings : List<Binding>()) {
        if (!positions_.contains(binding.var)) continue;
        notes_.tvm_differs(binding.origins, "calls the impure callback inside this dataflow block");
        hand_over_if_final(binding.var, block.bindings.back().var, binding.origins);
      }
    }
    for (const Expr output : outputs) hand_over(output, origins);
    return tuple_expr({});
  }

  // What is overwritten after the binding `latest` waits for the function's end.
  void hand_over_if_final(const Var* value, const Var* latest, Origins from) {
    if (!positions_.contains(value)) return;
    if (!aliasing_.is_overwritten_after(value, latest)) return hand_over(value, from);
    aliasing_.tvm_differs(
        from, cat("hands over ", value->name, " before an in-place call has overwritten it"));
  }

  // Does nothing unless `value` is a result that the callback has not had yet.
  void hand_over(Expr value, Origins from) {
    const auto positions = positions_.extract(value);
    if (!positions) return;
    const ScopedValue where(origins, from);
    for (const size_t position : positions.mapped())
      emit(call_function(callback_, {prim_value(int_imm(position)), value}), "_");
  }

  Aliasing aliasing_;
  FaultNotes notes_;
  const Var* callback_ =
      make_var("fset_output",
               func_sinfo({prim_sinfo(dtypes::int64), object_sinfo()}, tuple_sinfo({}), false));
  std::unordered_map<Expr, std::vector<size_t>> positions_;
};

}  // namespace

Module lazy_set_output(const Module& module, FaultNotes notes) {
  const auto make_lazy = [](const Function* function, const Surroundings& around) {
    return is_public(function) ? OutputSetter(function, around).make_lazy(function) : function;
  };
  return with_copies_for_callers(module, map_in_surroundings(module, notes, make_lazy), notes);
}

}  // namespace relax::passes

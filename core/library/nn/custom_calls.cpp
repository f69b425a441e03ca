// The functions of `nn.op` that call a tensor expression, a PrimFunc or an external function.

#include "core/library/building/block_builder.h"
#include "core/library/nn/tensor.h"
#include "core/library/te/calls.h"

namespace relax::library::nn {
namespace {

BlockBuilder& builder(Arguments& a) { return BlockBuilder::current(Host::of(a), a.callee); }

// The call itself gets no name, but the fields of its result do.
Value emit_unnamed(Arguments& a, Expr value, Name name) {
  return emit(Host::of(a), builder(a).emit(Host::of(a), value), name);
}

// The caller describes each result by a placeholder.
Value result_types(Arguments& a) {
  return Value::list(map_each(a.required("out").to_items(), [](const Value& result) {
    return Value(tensor_in(result).expr->sinfo);
  }));
}

Value tensor_expr_op(Arguments& a) {
  const Value function = a.required("tensor_expr_func");
  const Name name = a.required("name_hint").to_string();
  const Arguments operands(a.python, a.callee, a.required("args").to_items().to_vector());
  const auto attrs = a.get("attrs", {}).to<Attrs>();
  return emit_unnamed(a, te::call_te(builder(a).builder, function, operands, name, attrs), name);
}

template <bool is_in_place>
Value tensor_ir_op(Arguments& a) {
  const Expr function = function_in(a.required("func"));
  const Name name = a.required("name_hint").to_string();
  Values tensors;
  Values sizes;
  for (const Value& operand : a.required("args").to_items())
    (operand.as<Tensor>() ? tensors : sizes).push_back(operand);
  Keywords options;
  if (is_in_place) options.push_back({"inplace_indices", a.required("inplace_indices")});
  options.push_back({"out_sinfo", result_types(a)});
  if (!sizes.empty()) options.push_back({"tir_vars", Value::list(sizes)});
  const Values operands{builder(a).builder.add_function(function, name), Value::tuple(tensors)};
  return emit_unnamed(a, call(a, is_in_place ? "call_tir_inplace" : "call_tir", operands, options),
                      name);
}

Value external(Arguments& a) {
  const Value name = a.required("name");
  return emit(Host::of(a), call(a, "call_dps_packed", {name, a.required("args"), result_types(a)}),
              name.to_text());
}

// Skipping one would leave a binding out.
Value refuse(Arguments& a) { unsupported(a.callee, " is not supported"); }

constexpr int builds = Member::BuildsIr;
constexpr Member members[] = {
    {"tensor_expr_op", tensor_expr_op, builds},
    {"tensor_ir_op", tensor_ir_op<false>, builds},
    {"tensor_ir_inplace_op", tensor_ir_op<true>, builds},
    {"extern", external, builds},
    {"print_", refuse, builds},
    {"debug_func", refuse, builds},
};
constexpr python::Namespace namespaces[] = {python::module("tvm.relax.frontend.nn", members)};

}  // namespace

python::Namespaces custom_calls() { return namespaces; }

}  // namespace relax::library::nn

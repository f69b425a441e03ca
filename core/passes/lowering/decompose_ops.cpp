// Spells out, in simpler operators, those that do less when a model only runs than when it trains.
//
//                                            a = R.subtract(x, mean)
//                                            b = R.add(var, epsilon)
//   bn = R.nn.batch_norm(                    c = R.sqrt(b)
//       x, gamma, beta, mean, var,    =>     d = R.divide(a, c)
//       axis=1)                              e = R.multiply(d, gamma)
//                                            f = R.add(e, beta)
//                                            bn = (f, mean, var)
//
// The statistics are then the stored ones, and FoldConstant and FuseOps can work on the pieces.
// R.tensor_to_shape becomes a call of the runtime and a match_cast that names each size, so that
// LegalizeOps can lower what uses the shape.
#include "core/builder/rewriter.h"
#include "core/ir/scalar_ops.h"
#include "core/ops/calls.h"
#include "core/ops/registry.h"
#include "core/passes/lowering/lowering.h"

namespace relax::passes {
namespace {

Expr op(std::string_view name, Exprs args, Attrs attrs = {}) {
  return call_op(op_named(name), args, attrs);
}

Expr decompose_batch_norm(const Call* call) {
  const Expr x = call->args[0];
  const Expr mean = call->args[3];
  const Expr variance = call->args[4];
  const int rank = x->sinfo->ndim;
  if (rank == unknown_rank || x->sinfo->dtype.is_void()) {
    fail(
        "R.nn.batch_norm can be decomposed only where the data's rank and dtype are known, but "
        "got ",
        x->sinfo, "; give them with R.match_cast");
  }
  const int64_t channel_axis = (call->attrs.at("axis").to_int() + rank) % rank;
  std::vector<int64_t> other_axes;
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (axis != channel_axis) other_axes.push_back(axis);
  }
  const auto per_channel = [&](Expr vector) {
    return op("expand_dims", {vector}, {{"axis", other_axes}});
  };

  const Expr epsilon =
      scalar_constant(literal(call->attrs.at("epsilon").to_float(), x->sinfo->dtype));
  Expr result = op("divide", {op("subtract", {x, per_channel(mean)}),
                              op("sqrt", {op("add", {per_channel(variance), epsilon})})});
  if (call->attrs.is_set("scale")) result = op("multiply", {result, per_channel(call->args[1])});
  if (call->attrs.is_set("center")) result = op("add", {result, per_channel(call->args[2])});
  return tuple_expr({result, mean, variance});
}

Expr decompose_tensor_to_shape(const Call* call, Builder& builder) {
  if (call->sinfo->ndim == unknown_rank) {
    fail(
        "R.tensor_to_shape can be decomposed only where the tensor's length is a literal, but got ",
        call->args[0]->sinfo);
  }
  const Expr runtime_call =
      call_op(ops::call_pure_packed, {extern_func("vm.builtin.tensor_to_shape"), call->args[0]}, {},
              {call->sinfo});
  std::vector<Scalar> sizes(call->sinfo->ndim);
  for (Scalar& size : sizes) size = scalar_var("x");
  const StructInfo named = shape_sinfo(sizes);
  const Var* shape = builder.emit(runtime_call);
  builder.emit_binding({make_var("y", named), shape, named});
  return shape_expr(sizes);
}

Expr decompose(Expr value, Builder& builder) {
  if (const Call* call = as_call_of(op_named("nn.batch_norm"), value))
    return decompose_batch_norm(call);
  if (const Call* call = as_call_of(op_named("tensor_to_shape"), value))
    return decompose_tensor_to_shape(call, builder);
  return value;
}

}  // namespace

Module decompose_ops_for_inference(const Module& module, PassContext& context,
                                   const std::optional<std::string>& func_name) {
  if (func_name && !module.find_as<Function>(*func_name)) {
    context.remark({}, cat("the module has no Relax function ", *func_name,
                           did_you_mean(*func_name, module.names())));
  }
  const auto is_chosen = [&](const Global& global) {
    return !func_name || global.name == *func_name;
  };
  return rewrite_values(module,
                        [](Expr value, Builder& builder) { return decompose(value, builder); },
                        {.restarts_names = true, .selects = is_chosen});
}

}  // namespace relax::passes

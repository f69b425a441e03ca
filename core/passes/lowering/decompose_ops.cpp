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
//
// For training, a first sweep has batch_norm take the statistics of the batch and update the stored
// ones, and spells out layer_norm. Gradient knows all the operators that are left.
//
//                                            m = R.mean(x, axis=[0, 2, 3])
//   bn = R.nn.batch_norm(                    v = R.variance(x, axis=[0, 2, 3])
//       x, gamma, beta, mean, var,    =>     b = R.nn.batch_norm(x, gamma, beta, m, v, axis=1)
//       axis=1, momentum=0.1)                bn = (b[0], 0.9 * mean + 0.1 * m, 0.9 * var + 0.1 * v)
#include <algorithm>

#include "core/ir/scalar_ops.h"
#include "core/ops/calls.h"
#include "core/ops/registry.h"
#include "core/ops/runtime.h"
#include "core/passes/lowering/lowering.h"
#include "core/passes/pass_rewriter.h"
#include "core/support/sorting.h"

namespace relax::passes {
namespace {

// A constant in the dtype of the call's data.
Expr number_for(const Call* call, double value) {
  const StructInfo data = call->args[0]->sinfo;
  if (data->ndim == unknown_rank || data->dtype.is_void()) {
    fail("R.", call->op->name,
         " can be decomposed only where the data's rank and dtype are known, but got ", data,
         "; give them with R.match_cast");
  }
  return scalar_constant(literal(value, data->dtype));
}

std::vector<int64_t> axes_beside_channels(const Call* batch_norm) {
  const int rank = batch_norm->args[0]->sinfo->ndim;
  std::vector<int64_t> axes;
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (axis != (batch_norm->attrs.at("axis").to_int() + rank) % rank) axes.push_back(axis);
  }
  return axes;
}

// (x - mean) / sqrt(variance + epsilon) * gamma + beta
Expr normalized(const Call* call, Expr mean, Expr variance, Expr gamma, Expr beta) {
  const Expr epsilon = number_for(call, call->attrs.at("epsilon").to_float());
  Expr result = op("divide", {op("subtract", {call->args[0], mean}),
                              op("sqrt", {op("add", {variance, epsilon})})});
  if (call->attrs.is_set("scale")) result = op("multiply", {result, gamma});
  return call->attrs.is_set("center") ? op("add", {result, beta}) : result;
}

Expr decompose_batch_norm(const Call* call) {
  const auto per_channel = [&](size_t index) {
    return op("expand_dims", {call->args[index]}, {{"axis", axes_beside_channels(call)}});
  };
  const Expr result =
      normalized(call, per_channel(3), per_channel(4), per_channel(1), per_channel(2));
  return tuple_expr({result, call->args[3], call->args[4]});
}

// Broadcasting lines gamma and beta up with the data's last axes, so for others they are moved.
Expr decompose_layer_norm(const Call* call, Builder& builder) {
  const Exprs data = call->args.slice(0, 1);
  const int rank = data[0]->sinfo->ndim;
  std::vector<int64_t> axes = call->attrs.at("axes").to_ints();
  for (int64_t& axis : axes) axis += axis < 0 ? rank : 0;
  const auto order =
      sorted_positions(axes.size(), [&](size_t a, size_t b) { return axes[a] < axes[b]; });
  std::vector<int64_t> gaps;
  for (int64_t axis = axes.empty() ? rank : axes[order[0]]; axis < rank; ++axis) {
    if (!contains(axes, axis)) gaps.push_back(axis - rank);
  }
  const auto lined_up = [&](Expr parameter) {
    if (!std::ranges::is_sorted(axes))
      parameter = op("permute_dims", {parameter},
                     {{"axes", std::vector<int64_t>(order.begin(), order.end())}});
    return gaps.empty() ? parameter : op("expand_dims", {parameter}, {{"axis", gaps}});
  };
  const Expr gamma = lined_up(call->args[1]);
  if (gamma != call->args[1] && (call->attrs.is_set("scale") || call->attrs.is_set("center"))) {
    builder.corrections.add(
        builder.origins,
        "lines the gamma and beta of R.nn.layer_norm up with the last axes, whatever its axes are");
  }
  const Attrs along{{"axis", call->attrs.at("axes")}, {"keepdims", true}};
  return normalized(call, op("mean", data, along), op("variance", data, along), gamma,
                    lined_up(call->args[2]));
}

Expr with_batch_statistics(const Call* call) {
  const Exprs args = call->args;
  const Attrs along{{"axis", axes_beside_channels(call)}};
  const Expr mean = op("mean", {args[0]}, along);
  const Expr variance = op("variance", {args[0]}, along);
  const double momentum = call->attrs.at("momentum").to_float();
  const auto updated = [&](Expr stored, Expr latest) {
    return op("add", {op("multiply", {number_for(call, 1 - momentum), stored}),
                      op("multiply", {number_for(call, momentum), latest})});
  };
  const Expr normed = call_op(*call->op, {args[0], args[1], args[2], mean, variance}, call->attrs);
  return tuple_expr({tuple_item(normed, 0), updated(args[3], mean), updated(args[4], variance)});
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
  if (const Call* call = as_call_of(ops::tensor_to_shape, value))
    return decompose_tensor_to_shape(call, builder);
  return value;
}

Expr prepare_for_training(Expr value, Builder& builder) {
  if (const Call* call = as_call_of(op_named("nn.batch_norm"), value))
    return with_batch_statistics(call);
  if (const Call* call = as_call_of(op_named("nn.layer_norm"), value))
    return decompose_layer_norm(call, builder);
  return value;
}

Module change_values(const Module& module, PassContext& context,
                     const std::optional<std::string>& func_name, Expr (*change)(Expr, Builder&)) {
  const auto is_chosen = [&](const Global& global) {
    return !func_name || global.name == *func_name;
  };
  Corrections corrections;
  const auto change_and_note = [&](Expr value, Builder& builder) {
    const Expr changed = change(value, builder);
    corrections.take(builder.corrections, builder.origins);
    return changed;
  };
  const Module changed = rewrite_values_apart(module, context, change_and_note,
                                              {.restarts_names = true, .selects = is_chosen});
  corrections.report(context.diagnostics);
  return changed;
}

}  // namespace

Module decompose_ops_for_inference(const Module& module, PassContext& context,
                                   const std::optional<std::string>& func_name) {
  if (func_name && !module.find_as<Function>(*func_name)) {
    context.remark({}, cat("the module has no Relax function ", *func_name,
                           did_you_mean(*func_name, module.names())));
  }
  return change_values(module, context, func_name, decompose);
}

// In TVM the two sweeps are passes, which a PassContext can disable by name.
Module decompose_ops_for_training(const Module& module, PassContext& context,
                                  const std::optional<std::string>& func_name) {
  const auto runs = [&](const char* name) { return is_enabled({.name = name}, context.options); };
  const Module prepared = runs("MutateOpsForTraining")
                              ? change_values(module, context, func_name, prepare_for_training)
                              : module;
  return runs("DecomposeOps") ? decompose_ops_for_inference(prepared, context, func_name)
                              : prepared;
}

}  // namespace relax::passes

// How a call of an operator is written. Most follow their record; the calls of kernels and external
// functions have a syntax of their own.

#include "core/ops/calls.h"
#include "core/ops/registry.h"
#include "core/script/read/devices.h"
#include "core/script/read/evaluator.h"

namespace relax::script {
namespace {

Expr function_in(const Value& value) {
  return value.is_string() ? extern_func(value.to_string()) : value.to<Expr>();
}

// The inputs of a kernel or a closure are always a tuple written in place.
Expr tuple_in(Evaluator& evaluator, const Value& value) {
  const Expr expr = value.to<Expr>();
  if (expr->as<Tuple>()) return expr;
  if (!expr->as<Var>() || !expr->sinfo->is_tuple()) return tuple_expr({expr});
  if (const Expr bound = evaluator.open_builder().resolve(expr); bound->as<Tuple>()) return bound;
  std::vector<Expr> fields;
  fields.reserve(expr->sinfo->fields.size());
  for (size_t i = 0; i < expr->sinfo->fields.size(); ++i) fields.push_back(tuple_item(expr, i));
  return tuple_expr(fields);
}

Expr operand_for(Evaluator& evaluator, const Input& input, const Value& value) {
  if (input.form == Input::Form::DType && value.is_string()) return dtype_value(value.to<DType>());
  if (value.as<bool>() && evaluator.dialect >= since::bare_scalars)
    return prim_value(value.to<Scalar>());
  if (input.form == Input::Form::Shape && has_items(value)) {
    const bool is_unchanged = value.to_items().empty() && !value.range;
    if (!is_unchanged) return shape_expr(evaluator.to_shape(value));
  }
  return value.to<Expr>();
}

std::string signature_of(const Op& op) {
  auto names = map_each(op.inputs, [](const Input& input) { return input.name; });
  for (const AttrSpec& spec : op.attrs) names.push_back(spec.name);
  return cat("R.", op.name, "(", join(names), ")");
}

Attrs attrs_for(Evaluator& evaluator, const Op& op, Arguments& arguments) {
  std::vector<NamedAttr> given;
  for (const AttrSpec& spec : op.attrs) {
    const auto value = arguments.given(spec.name);
    if (!value) continue;
    if (op.name == "to_vdevice") return {{spec.name, find_vdevice(evaluator.global_infos, *value)}};
    if (value->as<Expr>() && !node_in<PrimValue>(*value) && !node_in<ShapeExpr>(*value)) {
      fail_at(value->range, "R.", op.name, " needs a plain Python value for ", spec.name,
              ", but got ", value->describe(), "; it is called as ", signature_of(op));
    }
    given.push_back({spec.name, value->as<python::Function>() ? Attr(evaluator.to_index_map(*value))
                                                              : value->to<Attr>()});
  }
  return given;
}

// `expr` with each key of `operands` put back.
Expr with_operands(Expr expr, const HashMap<Expr, Expr>& operands) {
  const auto each = [&](Exprs parts) {
    return rewrite_each(parts, [&](Expr part) { return with_operands(part, operands); });
  };
  if (const auto* tuple = expr->as<Tuple>()) return tuple_expr(each(tuple->fields));
  const auto* call = expr->as<Call>();
  if (!call || !call->op) return value_or(operands, expr, expr);
  return call_op(*call->op, each(call->args), call->attrs, call->sinfo_args);
}

// Plain Python binds nothing until it emits, so an operand is given its type on the side.
const Call* desugared_apart(const Op& op, std::vector<Expr> operands, Attrs attrs) {
  Builder aside;
  HashMap<Expr, Expr> written;
  Expr call = nullptr;
  aside.build_seq([&] {
    for (Expr& operand : operands) {
      if (operand->is_leaf() && operand->sinfo) continue;
      const Expr leaf = aside.emit(operand);
      written[leaf] = std::exchange(operand, leaf);
    }
    call = op.desugar(CallSite(call_op(op, operands, attrs), aside.analyzer()));
    return tuple_expr({});
  });
  return with_operands(call, written)->as<Call>();
}

Expr call_by_record(Evaluator& evaluator, const Op& op, Arguments& arguments) {
  std::vector<Expr> operands;
  for (const Input& input : op.inputs) {
    const Value value = input.fallback ? arguments.get(input.name, value_from(*input.fallback))
                                       : arguments.required(input.name);
    if (value.is_number() && evaluator.dialect < since::bare_scalars &&
        (input.name == "x1" || input.name == "x2"))
      fail_at(value.range, "a number here must be a tensor; write it as R.const(value, dtype)");
    if (!value.is_none() || !input.fallback)
      operands.push_back(operand_for(evaluator, input, value));
  }
  if (op.is_variadic) std::ranges::copy(to_exprs(arguments.rest()), std::back_inserter(operands));
  const Attrs given = attrs_for(evaluator, op, arguments);
  for (const NewFlag& flag : new_flags) {
    if (flag.op == op.name && !arguments.get(flag.name, true).to_bool())
      unsupported(flag.name, "=False is not supported");
  }
  const auto declared =
      op.name.starts_with("builtin.") ? arguments.optional("sinfo_args") : std::nullopt;
  arguments.finish();
  const Attrs attrs = complete_attrs(op, given);
  if (!op.desugar)
    return call_op(op, operands, attrs,
                   declared ? declared->to<List<StructInfo>>() : List<StructInfo>());
  const auto is_leaf = [](Expr operand) { return operand->is_leaf() && operand->sinfo; };
  if (!evaluator.reader_scope && !std::ranges::all_of(operands, is_leaf))
    return desugared_apart(op, operands, attrs);
  for (Expr& operand : operands) operand = evaluator.open_builder().to_leaf(operand);
  Call call =
      *op.desugar(CallSite(call_op(op, operands, attrs), evaluator.open_builder().analyzer()));
  if (evaluator.dialect >= since::bare_scalars && call.op == &op &&
      call.args.size() == operands.size()) {
    // 0.25 turns True into 1 and a fraction into float32; later releases keep what is written.
    for (size_t i = 0; i < operands.size(); ++i) {
      const auto* written = operands[i]->as<PrimValue>();
      if (!written || written->value->dtype.is_integer()) operands[i] = call.args[i];
    }
    call.args = operands;
  }
  return make(call);
}

// call_tir and its kin, whose callee writes into outputs of the declared type.
Expr call_with_outputs(Evaluator& evaluator, const Op& op, Arguments& arguments) {
  std::vector operands{function_in(arguments.required(op.inputs[0].name))};
  operands.push_back(tuple_in(evaluator, arguments.required("args")));
  Attrs attrs = &op == &ops::call_tir_inplace ? attrs_for(evaluator, op, arguments) : Attrs();
  const Value declared = arguments.required("out_sinfo");
  const auto outputs = declared.to<List<StructInfo>>();
  for (const StructInfo output : outputs) {
    if (!output->is_tensor() || !output->dims) {
      fail_at(declared.range,
              "an output is allocated before the call, so it must be a tensor of known shape, not ",
              output);
    }
  }
  if (&op == &ops::call_tir_with_grad) attrs = attrs_for(evaluator, op, arguments);
  if (const auto sizes =
          &op == &ops::call_dps_packed ? std::nullopt : arguments.optional("tir_vars")) {
    operands.push_back(operand_for(evaluator, {"tir_vars", Input::Form::Shape}, *sizes));
  }
  return call_op(op, operands, complete_attrs(op, attrs),
                 {outputs.size() == 1 ? outputs[0] : tuple_sinfo(outputs)});
}

// The calls that may declare their result in `sinfo_args`. Without `op`, it is R.call_packed.
Expr call_with_result(Evaluator& evaluator, const Op* op, Arguments& arguments) {
  const Expr callee = function_in(arguments.required(op ? op->inputs[0].name : "func"));
  std::vector<Expr> operands = !op || op->is_variadic
                                   ? to_exprs(arguments.rest())
                                   : std::vector{tuple_in(evaluator, arguments.required("args"))};
  const Attrs attrs = op ? complete_attrs(*op, attrs_for(evaluator, *op, arguments)) : Attrs();
  const auto declared = arguments.get("sinfo_args", Value::tuple({})).to<List<StructInfo>>();
  if (!op) return call_function(callee, operands, declared);
  operands.insert(operands.begin(), callee);
  return call_op(*op, operands, attrs, declared);
}

// TVM takes `out_sinfo` and prints `sinfo_args`, and it wraps the arguments in a second tuple.
Expr call_python(const Op& op, Arguments& arguments) {
  const Expr name = arguments.required("func_name").to<Expr>();
  const Expr args = arguments.required("args").to<Expr>();
  const auto outputs = arguments.optional("out_sinfo");
  const auto declared =
      (outputs ? *outputs : arguments.required("sinfo_args")).to<List<StructInfo>>();
  return call_op(op, {name, outputs ? tuple_expr({args}) : args}, {},
                 {declared.size() == 1 ? declared[0] : tuple_sinfo(declared)});
}

// R.print and R.assert_op, whose format is written last and stored before its values.
Expr call_with_format(const Op& op, Arguments& arguments) {
  std::vector<Expr> operands;
  if (op.inputs.size() == 2) operands.push_back(arguments.required("condition").to<Expr>());
  std::vector<Value> values = arguments.rest();
  std::optional<Value> format = arguments.optional("format");
  if (op.inputs.size() == 2 && !format && values.size() == 2) {
    format = values.back();
    values.pop_back();
  }
  if (op.inputs.size() == 2 && values.size() <= 1) {
    values = (values.empty() ? arguments.get("format_args", Value::tuple({})) : values[0])
                 .to_items()
                 .to_vector();
  }
  operands.push_back(format.value_or("").to<Expr>());
  std::ranges::copy(to_exprs(values), std::back_inserter(operands));
  return call_op(op, operands);
}

// data @ weight.T + bias
Expr linear(Arguments& arguments) {
  const Expr data = arguments.required("data").to<Expr>();
  const Expr weight = call_op(op_named("permute_dims"), {arguments.required("weight").to<Expr>()});
  const auto bias = arguments.optional("bias");
  const Op& matmul = op_named("matmul");
  const Attrs attrs =
      complete_attrs(matmul, {{"out_dtype", arguments.get("out_dtype", {}).to<Attr>()}});
  const Expr product = call_op(matmul, {data, weight}, attrs);
  return bias ? call_op(op_named("add"), {product, bias->to<Expr>()}) : product;
}

}  // namespace

std::optional<Expr> call_operator(Evaluator& evaluator, std::string_view name,
                                  Arguments& arguments) {
  if (name == "call_packed") return call_with_result(evaluator, nullptr, arguments);
  if (name == "linear") return linear(arguments);
  const Op* op = find_op(name);
  if (!op) return std::nullopt;
  if (name == "call_py_func") return call_python(*op, arguments);
  if (name == "print" || name == "assert_op") return call_with_format(*op, arguments);
  if (name.starts_with("call_tir") || op == &ops::call_dps_packed)
    return call_with_outputs(evaluator, *op, arguments);
  static const std::vector<const Op*> calls = ops::call_ops();
  if (contains(calls, op)) return call_with_result(evaluator, op, arguments);
  return call_by_record(evaluator, *op, arguments);
}

}  // namespace relax::script

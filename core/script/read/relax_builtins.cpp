// The functions of `R.` that give types and leaves.

#include "core/ir/scalar_ops.h"
#include "core/ir/spelling.h"
#include "core/script/read/constants.h"
#include "core/script/read/devices.h"
#include "core/script/read/evaluator.h"
#include "core/support/limits.h"

namespace relax::script {
namespace {

StructInfo with_rank(StructInfoNode node, Arguments& arguments) {
  const int64_t ndim = arguments.get("ndim", unknown_rank).to_int();
  if (ndim < unknown_rank || ndim > limits::tensor_rank)
    fail("ndim must be from 0 to ", limits::tensor_rank, ", or -1 for unknown");
  if (node.dims && ndim != unknown_rank && ndim != std::ssize(*node.dims)) {
    fail("ndim=", ndim, " does not match the shape ", *node.dims);
  }
  if (ndim != unknown_rank) node.ndim = static_cast<int>(ndim);
  return make_sinfo(node);
}

StructInfo tensor_type(Evaluator& evaluator, Arguments& arguments) {
  StructInfoNode node{.kind = StructKind::Tensor};
  if (const auto shape = arguments.optional("shape"); shape && shape->as<Expr>()) {
    const Expr expr = shape->to<Expr>();
    if (!expr->is_leaf() || !expr->sinfo || expr->sinfo->kind != StructKind::Shape)
      shape->fail_expecting("a shape");
    node.shape_var = expr->as<Var>();
    node.ndim = expr->sinfo->ndim;
    if (!node.shape_var) node.dims = expr->sinfo->dims;
  } else if (shape) {
    node.dims = evaluator.to_shape(*shape);
  }
  node.dtype = arguments.get("dtype", {}).to<DType>();
  if (const auto device = arguments.optional("vdevice"))
    node.vdevice = find_vdevice(evaluator.global_infos, *device);
  return with_rank(node, arguments);
}

StructInfo callable_type(Arguments& arguments) {
  const auto params = arguments.optional("params");
  const auto* result = arguments.get("ret", object_sinfo()).to<StructInfo>();
  const bool is_pure = arguments.get("purity", params.has_value()).to_bool();
  return params ? func_sinfo(params->to<List<StructInfo>>(), result, is_pure)
                : opaque_func_sinfo(result, is_pure);
}

std::optional<StructInfo> call_type(Evaluator& evaluator, std::string_view name,
                                    Arguments& arguments) {
  if (name == "Tensor") return tensor_type(evaluator, arguments);
  if (name == "Object") return object_sinfo();
  if (name == "Callable") return callable_type(arguments);
  if (name == "Tuple") {
    const std::vector<Value> fields = arguments.rest();
    return tuple_sinfo(
        (fields.size() == 1 ? fields[0] : Value::tuple(fields)).to<List<StructInfo>>());
  }
  if (name == "Shape") {
    StructInfoNode node{.kind = StructKind::Shape};
    if (const auto values = arguments.optional("values")) node.dims = evaluator.to_shape(*values);
    return with_rank(node, arguments);
  }
  if (name != "Prim") return std::nullopt;
  const auto dtype = arguments.optional("dtype");
  if (const auto value = arguments.optional("value")) return prim_sinfo(evaluator.to_size(*value));
  if (!dtype) fail("R.Prim needs a dtype or a value");
  return prim_sinfo(dtype->to<DType>());
}

std::optional<Expr> call_leaf(Evaluator& evaluator, std::string_view name, Arguments& arguments) {
  if (name == "shape") return shape_expr(evaluator.to_shape(arguments.required("value")));
  if (name == "str") return string_value(arguments.required("value").to_string());
  if (name == "dtype") return dtype_value(arguments.required("value").to<DType>());
  if (name == "tuple") return tuple_expr(to_exprs(arguments.rest()));
  if (name == "TupleGetItem") {
    const Expr tuple = arguments.required("tuple_value").to<Expr>();
    const int64_t index = arguments.required("index").to_int();
    if (index < 0 || index > INT32_MAX) fail("there is no field ", index);
    return tuple_item(tuple, static_cast<size_t>(index));
  }
  if (name == "ExternFunc") return extern_func(arguments.required("global_symbol").to_string());
  if (name == "prim_value") {
    const Value value = arguments.required("value");
    if (evaluator.dialect >= since::bare_scalars)
      return value.as<double>() ? value.to<Expr>() : prim_value(value.to<Scalar>(dtypes::int64));
    return value.as<bool>() ? value.to<Expr>() : prim_value(value.to<Scalar>(dtypes::int64));
  }
  if (name != "const") return std::nullopt;
  const Value value = arguments.required("value");
  return read_constant(value, arguments.get("dtype", {}).to<DType>());
}

}  // namespace

std::optional<Value> call_relax_builtin(Evaluator& evaluator, Arguments& arguments) {
  if (!arguments.callee.starts_with("R.")) return std::nullopt;
  const std::string_view name = arguments.callee.substr(2);
  if (const auto sinfo = call_type(evaluator, name, arguments)) return *sinfo;
  if (const auto leaf = call_leaf(evaluator, name, arguments)) return *leaf;
  if (const auto call = call_operator(evaluator, name, arguments)) return *call;
  return std::nullopt;
}

}  // namespace relax::script

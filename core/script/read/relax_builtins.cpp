// The functions of `R.` that give types and leaves.

#include "core/ir/numbers.h"
#include "core/ir/scalar_ops.h"
#include "core/ir/spelling.h"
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
    const Expr expr = shape->to_expr();
    if (!expr->is_leaf() || !expr->sinfo || expr->sinfo->kind != StructKind::Shape)
      shape->fail_expecting("a shape");
    node.shape_var = expr->as<Var>();
    node.ndim = expr->sinfo->ndim;
    if (!node.shape_var) node.dims = expr->sinfo->dims;
  } else if (shape) {
    node.dims = evaluator.to_shape(*shape);
  }
  node.dtype = arguments.get("dtype", {}).to_dtype();
  if (const auto device = arguments.optional("vdevice"))
    node.vdevice = find_vdevice(evaluator.global_infos, *device);
  return with_rank(node, arguments);
}

StructInfo callable_type(Arguments& arguments) {
  const auto params = arguments.optional("params");
  const StructInfo result = arguments.get("ret", object_sinfo()).to_sinfo();
  const bool is_pure = arguments.get("purity", params.has_value()).to_bool();
  return params ? func_sinfo(params->to_sinfos(), result, is_pure)
                : opaque_func_sinfo(result, is_pure);
}

std::optional<StructInfo> call_type(Evaluator& evaluator, std::string_view name,
                                    Arguments& arguments) {
  if (name == "Tensor") return tensor_type(evaluator, arguments);
  if (name == "Object") return object_sinfo();
  if (name == "Callable") return callable_type(arguments);
  if (name == "Tuple") {
    const std::vector<Value> fields = arguments.rest();
    return tuple_sinfo((fields.size() == 1 ? fields[0] : Value(Items{fields})).to_sinfos());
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
  return prim_sinfo(dtype->to_dtype());
}

void collect_elements(const Value& value, List<int64_t> shape, std::vector<Scalar>& elements) {
  const auto* items = value.as<Items>();
  if (shape.empty() ? items != nullptr : !items || std::ssize(items->values) != shape[0]) {
    fail_at(value.range, "the rows of a constant must all have the same length");
  }
  if (items) {
    for (const Value& item : items->values)
      collect_elements(item, shape.slice(1, shape.size()), elements);
  } else if (value.as<double>() || value.as<Name>()) {
    elements.push_back(float_imm(float_from(value), dtypes::float64));
  } else {
    elements.push_back(value.as<bool>() ? value.to_scalar() : int_imm(value.to_int()));
  }
}

Expr read_constant(const Value& value, DType dtype) {
  std::vector<int64_t> shape;
  for (Value row = value; row.as<Items>();
       row = row.to_items().empty() ? Value() : row.to_items()[0]) {
    shape.push_back(std::ssize(row.to_items()));
  }
  std::vector<Scalar> elements;
  collect_elements(value, shape, elements);
  if (dtype.is_void()) {
    const auto has = [&](bool (DType::*test)() const) {
      return std::ranges::any_of(elements,
                                 [&](Scalar element) { return (element->dtype.*test)(); });
    };
    dtype = has(&DType::is_int) ? dtypes::int32 : dtypes::boolean;
    if (elements.empty() || has(&DType::is_float)) dtype = dtypes::float32;
  }
  if (dtype.lanes > 1 || dtype.is_handle())
    fail("a constant of dtype ", dtype, " is not supported");
  for (const Scalar element : elements) {
    if (dtype.is_integer() && as_int(element) &&
        wrap_to(dtype, element->int_value) != element->int_value) {
      fail(element->int_value, " does not fit in ", dtype);
    }
  }
  return constant(TensorData::of(dtype, shape, elements));
}

std::optional<Expr> call_leaf(Evaluator& evaluator, std::string_view name, Arguments& arguments) {
  if (name == "shape") return shape_expr(evaluator.to_shape(arguments.required("value")));
  if (name == "str") return string_value(arguments.required("value").to_string());
  if (name == "dtype") return dtype_value(arguments.required("value").to_dtype());
  if (name == "tuple") return tuple_expr(to_exprs(arguments.rest()));
  if (name == "ExternFunc") return extern_func(arguments.required("global_symbol").to_string());
  if (name == "prim_value") {
    const Value value = arguments.required("value");
    if (evaluator.dialect >= since::bare_scalars)
      return value.as<double>() ? value.to_expr() : prim_value(value.to_scalar(dtypes::int64));
    return value.as<bool>() ? value.to_expr() : prim_value(value.to_scalar(dtypes::int64));
  }
  if (name != "const") return std::nullopt;
  const Value value = arguments.required("value");
  return read_constant(value, arguments.get("dtype", {}).to_dtype());
}

}  // namespace

std::optional<Value> call_relax_builtin(Evaluator& evaluator, Arguments& arguments) {
  if (!arguments.callee().starts_with("R.")) return std::nullopt;
  const std::string_view name = arguments.callee().substr(2);
  if (const auto sinfo = call_type(evaluator, name, arguments)) return *sinfo;
  if (const auto leaf = call_leaf(evaluator, name, arguments)) return *leaf;
  if (const auto call = call_operator(evaluator, name, arguments)) return *call;
  return std::nullopt;
}

}  // namespace relax::script

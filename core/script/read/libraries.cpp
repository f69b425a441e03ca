#include "core/script/read/libraries.h"

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/builder/op.h"
#include "core/ir/numbers.h"
#include "core/ir/omitted_values.h"
#include "core/ir/scalar_ops.h"
#include "core/support/limits.h"

namespace relax::script {
namespace {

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

const Constant* filled(Evaluator* evaluator, List<int64_t> shape, DType dtype,
                       FunctionRef<Scalar(size_t)> element_at) {
  if (dtype.lanes > 1 || dtype.is_handle() || dtype.is_void())
    unsupported("a constant of dtype ", dtype, " is not supported");
  double count = 1;
  for (const int64_t size : shape) {
    if (size < 0) fail("the size of an array cannot be ", size);
    count *= static_cast<double>(size);
  }
  if (!(count <= limits::tree_nodes))
    fail("an array here is past the limit of ", limits::tree_nodes, " elements");
  if (evaluator) evaluator->count_expanded(static_cast<size_t>(count));
  std::vector<Scalar> elements(static_cast<size_t>(count));
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = element_at(i);
  return constant(TensorData::of(dtype, shape, elements));
}

const Constant* converted(const Constant* array, DType dtype) {
  if (dtype == array->data.dtype) return array;
  if (is_omitted(array->data) && array->sinfo->dims)
    return omitted_constant(tensor_sinfo(*array->sinfo->dims, dtype));
  return filled(nullptr, known_values(array->data).shape, dtype,
                [&](size_t i) { return array->data.element(i); });
}

DType narrowed(DType dtype) {
  if (dtype == dtypes::float64) return dtypes::float32;
  return dtype == dtypes::int64 ? dtypes::int32 : dtype;
}

Value call_math(std::string_view name, Arguments& arguments) {
  const double x = float_from(arguments.required("x"));
  if (name == "sqrt") return std::sqrt(x);
  if (name == "exp") return std::exp(x);
  if (name == "log") return std::log(x);
  if (name == "log2") return std::log2(x);
  if (name == "pow") return std::pow(x, float_from(arguments.required("y")));
  if ((name != "ceil" && name != "floor") || !(std::fabs(x) < 0x1p63))
    unsupported(arguments.callee(), " is not supported here");
  return static_cast<int64_t>(name == "ceil" ? std::ceil(x) : std::floor(x));
}

// `f(2, 3)` and `f((2, 3))` give the same.
std::vector<int64_t> shape_in(const std::vector<Value>& given) {
  const auto shape = map_each(given.size() == 1 ? given[0].to_items() : List<Value>(given),
                              [](const Value& size) { return size.to_int(); });
  if (std::ssize(shape) > limits::tensor_rank)
    fail("a rank of ", shape.size(), " is past the limit of ", limits::tensor_rank);
  return shape;
}

StructInfo array_type(const std::vector<int64_t>& shape, DType dtype) {
  const auto dims = map_each(shape, [](int64_t size) {
    if (size < 0) fail("the size of an array cannot be ", size);
    return int_imm(size);
  });
  return tensor_sinfo(dims, dtype);
}

// Its type is known and its values are not, as with a constant whose metadata is omitted.
const Constant* random_array(std::string_view name, Arguments& arguments) {
  if (name == "rand" || name == "randn")
    return omitted_constant(array_type(shape_in(arguments.rest()), dtypes::float64));
  if (name != "random") {
    arguments.optional(name == "normal" ? "loc" : "low");
    arguments.optional(name == "normal" ? "scale" : "high");
  }
  const auto shape = shape_in({arguments.get("size", Items{})});
  return omitted_constant(array_type(
      shape, name == "randint" ? arguments.get("dtype", "int64").to_dtype() : dtypes::float64));
}

}  // namespace

const Constant* reshaped(const Constant* array, const std::vector<Value>& sizes) {
  const auto count = [](const auto& shape) {
    return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>());
  };
  const std::vector<int64_t> shape = shape_in(sizes);
  const StructInfo type = array_type(shape, array->data.dtype);
  if (count(shape) != count(array->data.shape)) fail("this shape has another number of elements");
  return is_omitted(array->data) ? omitted_constant(type)
                                 : constant({array->data.dtype, shape, array->data.bytes});
}

// `array.astype(dtype)` has been read as a call, since that is what it means for a tensor.
const Constant* array_in(const Value& value) {
  const auto* call = value.to_expr()->as<Call>();
  const bool converts = call && call->op && call->op->name == "astype";
  const auto* array = (converts ? call->args[0] : value.to_expr())->as<Constant>();
  if (!array) value.fail_expecting("a number, a list or an array");
  return converts ? converted(array, call->attrs.at("dtype").to_dtype()) : array;
}

const Constant* read_constant(const Value& value, DType dtype, bool is_wide) {
  if (value.as<Expr>()) {
    const Constant* array = array_in(value);
    return converted(array, dtype.is_void() ? narrowed(array->data.dtype) : dtype);
  }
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
    if (is_wide && !dtype.is_bool()) dtype.bits = 64;
  }
  if (dtype.lanes > 1 || dtype.is_handle())
    unsupported("a constant of dtype ", dtype, " is not supported");
  for (const Scalar element : elements) {
    if (dtype.is_integer() && as_int(element) &&
        wrap_to(dtype, element->int_value) != element->int_value) {
      fail(element->int_value, " does not fit in ", dtype);
    }
  }
  return constant(TensorData::of(dtype, shape, elements));
}

std::optional<Value> library_constant(std::string_view path) {
  if (!path.starts_with("math.") && !path.starts_with("np.")) return std::nullopt;
  const std::string_view name = path.substr(path.find('.') + 1);
  if (name == "pi") return std::numbers::pi;
  if (name == "e") return std::numbers::e;
  if (name == "inf") return double{INFINITY};
  return DType::parse(name) ? std::optional<Value>(Name(name)) : std::nullopt;
}

Value call_library(Evaluator& evaluator, Arguments& arguments) {
  const std::string_view name = arguments.callee().substr(arguments.callee().find('.') + 1);
  if (arguments.callee().starts_with("math.") || name == "sqrt") return call_math(name, arguments);
  if (name == "array") {
    const Value items = arguments.required("object");
    return Expr{read_constant(items, arguments.get("dtype", {}).to_dtype(), true)};
  }
  if (name.starts_with("random.") &&
      contains(std::array{"rand", "randn", "random", "uniform", "normal", "randint"},
               name.substr(7)))
    return Expr{random_array(name.substr(7), arguments)};
  if (name == "arange") {
    const int64_t first = arguments.required("start").to_int();
    const auto stop = arguments.optional("stop");
    if (stop && (first < INT32_MIN || stop->to_int() > INT32_MAX || stop->to_int() < first))
      unsupported("this np.arange is not supported");
    const int64_t start = stop ? first : 0;
    return Expr{filled(&evaluator, {stop ? stop->to_int() - first : first},
                       arguments.get("dtype", "int64").to_dtype(),
                       [&](size_t index) { return int_imm(start + static_cast<int64_t>(index)); })};
  }
  if (name != "zeros" && name != "ones" && name != "full") {
    unsupported(
        arguments.callee(),
        " is not supported, since the text is never run as Python; use np.ones, np.zeros, np.full "
        "or np.array, or make the tensor a parameter");
  }
  const auto shape = shape_in({arguments.required("shape")});
  const Value fill =
      name == "full" ? arguments.required("fill_value") : Value(name == "ones" ? 1.0 : 0.0);
  const Scalar element =
      fill.as<int64_t>() ? int_imm(fill.to_int()) : float_imm(float_from(fill), dtypes::float64);
  const DType dtype = arguments.get("dtype", Name(cat(element->dtype))).to_dtype();
  const Scalar stored = cast(element, dtype);
  return Expr{filled(&evaluator, shape, dtype, [&](size_t /*index*/) { return stored; })};
}

}  // namespace relax::script

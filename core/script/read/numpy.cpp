// What people take from NumPy to write a constant.

#include <numeric>

#include "core/ir/omitted_values.h"
#include "core/ir/scalar_ops.h"
#include "core/python/interpreter.h"
#include "core/script/read/arrays.h"
#include "core/script/read/bindings.h"
#include "core/support/limits.h"

namespace relax::script {
namespace {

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

Value random_array(const Values& sizes, DType dtype = dtypes::float64) {
  return array_value(omitted_constant(array_type(shape_in(sizes), dtype)));
}

Value random_between(Arguments& a, std::string_view first, std::string_view second,
                     bool is_whole = false) {
  a.optional(first);
  a.optional(second);
  const auto size = a.optional("size");
  if (!size) return &a.python.unknown("a random number is not supported");
  return random_array({*size}, is_whole ? a.get("dtype", "int64").to<DType>() : dtypes::float64);
}

Value full(Arguments& a, const Value& sizes, const Value& fill) {
  const Scalar element =
      fill.as<int64_t>() ? int_imm(fill.to_int()) : float_imm(float_from(fill), dtypes::float64);
  const auto dtype = a.get("dtype", cat(element->dtype)).to<DType>();
  const Scalar stored = cast(element, dtype);
  return array_value(filled(shape_in({sizes}), dtype, [&](size_t /*index*/) { return stored; }));
}

Value arange(Arguments& a) {
  const int64_t first = a.required("start").to_int();
  const auto stop = a.optional("stop");
  if (stop && (first < INT32_MIN || stop->to_int() > INT32_MAX || stop->to_int() < first))
    unsupported("this np.arange is not supported");
  const int64_t start = stop ? first : 0;
  return array_value(
      filled({stop ? stop->to_int() - first : first}, a.get("dtype", "int64").to<DType>(),
             [&](size_t index) { return int_imm(start + static_cast<int64_t>(index)); }));
}

Value reshape(Arguments& a) {
  const auto count = [](const auto& shape) {
    return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>());
  };
  auto& array = a.self<Array>();
  const TensorData& data = array.held->data;
  std::vector<int64_t> shape = shape_in(a.rest());
  if (const Value order = a.get("order", "C"); order.to_text() != "C")
    unsupported_at(order.range, "this order of an array is not supported");
  if (const auto open = std::ranges::find(shape, -1); open != shape.end() && count(shape) < 0)
    *open = static_cast<int64_t>(count(data.shape) / -count(shape));
  const StructInfo type = array_type(shape, data.dtype);
  if (count(shape) != count(data.shape)) fail("this shape has another number of elements");
  auto* view = make_object<Array>(is_omitted(data) ? omitted_constant(type)
                                                   : constant({data.dtype, shape, data.bytes}));
  view->next_view = std::exchange(array.next_view, view);
  return view;
}

Value not_computed(Arguments& a) {
  a.ignore_rest();
  return &a.python.unknown("computing with NumPy is not supported");
}

// A row or a slice shares the array's memory.
Value part(Arguments& a) {
  const Value result = not_computed(a);
  result.unknown()->alias = a.self();
  return result;
}

Value overwrite(Arguments& a) {
  a.self<Array>().forget(*not_computed(a).unknown());
  ++a.python.unknown_stores;
  return a.self();
}

Value dtype_name(Arguments& a) { return a.callee.substr(a.callee.find('.') + 1); }

constexpr Member functions[] = {
    {"array",
     [](Arguments& a) {
       const Value items = a.required("object");
       return array_value(read_constant(items, a.get("dtype", {}).to<DType>(), true));
     }},
    {"zeros", [](Arguments& a) { return full(a, a.required("shape"), 0.0); }},
    {"ones", [](Arguments& a) { return full(a, a.required("shape"), 1.0); }},
    {"full",
     [](Arguments& a) {
       const Value shape = a.required("shape");
       return full(a, shape, a.required("fill_value"));
     }},
    {"arange", arange},
    {"float16", dtype_name, Member::Property},
    {"float32", dtype_name, Member::Property},
    {"float64", dtype_name, Member::Property},
    {"int8", dtype_name, Member::Property},
    {"int16", dtype_name, Member::Property},
    {"int32", dtype_name, Member::Property},
    {"int64", dtype_name, Member::Property},
    {"uint8", dtype_name, Member::Property},
    {"uint16", dtype_name, Member::Property},
    {"uint32", dtype_name, Member::Property},
    {"uint64", dtype_name, Member::Property},
    {"bool", dtype_name, Member::Property},
};

constexpr Member random[] = {
    {"rand", [](Arguments& a) { return random_array(a.rest()); }},
    {"randn", [](Arguments& a) { return random_array(a.rest()); }},
    {"random", [](Arguments& a) { return random_array({a.get("size", Value::tuple({}))}); }},
    {"uniform", [](Arguments& a) { return random_between(a, "low", "high"); }},
    {"normal", [](Arguments& a) { return random_between(a, "loc", "scale"); }},
    {"randint", [](Arguments& a) { return random_between(a, "low", "high", true); }},
};

constexpr Member of_array[] = {
    {"shape", [](Arguments& a) { return tuple_of(a.self<Array>().held->data.shape); },
     Member::Property},
    {"dtype", [](Arguments& a) -> Value { return cat(a.self<Array>().held->data.dtype); },
     Member::Property},
    {"astype",
     [](Arguments& a) {
       return array_value(converted(a.self<Array>().held, a.required("dtype").to<DType>()));
     }},
    {"reshape", reshape},
    {"__float__", [](Arguments& a) -> Value { return a.self<Array>().held->data.element(0)->float_value; }},
    {"__getitem__", part},
    {"__operator__", not_computed},
    {"__setitem__", overwrite, Member::KeepsUnknown},
    {"__iadd__", overwrite},
    {"__isub__", overwrite},
    {"__imul__", overwrite},
    {"__imatmul__", overwrite},
    {"__itruediv__", overwrite},
    {"__ifloordiv__", overwrite},
    {"__imod__", overwrite},
    {"__ipow__", overwrite},
    {"__iand__", overwrite},
    {"__ior__", overwrite},
    {"__ixor__", overwrite},
    {"__ilshift__", overwrite},
    {"__irshift__", overwrite},
};

constexpr python::Namespace namespaces[] = {
    python::module("numpy", functions),       python::module("numpy.random", random),
    python::type("numpy.ndarray", of_array),  python::alias("numpy.pi", "math.pi"),
    python::alias("numpy.e", "math.e"),       python::alias("numpy.inf", "math.inf"),
    python::alias("numpy.sqrt", "math.sqrt"),
};

}  // namespace

python::Namespaces numpy() { return namespaces; }

}  // namespace relax::script

// New arrays, and NumPy's dtypes.

#include <cmath>

#include "core/python/builtins/builtins.h"
#include "core/python/interpreter.h"
#include "core/script/numpy/array.h"

namespace relax::script::numpy {
namespace {

using python::Member;

DType dtype_in(Arguments& a, DType usual) {
  const auto given = a.optional("dtype");
  return given ? given->to<DType>() : usual;
}

Value made(Arguments& a, Array& array) { return &paid_for(a.python, array); }

// Of numbers that are worked out as floats.
Value of_numbers(Arguments& a, const Shape& shape, DType dtype,
                 const std::function<double(size_t)>& number_at) {
  return made(a, make_array(shape, dtype, [&](size_t i) {
                return convert({.real = number_at(i)}, dtypes::float64, dtype);
              }));
}

Value copy(Arguments& a) {
  const Array& given = to_array(a.required("object"));
  return made(a, converted(given, dtype_in(a, given.dtype())));
}

template <bool is_contiguous>
Value as_array(Arguments& a) {
  Array& given = to_array(a.required("a"));
  const DType dtype = dtype_in(a, given.dtype());
  const bool will_do = dtype == given.dtype() && (!is_contiguous || given.is_contiguous());
  return will_do ? &given : made(a, converted(given, dtype));
}

Value full(Arguments& a, const Shape& shape, const Value& fill, DType usual = {}) {
  const Array& given = to_array(fill);
  return made(
      a, converted(broadcast(given, shape), dtype_in(a, usual.is_void() ? given.dtype() : usual)));
}

template <int fill>
Value filled(Arguments& a) {
  return full(a, shape_in({a.required("shape")}), fill, dtypes::float64);
}

template <int fill>
Value filled_like(Arguments& a) {
  const Array& model = to_array(a.required("a"));
  return full(a, model.shape, fill, model.dtype());
}

Value full_of(Arguments& a) {
  const Shape shape = shape_in({a.required("shape")});
  return full(a, shape, a.required("fill_value"));
}

Value full_like(Arguments& a) {
  const Array& model = to_array(a.required("a"));
  return full(a, model.shape, a.required("fill_value"), model.dtype());
}

Value arange(Arguments& a) {
  const Value first = a.required("start");
  const auto stop = a.optional("stop");
  const Value stride = a.get("step", 1);
  const bool is_whole =
      !first.as<double>() && !stride.as<double>() && !(stop && stop->as<double>());
  const double start = stop ? as_float(a.python, first) : 0;
  const double step = as_float(a.python, stride);
  const double count = std::ceil((as_float(a.python, stop.value_or(first)) - start) / step);
  if (!(count <= INT32_MAX) || std::abs(start) > 0x1p52)
    unsupported("this np.arange is not supported");
  return of_numbers(a, {static_cast<int64_t>(std::max(count, 0.0))},
                    dtype_in(a, is_whole ? dtypes::int64 : dtypes::float64),
                    [&](size_t i) { return start + static_cast<double>(i) * step; });
}

Value linspace(Arguments& a) {
  const double start = as_float(a.python, a.required("start"));
  const double stop = as_float(a.python, a.required("stop"));
  const int64_t count = a.get("num", 50).to_int();
  const double gaps = static_cast<double>(count) - (a.get("endpoint", true).to_bool() ? 1 : 0);
  return of_numbers(a, {count}, dtype_in(a, dtypes::float64), [&](size_t position) {
    const auto i = static_cast<double>(position);
    if (i == 0 || i == gaps) return i == 0 ? start : stop;
    return start + i * ((stop - start) / gaps);
  });
}

// How far above the diagonal an element of the last two axes lies.
int64_t diagonal_of(const Shape& shape, size_t position) {
  const auto at = static_cast<int64_t>(position);
  return at % shape.back() - at / shape.back() % shape[shape.size() - 2];
}

Value eye(Arguments& a) {
  const int64_t rows = a.required("N").to_int();
  const bool is_square = a.callee.ends_with("identity");
  const Shape shape{rows, is_square ? rows : a.get("M", rows).to_int()};
  const int64_t diagonal = is_square ? 0 : a.get("k", 0).to_int();
  return of_numbers(a, shape, dtype_in(a, dtypes::float64),
                    [&](size_t i) { return diagonal_of(shape, i) == diagonal ? 1 : 0; });
}

template <bool is_upper>
Value triangle(Arguments& a) {
  const Array& given = to_array(a.required("m"));
  const int64_t diagonal = a.get("k", 0).to_int();
  if (given.shape.size() < 2) return not_computed(a);
  return made(a, make_array(given.shape, given.dtype(), if_known({&given}, [&](size_t i) {
                              const int64_t own = diagonal_of(given.shape, i);
                              const bool is_kept = is_upper ? own >= diagonal : own <= diagonal;
                              return is_kept ? given.at(i) : Element();
                            })));
}

Value random_array(const Values& sizes, DType dtype = dtypes::float64) {
  return &make_array(shape_in(sizes), dtype, nullptr);
}

Value random_of_size(Arguments& a, DType usual) {
  const auto size = a.optional("size");
  if (size) return random_array({*size}, dtype_in(a, usual));
  a.ignore_rest();
  return &a.python.unknown("a random number is not supported");
}

Value random_between(Arguments& a, std::string_view first, std::string_view second,
                     DType usual = dtypes::float64) {
  a.optional(first);
  a.optional(second);
  return random_of_size(a, usual);
}

// `np.float32`, which also makes a number of that dtype.
struct NumberType final : StandsForNode {
  explicit NumberType(DType dtype) : dtype(dtype) {}
  std::string_view class_name() const override { return "<number type>"; }
  std::string describe() const override { return cat("np.", dtype); }
  Value node() const override { return cat(dtype); }
  void forget(python::Unknown& /*cause*/) override {}
  Value call(Arguments& a) override {
    const Value given = a.get("value", 0);
    a.finish();
    if (given.unknown()) return given.unknown()->derived();
    return result_of(a, converted(to_array(given.is_string() ? float_from(given) : given), dtype));
  }

  DType dtype;
};

Value number_type(Arguments& a) {
  const std::string_view name = a.callee.substr(a.callee.find('.') + 1);
  return make_object<NumberType>(DType::parse(name).value_or(dtypes::boolean));
}

Value compare_types(Arguments& a) {
  const Values given = a.rest();
  if (given.size() != 3 || given[0].to_text() != "==") return a.python.not_implemented;
  const auto name = [](const Value& side) {
    return side.as<NumberType>() ? side.as<NumberType>()->node() : side;
  };
  return name(given[1]).is(name(given[2]));
}

constexpr int property = Member::Property;
constexpr Member functions[] = {
    {"array", copy},
    {"copy", copy},
    {"asarray", as_array<false>, Member::HoldsArguments},
    {"ascontiguousarray", as_array<true>, Member::HoldsArguments},
    {"zeros", filled<0>},
    {"ones", filled<1>},
    {"full", full_of},
    {"zeros_like", filled_like<0>},
    {"ones_like", filled_like<1>},
    {"full_like", full_like},
    {"empty",
     [](Arguments& a) {
       const Value shape = a.required("shape");
       return random_array({shape}, dtype_in(a, dtypes::float64));
     }},
    {"arange", arange},
    {"linspace", linspace},
    {"eye", eye},
    {"identity", eye},
    {"triu", triangle<true>},
    {"tril", triangle<false>},
    {"dtype", [](Arguments& a) -> Value { return cat(a.required("dtype").to<DType>()); }},
    {"newaxis", [](Arguments& /*a*/) { return Value(); }, property},
    {"float16", number_type, property},
    {"float32", number_type, property},
    {"float64", number_type, property},
    {"int8", number_type, property},
    {"int16", number_type, property},
    {"int32", number_type, property},
    {"int64", number_type, property},
    {"uint8", number_type, property},
    {"uint16", number_type, property},
    {"uint32", number_type, property},
    {"uint64", number_type, property},
    {"bool", number_type, property},
    {"bool_", number_type, property},
};

constexpr Member of_number_type[] = {
    {"__operator__", compare_types},
    {"__name__", [](Arguments& a) { return a.self<NumberType>().node(); }, property},
};

// A generator has the same functions.
constexpr Member random[] = {
    {"seed", python::do_nothing, Member::KeepsUnknown},
    {"default_rng",
     [](Arguments& a) {
       a.ignore_rest();
       return a.python.import_path("numpy.random");
     },
     Member::KeepsUnknown},
    {"rand", [](Arguments& a) { return random_array(a.rest()); }},
    {"randn", [](Arguments& a) { return random_array(a.rest()); }},
    {"random", [](Arguments& a) { return random_of_size(a, dtypes::float64); }},
    {"standard_normal", [](Arguments& a) { return random_of_size(a, dtypes::float64); }},
    {"uniform", [](Arguments& a) { return random_between(a, "low", "high"); }},
    {"normal", [](Arguments& a) { return random_between(a, "loc", "scale"); }},
    {"randint", [](Arguments& a) { return random_between(a, "low", "high", dtypes::int64); }},
    {"integers", [](Arguments& a) { return random_between(a, "low", "high", dtypes::int64); }},
};

using python::alias;

constexpr python::Namespace namespaces[] = {
    python::module("numpy", functions),
    python::module("numpy.random", random),
    python::type("<number type>", of_number_type),
    alias("numpy.random.RandomState", "numpy.random.default_rng"),
    alias("numpy.pi", "math.pi"),
    alias("numpy.e", "math.e"),
    alias("numpy.inf", "math.inf"),
    alias("numpy.nan", "math.nan"),
};

}  // namespace

python::Namespaces making() { return namespaces; }

}  // namespace relax::script::numpy

// Arithmetic on arrays. Where an operand has no values, the result has a type and none either.

#include <cmath>

#include "core/python/operators.h"
#include "core/python/output_argument.h"
#include "core/python/subscripts.h"
#include "core/script/numpy/array.h"
#include "core/script/pasted/outline.h"
#include "core/support/limits.h"

namespace relax::script::numpy {
namespace {

using python::Member;

// The narrowest float that holds every value of `dtype`.
DType float_for(DType dtype) {
  return dtype.is_float()
             ? dtype
             : DType{DType::Code::Float, static_cast<uint8_t>(std::min(2 * dtype.bits, 64))};
}

DType common_dtype(DType a, DType b) {
  if (a == b || b.is_bool()) return a;
  if (a.is_bool()) return b;
  if (a.is_float() || b.is_float())
    return {DType::Code::Float, std::max(float_for(a).bits, float_for(b).bits)};
  if (a.code == b.code) return a.bits > b.bits ? a : b;
  const int bits = std::max<int>(a.is_int() ? a.bits : b.bits, 2 * (a.is_int() ? b.bits : a.bits));
  return bits > 64 ? dtypes::float64 : DType{DType::Code::Int, static_cast<uint8_t>(bits)};
}

// A number of Python's takes the dtype of the array that it meets, if that is of its kind.
DType dtype_for(const Value& left, const Value& right) {
  const DType a = to_array(left).dtype();
  const DType b = to_array(right).dtype();
  if (left.is_number() == right.is_number()) return common_dtype(a, b);
  const auto [number, array] = left.is_number() ? std::pair(a, b) : std::pair(b, a);
  return array.is_float() || (array.is_integer() && !number.is_float()) || number.is_bool()
             ? array
             : number;
}

Shape common_shape(Shape a, Shape b) {
  if (a.size() < b.size()) std::swap(a, b);
  for (size_t i = 0; i < b.size(); ++i) {
    if (int64_t& size = a[a.size() - b.size() + i]; size == 1) size = b[i];
  }
  return a;
}

struct Arithmetic {
  std::string_view symbol;
  std::string_view name;
  double (*on_floats)(double, double);
  int64_t (*on_integers)(int64_t, int64_t);
};

template <typename Operation>
int64_t wrapping(int64_t a, int64_t b) {
  return static_cast<int64_t>(Operation()(static_cast<uint64_t>(a), static_cast<uint64_t>(b)));
}

int64_t remainder(int64_t a, int64_t b) {
  const int64_t rest = b == 0 || b == -1 ? 0 : a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

int64_t quotient(int64_t a, int64_t b) {
  if (b == 0 || b == -1) return wrapping<std::multiplies<>>(a, b);
  return a / b - (a % b != remainder(a, b) ? 1 : 0);
}

int64_t power(int64_t base, int64_t exponent) {
  if (exponent < 0) python::raise("ValueError", "an integer cannot be raised to a negative power");
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base = wrapping<std::multiplies<>>(base, base)) {
    if (exponent % 2 == 1) result = wrapping<std::multiplies<>>(result, base);
  }
  return result;
}

double real_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

template <typename Comparison>
constexpr Arithmetic comparison(std::string_view symbol, std::string_view name) {
  return {symbol, name, [](double a, double b) -> double { return Comparison()(a, b); },
          [](int64_t a, int64_t b) -> int64_t { return Comparison()(a, b); }};
}

constexpr size_t comparisons = 6;
constexpr auto arithmetic = std::to_array<Arithmetic>({
    comparison<std::equal_to<>>("==", "equal"),
    comparison<std::not_equal_to<>>("!=", "not_equal"),
    comparison<std::less<>>("<", "less"),
    comparison<std::less_equal<>>("<=", "less_equal"),
    comparison<std::greater<>>(">", "greater"),
    comparison<std::greater_equal<>>(">=", "greater_equal"),
    {"+", "add", [](double a, double b) { return a + b; }, wrapping<std::plus<>>},
    {"-", "subtract", [](double a, double b) { return a - b; }, wrapping<std::minus<>>},
    {"*", "multiply", [](double a, double b) { return a * b; }, wrapping<std::multiplies<>>},
    {"/", "divide", [](double a, double b) { return a / b; }, nullptr},
    {"//", "floor_divide",
     [](double a, double b) { return b == 0 ? a / b : std::round((a - real_remainder(a, b)) / b); },
     quotient},
    {"%", "mod", real_remainder, remainder},
    {"**", "power", [](double a, double b) { return std::pow(a, b); }, power},
    {"&", "bitwise_and", nullptr, wrapping<std::bit_and<>>},
    {"|", "bitwise_or", nullptr, wrapping<std::bit_or<>>},
    {"^", "bitwise_xor", nullptr, wrapping<std::bit_xor<>>},
    {"", "maximum", [](double a, double b) { return a > b || std::isnan(a) ? a : b; },
     [](int64_t a, int64_t b) { return std::max(a, b); }},
    {"", "minimum", [](double a, double b) { return a < b || std::isnan(a) ? a : b; },
     [](int64_t a, int64_t b) { return std::min(a, b); }},
});

const Arithmetic& arithmetic_named(std::string_view name) {
  return *std::ranges::find(arithmetic, name, &Arithmetic::name);
}

Element apply(const Arithmetic& operation, DType dtype, Element a, Element b) {
  if (dtype.code == DType::Code::UInt && (a.integer < 0 || b.integer < 0))
    unsupported("arithmetic on a uint64 of 2**63 or more is not supported");
  return dtype.is_float() ? Element{.real = operation.on_floats(a.real, b.real)}
                          : Element{operation.on_integers(a.integer, b.integer)};
}

const Array& operand(python::Interpreter& python, const Value& value, DType dtype) {
  const Array& array = to_array(value);
  return array.dtype() == dtype ? array : paid_for(python, converted(array, dtype));
}

// An integer of Python's that `dtype` cannot hold.
bool is_out_of_range(const Value& value, DType dtype) {
  if (!value.as<int64_t>() || !dtype.is_integer() || dtype.is_bool()) return false;
  const int64_t number = value.to_int();
  return (number < 0 && !dtype.is_int()) ||
         converted(to_array(value), dtype).at(0).integer != number;
}

Array& each_pair(python::Interpreter& python, const Arithmetic& operation, const Value& left,
                 const Value& right) {
  const bool compares = &operation < arithmetic.data() + comparisons;
  DType dtype = dtype_for(left, right);
  if (!dtype.is_float() && !operation.on_integers) dtype = dtypes::float64;
  if (dtype.is_float() && !operation.on_floats)
    python::raise("TypeError", "np.", operation.name, " takes no floats");
  if (is_out_of_range(left, dtype) || is_out_of_range(right, dtype)) {
    if (!compares) python::raise("OverflowError", "this integer does not fit ", dtype);
    dtype = dtypes::int64;
  }
  const Shape shape = common_shape(to_array(left).shape, to_array(right).shape);
  const Array& a = broadcast(operand(python, left, dtype), shape);
  const Array& b = broadcast(operand(python, right, dtype), shape);
  const DType result = compares ? dtypes::boolean : dtype;
  if (a.is_known() && b.is_known() && a.size() <= limits::tree_nodes) python.spend(a.size() / 4);
  return make_array(shape, result, if_known({&a, &b}, [&](size_t i) {
                      return convert(apply(operation, dtype, a.at(i), b.at(i)), dtype, result);
                    }));
}

Value product_of_matrices(Arguments& a, const Value& left, const Value& right) {
  const DType dtype = dtype_for(left, right);
  const Array& x = operand(a.python, left, dtype);
  const Array& y = operand(a.python, right, dtype);
  if (x.shape.empty() || y.shape.empty() || y.shape.size() > 2) return not_computed(a);
  if (x.shape.back() != y.shape[0])
    python::raise("ValueError", "the axes to sum over have different sizes");
  Shape shape(x.shape.begin(), x.shape.end() - 1);
  shape.insert(shape.end(), y.shape.begin() + 1, y.shape.end());
  const auto terms = static_cast<size_t>(y.shape[0]);
  const auto columns = static_cast<size_t>(y.shape.size() == 2 ? y.shape[1] : 1);
  // A reference result of real size is not worth the budget.
  const uint64_t work = uint64_t{x.size()} * columns;
  if (work > 1 << 18) return &make_array(shape, dtype, nullptr);
  a.python.spend(work / 2);
  const Arithmetic& add = arithmetic_named("add");
  const Arithmetic& multiply = arithmetic_named("multiply");
  return result_of(a, make_array(shape, dtype, if_known({&x, &y}, [&](size_t i) {
                                   Element total;
                                   for (size_t k = 0; k < terms; ++k)
                                     total =
                                         apply(add, dtype, total,
                                               apply(multiply, dtype, x.at(i / columns * terms + k),
                                                     y.at(k * columns + i % columns)));
                                   return convert(total, dtype, dtype);
                                 })));
}

bool is_operand(const Value& value) {
  return value.is_number() || value.as<Array>() || value.is_sequence();
}

Value operate(Arguments& a) {
  const std::string_view symbol = a.required("symbol").to_text();
  const Values operands = a.rest();
  if (!std::ranges::all_of(operands, is_operand)) return a.python.not_implemented;
  if (operands.size() == 1 && symbol == "-") {
    const DType dtype = to_array(operands[0]).dtype();
    return result_of(a, each_pair(a.python, arithmetic_named("multiply"), operands[0],
                                  &converted(to_array(-1), dtype)));
  }
  if (operands.size() == 2 && symbol == "@")
    return product_of_matrices(a, operands[0], operands[1]);
  // NOLINTNEXTLINE(readability-qualified-auto): an iterator
  const auto operation = std::ranges::find(arithmetic, symbol, &Arithmetic::symbol);
  if (operands.size() != 2 || operation == arithmetic.end()) return not_computed(a);
  return result_of(a, each_pair(a.python, *operation, operands[0], operands[1]));
}

std::string_view function_name(const Arguments& a) { return last_part(a.callee); }

Value by_name(Arguments& a) {
  const Value left = a.required("x1");
  return result_of(a,
                   each_pair(a.python, arithmetic_named(function_name(a)), left, a.required("x2")));
}

struct OfFloats {
  std::string_view name;
  double (*apply)(double);
};

constexpr auto of_floats = std::to_array<OfFloats>({
    {"sqrt", [](double x) { return std::sqrt(x); }},
    {"exp", [](double x) { return std::exp(x); }},
    {"log", [](double x) { return std::log(x); }},
    {"log2", [](double x) { return std::log2(x); }},
    {"log10", [](double x) { return std::log10(x); }},
    {"sin", [](double x) { return std::sin(x); }},
    {"cos", [](double x) { return std::cos(x); }},
    {"tanh", [](double x) { return std::tanh(x); }},
    {"floor", [](double x) { return std::floor(x); }},
    {"ceil", [](double x) { return std::ceil(x); }},
    {"rint", [](double x) { return std::nearbyint(x); }},
});

Value each_float(Arguments& a, const Array& x, std::string_view name) {
  const OfFloats& function = *std::ranges::find(of_floats, name, &OfFloats::name);
  const DType dtype = float_for(x.dtype());
  return result_of(a, make_array(x.shape, dtype, if_known({&x}, [&](size_t i) {
                                   return Element{.real = function.apply(
                                                      convert(x.at(i), x.dtype(), dtype).real)};
                                 })));
}

Value round(Arguments& a) {
  Array& x = subject(a);
  if (a.get("decimals", 0).to_int() != 0) return not_computed(a);
  return x.dtype().is_float() ? each_float(a, x, "rint") : result_of(a, converted(x, x.dtype()));
}

Value absolute(Arguments& a) {
  const Array& x = subject(a);
  return result_of(a, make_array(x.shape, x.dtype(), if_known({&x}, [&](size_t i) {
                                   const Element element = x.at(i);
                                   return Element{
                                       wrapping<std::multiplies<>>(element.integer,
                                                                   element.integer < 0 ? -1 : 1),
                                       std::abs(element.real)};
                                 })));
}

Value clip(Arguments& a) {
  const Array& given = subject(a);
  Array* x = &converted(given, given.dtype());
  if (const auto low = a.optional("a_min"))
    x = &each_pair(a.python, arithmetic_named("maximum"), x, *low);
  if (const auto high = a.optional("a_max"))
    x = &each_pair(a.python, arithmetic_named("minimum"), x, *high);
  return result_of(a, *x);
}

Value where(Arguments& a) {
  const Array& condition = operand(a.python, a.required("condition"), dtypes::boolean);
  const Values choices = a.rest();
  if (choices.size() != 2) return not_computed(a);
  const DType dtype = dtype_for(choices[0], choices[1]);
  const Shape shape = common_shape(
      condition.shape, common_shape(to_array(choices[0]).shape, to_array(choices[1]).shape));
  const Array& test = broadcast(condition, shape);
  const Array& x = broadcast(operand(a.python, choices[0], dtype), shape);
  const Array& y = broadcast(operand(a.python, choices[1], dtype), shape);
  return result_of(a, make_array(shape, dtype, if_known({&test, &x, &y}, [&](size_t i) {
                                   return (test.at(i).integer != 0 ? x : y).at(i);
                                 })));
}

// Along one axis, or else all.
Array& reduced(Arguments& a, const Array& given, std::string_view operation, DType dtype,
               std::optional<int64_t> start) {
  const Array& x = paid_for(a.python, converted(given, dtype));
  const auto along = a.optional("axis");
  if (along && along->is_sequence()) python::known(not_computed(a));
  const size_t first = along ? python::position_in(x.shape.size(), *along) : 0;
  const size_t end = along ? first + 1 : x.shape.size();
  const bool keeps_axes = a.get("keepdims", false).to_bool();
  Shape shape;
  size_t count = 1;
  size_t inner = 1;
  for (size_t axis = 0; axis < x.shape.size(); ++axis) {
    const bool is_reduced = axis >= first && axis < end;
    if (!is_reduced || keeps_axes) shape.push_back(is_reduced ? 1 : x.shape[axis]);
    if (axis >= first) (is_reduced ? count : inner) *= static_cast<size_t>(x.shape[axis]);
  }
  if (count == 0 && !start) python::raise("ValueError", "an empty array has no ", operation);
  const Arithmetic& combine = arithmetic_named(operation);
  return make_array(shape, dtype, if_known({&x}, [&](size_t i) {
                      const auto term = [&](size_t k) {
                        return x.at((i / inner * count + k) * inner + i % inner);
                      };
                      Element total = start ? convert({*start}, dtypes::int64, dtype) : term(0);
                      for (size_t k = 0; k < count; ++k)
                        total = apply(combine, dtype, total, term(k));
                      return total;
                    }));
}

Value reduce(Arguments& a) {
  const std::string_view name = function_name(a);
  const Array& x = subject(a);
  if (name == "all" || name == "any")
    return result_of(a, reduced(a, x, name == "all" ? "minimum" : "maximum", dtypes::boolean,
                                name == "all" ? 1 : 0));
  if (name == "max" || name == "min")
    return result_of(a, reduced(a, x, cat(name, "imum"), x.dtype(), std::nullopt));
  const bool is_real = x.dtype().is_float();
  if (name != "mean") {
    const DType whole{x.dtype().is_bool() ? DType::Code::Int : x.dtype().code, 64};
    return result_of(a, reduced(a, x, name == "prod" ? "multiply" : "add",
                                is_real ? x.dtype() : whole, name == "prod" ? 1 : 0));
  }
  const DType dtype = is_real ? x.dtype() : dtypes::float64;
  Array& total = reduced(a, x, "add", common_dtype(dtype, dtypes::float32), 0);
  return result_of(a, converted(each_pair(a.python, arithmetic_named("divide"), &total,
                                          x.size() / std::max<size_t>(total.size(), 1)),
                                dtype));
}

Value all_close(Arguments& a) {
  const Value x = &paid_for(a.python, converted(to_array(a.required("a")), dtypes::float64));
  const Value y = &paid_for(a.python, converted(to_array(a.required("b")), dtypes::float64));
  const double relative = a.get("rtol", 1e-5).to_float();
  const double least = a.get("atol", 1e-8).to_float();
  const Array& gaps = each_pair(a.python, arithmetic_named("subtract"), x, y);
  const Array& wanted = broadcast(to_array(y), gaps.shape);
  const Array& given = broadcast(to_array(x), gaps.shape);
  const Value close = &make_array(gaps.shape, dtypes::boolean, if_known({&gaps}, [&](size_t i) {
                                    const double goal = wanted.at(i).real;
                                    const bool is_near = std::isfinite(goal) &&
                                                         std::abs(gaps.at(i).real) <=
                                                             least + relative * std::abs(goal);
                                    return Element{is_near || given.at(i).real == goal ? 1 : 0};
                                  }));
  return function_name(a) == "isclose" ? result_of(a, to_array(close))
                                       : a.python.call_method(close, "all");
}

Value outer(Arguments& a) {
  const Value column = a.python.call_method(&to_array(a.required("a")), "reshape", {-1, 1});
  return result_of(a, each_pair(a.python, arithmetic_named("multiply"), column,
                                a.python.call_method(&to_array(a.required("b")), "ravel")));
}

// `stack` gives each part a new axis first.
Value join_arrays(Arguments& a) {
  const bool stacks = function_name(a) == "stack";
  const List<Value> given = a.required("arrays").to_items();
  if (given.empty()) python::raise("ValueError", "there is no array to join");
  DType dtype = to_array(given[0]).dtype();
  for (const Value& part : given) dtype = common_dtype(dtype, to_array(part).dtype());
  const size_t axis =
      python::position_in(to_array(given[0]).shape.size() + (stacks ? 1 : 0), a.get("axis", 0));
  std::vector<Array*> parts;
  Shape shape;
  for (const Value& part : given) {
    const Array& copy = paid_for(a.python, converted(to_array(part), dtype));
    Shape own = copy.shape;
    if (stacks && axis <= own.size()) own.insert(own.begin() + static_cast<ptrdiff_t>(axis), 1);
    parts.push_back(make_object<Array>(*copy.memory, own));
    const int64_t so_far = shape.empty() ? 0 : shape[axis];
    if (!shape.empty() && own.size() == shape.size()) shape[axis] = own[axis];
    if (!shape.empty() && shape != own)
      python::raise("ValueError", "the shapes of these arrays do not fit together");
    shape = own;
    shape[axis] += so_far;
  }
  const bool is_known = std::ranges::all_of(parts, &Array::is_known);
  Array& whole = make_array(shape, dtype,
                            is_known ? [](size_t /*position*/) { return Element(); } : Elements());
  Array place = whole;
  for (const Array* part : whole.is_known() ? parts : std::vector<Array*>()) {
    place.shape = part->shape;
    for (size_t i = 0; i < part->size(); ++i) place.set(i, part->at(i));
    place.offset += part->shape[axis] * place.strides[axis];
  }
  return &whole;
}

Value array_equal(Arguments& a) {
  Array& x = to_array(a.required("a1"));
  Array& y = to_array(a.required("a2"));
  return x.shape == y.shape
             ? a.python.call_method(&each_pair(a.python, arithmetic_named("equal"), &x, &y), "all")
             : Value(false);
}

template <const auto& table, Value (*run)(Arguments&), int operands>
constexpr auto each_of = [] {
  std::array<Member, table.size()> members{};
  for (size_t i = 0; i < table.size(); ++i)
    members[i] = {table[i].name, run, python::fills_argument(operands)};
  return members;
}();

Value float_function(Arguments& a) { return each_float(a, subject(a), function_name(a)); }
Value matmul(Arguments& a) {
  const Value left = &subject(a);
  return product_of_matrices(a, left, a.required("b"));
}

constexpr Member both[] = {{"sum", reduce},
                           {"prod", reduce},
                           {"mean", reduce},
                           {"max", reduce},
                           {"min", reduce},
                           {"all", reduce},
                           {"any", reduce},
                           {"round", round},
                           {"clip", clip, python::fills_argument(3)},
                           {"dot", matmul, python::fills_argument(2)}};
constexpr Member functions[] = {{"abs", absolute, python::fills_argument(1)},
                                {"outer", outer},
                                {"concatenate", join_arrays},
                                {"stack", join_arrays},
                                {"where", where},
                                {"matmul", matmul, python::fills_argument(2)},
                                {"allclose", all_close},
                                {"isclose", all_close},
                                {"array_equal", array_equal}};
constexpr Member of_array[] = {{"__operator__", operate}, {"__abs__", absolute}};

constexpr python::Namespace namespaces[] = {
    python::module("numpy", each_of<arithmetic, by_name, 2>),
    python::module("numpy", each_of<of_floats, float_function, 1>),
    python::module("numpy", functions),
    python::module("numpy", both),
    python::type("numpy.ndarray", both),
    python::type("numpy.ndarray", of_array),
};

}  // namespace

python::Namespaces computing() { return namespaces; }

}  // namespace relax::script::numpy

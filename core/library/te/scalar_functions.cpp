// The functions of `te` and `tirx` on scalar expressions, which are TVMScript's under other names.
#include "core/ir/scalar_ops.h"
#include "core/library/building/signature.h"
#include "core/library/te/graph.h"

namespace relax::library::te {
namespace {

Value call_builtin(Arguments& a, std::string_view name) {
  std::erase_if(a.keywords, [](const auto& keyword) { return keyword.name == "span"; });
  Arguments rest = a.remaining();
  return a.python.call(a.python.import_path(cat("T.", name)), rest);
}

Value of_the_same_name(Arguments& a) { return call_builtin(a, function_name(a)); }

template <ScalarKind kind>
Value arithmetic(Arguments& a) {
  const auto left = a.required("a").to<Scalar>();
  return binary(kind, left, a.required("b").to<Scalar>());
}

Value constant(Arguments& a) {
  const Value value = a.required("value");
  const auto dtype = a.optional("dtype");
  if (!dtype) return value.to<Scalar>();
  return a.python.call(a.python.import_path(cat("T.", dtype->to<DType>())), {value});
}

constexpr auto same_names = std::to_array<std::string_view>(
    {"exp",         "exp2",       "exp10",       "log",          "log2",       "log10",
     "log1p",       "sqrt",       "rsqrt",       "sigmoid",      "erf",        "sin",
     "cos",         "tan",        "asin",        "acos",         "atan",       "atan2",
     "sinh",        "cosh",       "tanh",        "asinh",        "acosh",      "atanh",
     "abs",         "floor",      "ceil",        "trunc",        "round",      "nearbyint",
     "isnan",       "isinf",      "isfinite",    "popcount",     "pow",        "fmod",
     "div",         "truncdiv",   "floordiv",    "floormod",     "indexdiv",   "indexmod",
     "ceildiv",     "shift_left", "shift_right", "bitwise_and",  "bitwise_or", "bitwise_xor",
     "bitwise_not", "all",        "any",         "if_then_else", "min_value",  "max_value",
     "infinity"});

constexpr Member others[] = {
    {"const", constant},
    {"power", [](Arguments& a) { return call_builtin(a, "pow"); }},
    {"add", arithmetic<ScalarKind::Add>},
    {"subtract", arithmetic<ScalarKind::Sub>},
    {"multiply", arithmetic<ScalarKind::Mul>},
    {"truncmod", arithmetic<ScalarKind::Mod>},
};
constexpr Member made[] = {{"__new__", of_the_same_name}};
constexpr Member generic[] = {{"cast", of_the_same_name}};

constexpr python::Namespace namespaces[] = {
    python::module("tvm.te", members_of<same_names, of_the_same_name>),
    python::module("tvm.te", others),
    python::module("tvm.tirx", members_of<same_names, of_the_same_name>),
    python::module("tvm.tirx", others),
    python::module("tvm.tirx.generic", generic),
    python::type("tvm.tirx.IntImm", made),
    python::type("tvm.tirx.FloatImm", made),
    python::type("tvm.tirx.StringImm", made),
    python::type("tvm.tirx.Cast", made),
    python::type("tvm.tirx.Select", made),
    python::type("tvm.tirx.Min", made),
    python::type("tvm.tirx.Max", made),
    python::type("tvm.tirx.And", made),
    python::type("tvm.tirx.Or", made),
    python::type("tvm.tirx.Not", made),
};

}  // namespace

python::Namespaces scalar_functions() { return namespaces; }

}  // namespace relax::library::te

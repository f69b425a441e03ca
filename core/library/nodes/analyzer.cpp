// tvm.arith.Analyzer: the simplifier, for a script to ask.
#include "core/arith/analyzer.h"

#include "core/ir/scalar_ops.h"
#include "core/library/bindings.h"

namespace relax::library {
namespace {

struct AnalyzerObject final : python::MutableObject {
  std::string_view class_name() const override { return "tvm.arith.Analyzer"; }
  std::string describe() const override { return "an analyzer"; }

  Analyzer analyzer;
};

Analyzer& self(Arguments& a) { return a.self<AnalyzerObject>().analyzer; }

Scalar operand(Arguments& a, std::string_view name) {
  const auto value = a.required(name).to<Scalar>();
  a.python.spend(uint64_t{20} * value->nodes);
  return value;
}

Value bind(Arguments& a) {
  const Scalar var = operand(a, "var");
  const Value range = a.required("expr");
  if (range.class_name() != "tvm.ir.Range")
    unsupported_at(range.range, "binding a variable to anything but a Range is not supported");
  self(a).bind(var, {a.python.attribute(range, "min").to<Scalar>(),
                     a.python.attribute(range, "extent").to<Scalar>()});
  return {};
}

Value make_range(Arguments& a) {
  const Value first = a.required("begin");
  const auto end = a.optional("end");
  const auto last = end.value_or(first).to<Scalar>();
  const Scalar begin = end ? first.to<Scalar>(last->dtype) : int_imm(0, last->dtype);
  return range_value(a.python, {begin, last - begin});
}

constexpr int builds = Member::BuildsIr;
constexpr Member of_analyzer[] = {
    {"__new__", [](Arguments& /*a*/) -> Value { return make_object<AnalyzerObject>(); }},
    {"bind", bind, builds | Member::Mutates},
    {"simplify", [](Arguments& a) -> Value { return self(a).simplify(operand(a, "expr")); },
     builds},
    {"can_prove", [](Arguments& a) -> Value { return self(a).proves(operand(a, "expr")); }, builds},
    {"can_prove_equal",
     [](Arguments& a) -> Value {
       const Scalar left = operand(a, "lhs");
       return self(a).proves_equal(left, operand(a, "rhs"));
     },
     builds},
};
constexpr Member of_range[] = {{"__new__", make_range, builds}};

constexpr python::Namespace namespaces[] = {
    python::module("tvm.arith"),
    python::type("tvm.arith.Analyzer", of_analyzer),
    python::type("tvm.ir.Range", of_range),
};

}  // namespace

Value range_value(python::Interpreter& python, Range range) {
  auto* made = make_object<python::Instance>(python.native_class("tvm.ir.Range"));
  made->attributes.set("min", range.min);
  made->attributes.set("extent", range.extent);
  return made;
}

python::Namespaces analyzer() { return namespaces; }

}  // namespace relax::library

// Reading a PrimFunc's signature and scalar expressions from Python.

#include "core/library/bindings.h"
#include "core/library/nodes/parts.h"

namespace relax::library {
namespace {

Scalar scalar(Arguments& a) { return a.self().to<Scalar>(); }

List<KernelParam> params_of(Arguments& a) {
  return expect_node<PrimFunc>(a.self(), "a PrimFunc")->params;
}

Value buffer_map(Arguments& a) {
  auto* buffers = make_object<python::Dict>();
  for (const KernelParam& param : params_of(a)) {
    if (param.buffer) buffers->set(a.python, param.var, param.buffer);
  }
  return buffers;
}

template <size_t position>
Value operand(Arguments& a) {
  const Scalar whole = scalar(a);
  if (whole->kind < ScalarKind::Add || whole->kind > ScalarKind::Not ||
      position >= whole->operands.size())
    python::raise("AttributeError", "this expression has no such operand");
  return whole->operands[position];
}

constexpr int property = Member::Property;

constexpr Member of_function[] = {
    {"params",
     [](Arguments& a) {
       return list_of(Host::of(a),
                      map_each(params_of(a), [](const KernelParam& param) { return param.var; }));
     },
     property},
    {"buffer_map", buffer_map, property},
};
constexpr Member of_scalar[] = {
    {"a", operand<0>, property},
    {"b", operand<1>, property},
    {"same_as", [](Arguments& a) -> Value { return a.self().is(a.required("other")); }},
};
constexpr Member of_integer[] = {
    {"value", [](Arguments& a) -> Value { return scalar(a)->int_value; }, property}};
constexpr Member of_float[] = {
    {"value", [](Arguments& a) -> Value { return scalar(a)->float_value; }, property}};
constexpr Member of_variable[] = {
    {"name", [](Arguments& a) -> Value { return scalar(a)->name; }, property}};

constexpr python::Namespace namespaces[] = {
    python::type("tvm.tirx.PrimFunc", of_function),
    python::type("tvm.tirx.PrimExpr", of_scalar),
    python::type("tvm.tirx.IntImm", of_integer),
    python::type("tvm.tirx.FloatImm", of_float),
    python::type("tvm.tirx.Var", of_variable),
    python::alias("tvm.ir.PrimExpr", "tvm.tirx.PrimExpr"),
};

}  // namespace

python::Namespaces tir_members() { return namespaces; }

}  // namespace relax::library

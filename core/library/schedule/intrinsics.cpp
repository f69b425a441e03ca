// TensorIntrin.register: pairs of functions that `tensorize` knows by name.
#include "core/library/schedule/schedule.h"

namespace relax::library {
namespace {

struct IntrinsicObject final : python::Object {
  explicit IntrinsicObject(schedule::TensorIntrin intrinsic) : intrinsic(intrinsic) {}
  std::string_view class_name() const override { return "tvm.s_tir.TensorIntrin"; }

  schedule::TensorIntrin intrinsic;
};

python::Dict& registered(python::Interpreter& python) {
  if (!python.settings.find("register"))
    python.settings.set("register", make_object<python::Dict>());
  return python::known(*python.settings.find("register")).expect<python::Dict>("a dictionary");
}

const PrimFunc* prim_func_in(const Value& value) {
  if (!script::node_in<PrimFunc>(value)) value.fail_expecting("a PrimFunc");
  return script::node_in<PrimFunc>(value);
}

Value register_intrinsic(Arguments& a) {
  const Name name = a.required("name").to_string();
  const schedule::TensorIntrin intrinsic{prim_func_in(a.required("desc")),
                                         prim_func_in(a.required("impl"))};
  schedule::check_intrinsic(intrinsic);
  if (!a.get("override", false).to_bool() && registered(a.python).find(name))
    fail("there is an intrinsic ", name, " already; pass override=True");
  registered(a.python).set(name, make_object<IntrinsicObject>(intrinsic));
  return {};
}

constexpr Member members[] = {
    {"register", register_intrinsic, Member::Static | Member::BuildsIr | Member::Sets}};

constexpr python::Namespace namespaces[] = {
    python::type("tvm.s_tir.TensorIntrin", members),
    python::alias("tvm.tirx.TensorIntrin", "tvm.s_tir.TensorIntrin"),
};

}  // namespace

const schedule::TensorIntrin& intrinsic_named(python::Interpreter& python, const Value& name) {
  const Value* found = registered(python).find(name.to_text());
  if (!found)
    fail("there is no intrinsic ", name.to_text(), "; give one to TensorIntrin.register first");
  // The run outlives the interpreter's objects.
  return *make(found->expect<IntrinsicObject>("an intrinsic").intrinsic);
}

python::Namespaces tensor_intrinsics() { return namespaces; }

}  // namespace relax::library

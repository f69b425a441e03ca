// tvm.target.Target. No pass of ours asks for the current one.

#include "core/script/read/targets.h"
#include "core/library/bindings.h"

namespace relax::library {
namespace {

// It is read only when a script looks into it, since we know few of TVM's tags.
struct Target final : python::Object {
  explicit Target(const Value& description) : description(description) {}
  std::string_view class_name() const override { return "tvm.target.Target"; }
  std::string describe() const override { return "a target"; }

  Value description;
};

Value make_target(Arguments& a) {
  const Value description = a.required("target");
  a.ignore_rest();
  return description.as<Target>() ? description : make_object<Target>(description);
}

Value option(Arguments& a) {
  const std::string_view name = a.required("name").to_text();
  const Attr* value = script::read_target(a.self<Target>().description).find(name);
  if (!value) return a.python.not_implemented;
  if (name != "kind") return script::value_from(*value);
  auto* kind = make_object<python::Instance>(a.python.native_class("tvm.target.TargetKind"));
  kind->attributes.set("name", value->to_string());
  return kind;
}

Value itself(Arguments& a) {
  a.ignore_rest();
  return a.self();
}

constexpr Member of_target[] = {
    {"__new__", make_target, Member::KeepsUnknown},
    {"__getattr__", option},
    {"__enter__", itself},
    {"__exit__",
     [](Arguments& a) {
       a.ignore_rest();
       return Value();
     },
     Member::KeepsUnknown},
};

constexpr python::Namespace namespaces[] = {python::module("tvm.target"),
                                            python::type("tvm.target.Target", of_target)};

}  // namespace

python::Namespaces targets() { return namespaces; }

}  // namespace relax::library

// tvm.target.Target, and which is the current one.

#include "core/script/read/targets.h"
#include "core/library/bindings.h"

namespace relax::library {
namespace {

// It is read only when a script looks into it, since we know few of TVM's tags.
struct TargetObject final : python::Object {
  explicit TargetObject(const Value& description) : description(description) {}
  std::string_view class_name() const override { return "tvm.target.Target"; }
  std::string describe() const override { return "a target"; }

  Value description;
};

Value make_target(Arguments& a) {
  const Value description = a.required("target");
  a.ignore_rest();
  return description.as<TargetObject>() ? description : make_object<TargetObject>(description);
}

Value option(Arguments& a) {
  const std::string_view name = a.required("name").to_text();
  const Attr* value = script::read_target(a.self<TargetObject>().description).find(name);
  if (!value) return a.python.not_implemented;
  if (name != "kind") return script::value_from(*value);
  auto* kind = make_object<python::Instance>(a.python.native_class("tvm.target.TargetKind"));
  kind->attributes.set("name", value->to_string());
  return kind;
}

Value enter(Arguments& a) {
  Host& host = Host::of(a);
  host.outer_surroundings.push_back(host.history.around);
  host.history.around.target = [self = a.self()] { return target_in(self); };
  return a.self();
}

Value current(Arguments& a) {
  const CurrentTarget& target = Host::of(a).history.around.target;
  if (!a.get("allow_none", true).to_bool() && !target) fail("there is no current target");
  return target ? make_object<TargetObject>(script::value_from(target().options)) : Value();
}

constexpr Member of_target[] = {
    {"__new__", make_target, Member::KeepsUnknown},
    {"__getattr__", option},
    {"__enter__", enter},
    {"__exit__", leave_surroundings, Member::KeepsUnknown},
    {"current", current, Member::Static},
};

constexpr python::Namespace namespaces[] = {python::module("tvm.target"),
                                            python::type("tvm.target.Target", of_target)};

}  // namespace

Target target_in(const Value& value) {
  const auto* object = value.as<TargetObject>();
  return {script::read_target(python::known(object ? object->description : value))};
}

python::Namespaces targets() { return namespaces; }

}  // namespace relax::library

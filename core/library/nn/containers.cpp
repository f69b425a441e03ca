// `nn.ModuleList`, `ModuleDict`, `ParameterList` and `ParameterDict`: modules around a list or a
// dictionary, whose methods they pass on.

#include "core/library/nn/modules.h"
#include "core/python/iteration.h"
#include "core/python/operators.h"
#include "core/python/subscripts.h"

namespace relax::library::nn {
namespace {

Value items(Arguments& a) {
  const auto held = items_of(Host::of(a), a.self());
  if (!held) a.self().fail_expecting("a container of modules or of parameters");
  return python::known(*held);
}

Value pass_on(Arguments& a) {
  Arguments rest = a.remaining();
  return a.python.call(a.python.attribute(items(a), a.callee), rest);
}

Value make_list(Arguments& a, std::string_view attribute) {
  const Value given = a.get(attribute, Value::list({}));
  keep(a, attribute, given.is_list() ? given : Value::list(all_items(a.python, given)));
  return {};
}

Value make_dict(Arguments& a, std::string_view attribute) {
  keep(a, attribute,
       a.python.call(a.python.import_path("collections.OrderedDict"),
                     {a.get(attribute, Value::list({}))}));
  return {};
}

Value in_sequence(Arguments& a) {
  Value x = a.required("x");
  for (const Value& module : all_items(a.python, items(a))) x = a.python.call(module, {x});
  return x;
}

constexpr int reads = Member::HoldsItems;
constexpr int changes = Member::Mutates | Member::HoldsArguments | Member::KeepsUnknown;

constexpr Member of_any[] = {
    {"__len__", [](Arguments& a) -> Value { return length_of(a.python, items(a)); }},
    {"__iter__", [](Arguments& a) { return iterator_over(a.python, items(a)); }, reads},
    {"__contains__",
     [](Arguments& a) { return binary(a.python, "in", a.required("key"), items(a)); }},
    {"__getitem__", [](Arguments& a) { return item_of(a.python, items(a), a.required("key")); },
     reads},
    {"__setitem__",
     [](Arguments& a) {
       const Value key = a.required("key");
       set_item(a.python, items(a), key, a.required("value"));
       return Value();
     },
     changes},
};
constexpr Member of_list[] = {{"append", pass_on, changes}, {"extend", pass_on, changes}};
constexpr Member of_dict[] = {
    {"keys", pass_on},           {"values", pass_on, reads},   {"items", pass_on, reads},
    {"get", pass_on, reads},     {"update", pass_on, changes}, {"pop", pass_on, changes},
    {"clear", pass_on, changes},
};
constexpr Member module_list[] = {
    {"__init__", [](Arguments& a) { return make_list(a, "modules"); }, changes},
    {"forward", in_sequence, Member::BuildsIr}};
constexpr Member module_dict[] = {
    {"__init__", [](Arguments& a) { return make_dict(a, "modules"); }, changes}};
constexpr Member parameter_list[] = {
    {"__init__", [](Arguments& a) { return make_list(a, "params"); }, changes}};
constexpr Member parameter_dict[] = {
    {"__init__", [](Arguments& a) { return make_dict(a, "params"); }, changes}};

using python::type;

constexpr python::Namespace namespaces[] = {
    type("nn.Container", of_any, "tvm.relax.frontend.nn.Module"),
    type("nn.List", of_list, "nn.Container"),
    type("nn.Dict", of_dict, "nn.Container"),
    type("tvm.relax.frontend.nn.ModuleList", module_list, "nn.List"),
    type("tvm.relax.frontend.nn.ModuleDict", module_dict, "nn.Dict"),
    type("tvm.relax.frontend.nn.ParameterList", parameter_list, "nn.List"),
    type("tvm.relax.frontend.nn.ParameterDict", parameter_dict, "nn.Dict"),
};

}  // namespace

python::Namespaces containers() { return namespaces; }

std::optional<Value> items_of(Host& host, const Value& module) {
  if (!host.is_instance(module, "nn.Container")) return std::nullopt;
  const bool holds_modules = is_a(host, module, "ModuleList") || is_a(host, module, "ModuleDict");
  return host.attribute(module, holds_modules ? "modules" : "params");
}

}  // namespace relax::library::nn

// `nn.Module`, and `nn.Mutator`, which replaces the parts of one.

#include "core/library/nn/modules.h"

#include "core/python/iteration.h"
#include "core/python/subscripts.h"

namespace relax::library::nn {
namespace {

using python::Dict;

// Calls `visit` with each attribute and its name, or each item of a container and its key.
void for_each_child(Host& host, const Value& module,
                    FunctionRef<void(const Value& key, const Value& child)> visit) {
  const auto nested = host.deeper(1000);
  const Value children =
      python::known(items_of(host, module).value_or(host.attribute(module, "__dict__")));
  if (const auto* dict = children.as<Dict>()) {
    host.spend(dict->size());
    for (const Dict::Entry& entry : dict->entries()) visit(entry.key, entry.value);
    return;
  }
  const Values items = all_items(host, children);
  for (size_t i = 0; i < items.size(); ++i) visit(i, items[i]);
}

std::string word_for(const Value& key) {
  return key.is_string() ? std::string(key.to_text()) : cat(key.to_int());
}

void gather(Host& host, const Value& module, const std::string& prefix,
            FunctionRef<bool(const Value&)> is_wanted, std::vector<Part>& parts) {
  host.spend(prefix.size() / python::letters_per_step);
  for_each_child(host, module, [&](const Value& key, const Value& child) {
    // A module or a parameter that skipped code may have changed is no longer one that we know.
    const bool is_lost = child.unknown() && (dynamic_cast<Tensor*>(child.object()) ||
                                             dynamic_cast<python::Instance*>(child.object()));
    if (is_lost || (child.unknown() && child.unknown()->cause.subject.starts_with("tvm")))
      python::known(child);
    if (is_wanted(child)) {
      parts.push_back({prefix + word_for(key), child});
    } else if (is_a(host, child, "Module")) {
      gather(host, child, cat(prefix, word_for(key), "."), is_wanted, parts);
    }
  });
}

Values named_parameters(Arguments& a) {
  return map_each(parameters_of(Host::of(a), a.self(), a.get("prefix", "").to_text()),
                  [](const Part& part) { return Value::tuple({part.name, part.value}); });
}

Value parameters(Arguments& a) {
  return iterator_over(a.python,
                       Value::list(map_each(parameters_of(Host::of(a), a.self()),
                                            [](const Part& part) { return part.value; })));
}

Value state_dict(Arguments& a) {
  const Value pairs = Value::list(named_parameters(a));
  const Value destination =
      a.get("destination", a.python.call(a.python.import_path("collections.OrderedDict")));
  update(a.python, destination.expect<Dict>("a dictionary"), pairs);
  return destination;
}

Value load_state_dict(Arguments& a) {
  Dict& left =
      *copy_of(a.python, a.required("state_dict").expect<Dict>("a dictionary of parameters"));
  Values missing;
  for (const auto& [name, parameter] : parameters_of(Host::of(a), a.self())) {
    if (const auto given = left.remove(a.python, name)) {
      a.python.set_attribute(parameter, "data", a.python.attribute(*given, "data"));
    } else {
      missing.emplace_back(name);
    }
  }
  const Values unexpected = all_items(a.python, &left);
  if (a.get("strict", true).to_bool() && missing.size() + unexpected.size() > 0)
    python::raise("KeyError", "the dictionary lacks ", counted(missing.size(), "parameter"),
                  ", and has ", unexpected.size(), " too many");
  return Value::tuple({Value::list(missing), Value::list(unexpected)});
}

Value convert(Arguments& a) {
  Host& host = Host::of(a);
  const Value dtype = a.get("dtype", {});
  for_each_child(host, a.self(), [&](const Value& /*key*/, const Value& child) {
    if (parameter_in(child) || is_a(host, child, "Module") || is_a(host, child, "Effect"))
      host.call_method(child, "to", {dtype});
  });
  const auto own_dtype = host.find_attribute(a.self(), "dtype");
  if (!dtype.is_none() && own_dtype && own_dtype->is_string()) keep(a, "dtype", dtype);
  return {};
}

Value call_forward(Arguments& a) {
  Arguments rest = a.remaining();
  return call_method(a.self(), "forward", rest);
}

// Empty for what a mutator passes by.
std::string hook_for(Host& host, const Value& node) {
  constexpr std::pair<std::string_view, std::string_view> hooks[] = {
      {"ModuleList", "modulelist"},
      {"ModuleDict", "moduledict"},
      {"ParameterList", "parameterlist"},
      {"ParameterDict", "parameterdict"},
      {"Effect", "effect"},
      {"Module", "module"}};
  for (const auto& [type, hook] : hooks) {
    if (is_a(host, node, type)) return cat("visit_", hook);
  }
  return parameter_in(node) ? "visit_param" : "";
}

Value visit(Arguments& a) {
  Host& host = Host::of(a);
  const std::string_view name = a.required("name").to_text();
  const Value node = a.required("node");
  if (!is_a(host, node, "Module")) return node;
  const std::optional<Value> items = items_of(host, node);
  for_each_child(host, node, [&](const Value& key, const Value& child) {
    const std::string hook = hook_for(host, child);
    if (hook.empty()) return;
    const Value made = host.call_method(
        a.self(), hook, {cat(name, name.empty() && !items ? "" : ".", word_for(key)), child});
    if (items) return set_item(host, *items, key, made);
    host.set_attribute(node, key.to_text(), made);
  });
  return node;
}

Value go_on(Arguments& a) {
  return a.python.call_method(a.self(), "visit", {a.required("name"), a.required("node")});
}

constexpr int changes = Member::Mutates | Member::HoldsArguments;
constexpr Member of_module[] = {
    {"__init__", [](Arguments& /*a*/) { return Value(); }},
    {"__call__", call_forward, Member::KeepsUnknown},
    {"named_parameters",
     [](Arguments& a) { return iterator_over(a.python, Value::list(named_parameters(a))); },
     Member::HoldsItems},
    {"parameters", parameters, Member::HoldsItems},
    {"state_dict", state_dict, Member::HoldsItems},
    {"load_state_dict", load_state_dict, Member::Mutates | Member::HoldsItems},
    {"to", convert, Member::Mutates},
};
constexpr Member of_mutator[] = {
    {"__init__", [](Arguments& /*a*/) { return Value(); }},
    {"visit", visit, changes},
    {"visit_module", go_on, changes},
    {"visit_param", go_on, changes},
    {"visit_effect", go_on, changes},
    {"visit_modulelist", go_on, changes},
    {"visit_moduledict", go_on, changes},
    {"visit_parameterlist", go_on, changes},
    {"visit_parameterdict", go_on, changes},
};

constexpr python::Namespace namespaces[] = {
    python::type("tvm.relax.frontend.nn.Module", of_module),
    python::type("tvm.relax.frontend.nn.Mutator", of_mutator),
};

}  // namespace

python::Namespaces modules() { return namespaces; }

std::vector<Part> parameters_of(Host& host, const Value& module, std::string_view prefix) {
  std::vector<Part> parts;
  gather(
      host, module, std::string(prefix),
      [](const Value& value) { return parameter_in(value) != nullptr; }, parts);
  return parts;
}

std::vector<Part> effects_of(Host& host, const Value& module) {
  std::vector<Part> parts;
  gather(host, module, "", [&](const Value& value) { return is_a(host, value, "Effect"); }, parts);
  return parts;
}

}  // namespace relax::library::nn

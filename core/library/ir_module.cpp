// tvm.IRModule: making one, and reading and changing its functions and attributes.

#include "core/library/bindings.h"
#include "core/library/nodes/parts.h"
#include "core/python/iteration.h"

namespace relax::library {
namespace {

using script::node_in;

const Module& contents(Arguments& a) {
  return Host::of(a).modules.take_from(a.self<ModuleObject>());
}

Module& edited(Arguments& a, std::string_view editor) {
  return a.self<ModuleObject>().edit(editor, a.python.place);
}

Value variable_of(const Global& global) { return global_var(global.name, global.function->sinfo); }

// By name, as TVM lists them.
Values each_function(Arguments& a, Value (*item)(const Global&)) {
  const Module& module = contents(a);
  a.python.spend(module.functions().size());
  return map_each(module.names(),
                  [&](std::string_view name) { return item({name, module.find(name)}); });
}

Values items(Arguments& a) {
  return each_function(
      a, [](const Global& global) { return Value::tuple({variable_of(global), global.function}); });
}

Global function_named(Arguments& a, const Value& key) {
  const Module& module = contents(a);
  const Name name = name_in(key);
  if (!module.find(name))
    fail("the module has no function ", name, did_you_mean(name, module.names()));
  return {name, module.find(name)};
}

void add_functions(Module& module, const Value& functions) {
  if (functions.is_none()) return;
  const auto [names, values] = script::table_in(functions, "a dictionary of functions by name");
  for (size_t i = 0; i < names.size(); ++i) module.set(names[i], function_in(values[i]));
}

Value make_module(Arguments& a) {
  Module module;
  add_functions(module, a.get("functions", {}));
  module.attrs = a.get("attrs", {}).to<Attrs>();
  module.global_infos = a.get("global_infos", {}).to<Attrs>();
  return Host::of(a).modules.add(std::move(module), "IRModule", a.python.place);
}

Value from_expr(Arguments& a) {
  const Expr function = function_in(a.required("expr"));
  const Attr* symbol = attrs_of(function).find("global_symbol");
  Module module;
  add_functions(module, a.get("functions", {}));
  module.set(symbol ? symbol->to_string() : "main", function);
  return Host::of(a).modules.add(std::move(module), "IRModule", a.python.place);
}

Value copy(Arguments& a) {
  return Host::of(a).modules.add(Host::of(a).modules.stage_of(a.self<ModuleObject>()));
}

// A copy, whose attributes `change` gives.
Value with_module_attrs(Arguments& a, FunctionRef<Attrs(Attrs)> change) {
  const Value made = copy(a);
  Module& module = made.as<ModuleObject>()->edit(a.callee, a.python.place);
  module.attrs = change(module.attrs);
  return made;
}

// `with_attr(key, value)`, or `with_attr(dictionary)`.
Attrs with_given(Attrs attrs, Arguments& a) {
  const Value key = a.required("attr_key_or_dict");
  if (key.is_string()) return attrs.with(key.to_string(), a.required("attr_value").to<Attr>());
  for (const NamedAttr& entry : key.to<Attrs>()) attrs = attrs.with(entry.name, entry.value);
  return attrs;
}

Value set_function(Arguments& a, std::string_view editor) {
  const Name name = name_in(a.required("var"));
  const Expr function = function_in(a.required("func"));
  edited(a, editor).set(name, function);
  return {};
}

Value update(Arguments& a) {
  const Value other = a.required("other");
  auto* module = other.as<ModuleObject>();
  if (!module) add_functions(edited(a, "update"), other);
  for (const Global& global : module ? module->module().functions() : std::vector<Global>())
    edited(a, "update").set(global.name, global.function);
  return {};
}

Value get_global_var(Arguments& a) {
  const Value name = a.required("name");
  // Relay's passes take their functions by name.
  return a.self<ModuleObject>().is_relay() ? name : variable_of(function_named(a, name));
}

constexpr int edits = Member::Mutates | Member::BuildsIr;

constexpr Member of_module[] = {
    {"__new__", make_module, Member::BuildsIr},
    {"from_expr", from_expr, Member::Static | Member::BuildsIr},
    {"__getitem__",
     [](Arguments& a) -> Value { return function_named(a, a.required("var")).function; }},
    {"__setitem__", [](Arguments& a) { return set_function(a, "update_func"); }, edits},
    {"update_func", [](Arguments& a) { return set_function(a, "update_func"); }, edits},
    {"__delitem__",
     [](Arguments& a) {
       const Name name = function_named(a, a.required("var")).name;
       edited(a, "del").remove_if([&](const Global& global) { return global.name == name; });
       return Value();
     },
     edits},
    {"update", update, edits},
    {"__contains__",
     [](Arguments& a) -> Value { return contents(a).find(name_in(a.required("var"))) != nullptr; }},
    {"functions_items", [](Arguments& a) { return Value::list(items(a)); }},
    {"functions",
     [](Arguments& a) -> Value {
       auto* functions = make_object<python::Dict>();
       python::update(a.python, *functions, Value::list(items(a)));
       return functions;
     },
     Member::Property},
    {"get_global_var", get_global_var},
    {"get_global_vars", [](Arguments& a) { return Value::list(each_function(a, variable_of)); }},
    {"clone", copy},
    {"__copy__", copy},
    {"attrs", [](Arguments& a) { return script::value_from(contents(a).attrs); }, Member::Property},
    {"get_attr",
     [](Arguments& a) {
       const Attr* value = contents(a).attrs.find(a.required("attr_key").to_text());
       return value ? script::value_from(*value) : Value();
     }},
    {"with_attr",
     [](Arguments& a) {
       return with_module_attrs(a, [&](Attrs attrs) { return with_given(attrs, a); });
     }},
    {"with_attrs",
     [](Arguments& a) {
       return with_module_attrs(a, [&](Attrs attrs) { return with_given(attrs, a); });
     }},
    {"without_attr",
     [](Arguments& a) {
       return with_module_attrs(
           a, [&](Attrs attrs) { return attrs.without(a.required("attr_key").to_text()); });
     }},
};

Value function_with_attrs(Arguments& a) {
  return with_attrs(a.self<Expr>(), with_given(attrs_of(a.self<Expr>()), a));
}

// What the pass does to a module of this function alone.
Value through_pass(Arguments& a, std::string_view name) {
  Host& host = Host::of(a);
  Arguments given(host, a.callee, {a.required("binding_map")});
  if (name == "BindParams") given.positional.insert(given.positional.begin(), "main");
  const Pass pass = to_pass(host, host.call(*pass_member(host, "tvm.transform", name), given));
  Module module;
  module.set("main", a.self<Expr>());
  PassContext context;
  spend_on_walk(host, a.self<Expr>());
  return host.modules.derive(a.self<Expr>(), run_pass(pass, module, context).find("main"), a.callee,
                             host.place);
}

constexpr Member of_relax_function[] = {
    {"bind_params", [](Arguments& a) { return through_pass(a, "BindParams"); }, Member::BuildsIr},
    {"bind_symbolic_vars", [](Arguments& a) { return through_pass(a, "BindSymbolicVars"); },
     Member::BuildsIr},
};

constexpr Member of_function[] = {
    {"with_attr", function_with_attrs, Member::BuildsIr},
    {"with_attrs", function_with_attrs, Member::BuildsIr},
    {"without_attr",
     [](Arguments& a) -> Value {
       return with_attrs(a.self<Expr>(),
                         attrs_of(a.self<Expr>()).without(a.required("attr_key").to_text()));
     }},
    {"attrs",
     [](Arguments& a) {
       return script::value_from(attrs_of(a.self<Expr>()).without(plain_tirx_attr));
     },
     Member::Property},
};

// A module has one variable for each name.
constexpr Member of_global[] = {
    {"__new__",
     [](Arguments& a) -> Value {
       return global_var(a.required("name_hint").to_string(), object_sinfo());
     }},
    {"name_hint", [](Arguments& a) -> Value { return name_in(a.self()); }, Member::Property},
    {"__hash__", [](Arguments& a) -> Value { return name_in(a.self()); }},
    {"__operator__",
     [](Arguments& a) -> Value {
       const Values given = a.rest();
       const bool compares = given.size() == 3 && given[0].to_text() == "==" &&
                             node_in<GlobalVar>(given[1]) && node_in<GlobalVar>(given[2]);
       return compares ? Value(name_in(given[1]) == name_in(given[2])) : a.python.not_implemented;
     }},
};

constexpr Member of_script[] = {
    {"from_source",
     [](Arguments& a) {
       const Value program = a.required("program");
       a.ignore_rest();
       return Host::of(a).run_source(program);
     },
     Member::BuildsIr},
};

constexpr python::Namespace namespaces[] = {
    python::type("tvm.IRModule", of_module),
    python::type("tvm.relax.BaseFunc", of_function),
    python::type("tvm.relax.Function", of_relax_function),
    python::type("tvm.relax.GlobalVar", of_global),
    python::module("tvm.script", of_script),
    python::alias("tvm.ir.module", "tvm.ir"),
    python::alias("tvm.ir.IRModule", "tvm.IRModule"),
    python::alias("tvm.ir.GlobalVar", "tvm.relax.GlobalVar"),
    python::alias("tvm.ir.BaseFunc", "tvm.relax.BaseFunc"),
};

}  // namespace

Name name_in(const Value& key) {
  const auto* global = node_in<GlobalVar>(key);
  return global ? global->name : key.to_string();
}

Expr function_in(const Value& value) {
  if (!node_in<Function>(value) && !node_in<PrimFunc>(value) && !node_in<ExternFunc>(value))
    value.fail_expecting("a Relax function or a PrimFunc");
  return value.to<Expr>();
}

python::Namespaces ir_module() { return namespaces; }

}  // namespace relax::library

// relax.analysis, and structural equality.

#include "core/analysis/aliasing/module_memory.h"
#include "core/analysis/uses.h"
#include "core/analysis/well_formed.h"
#include "core/builder/substitution.h"
#include "core/ir/structural_key.h"
#include "core/ir/walk.h"
#include "core/library/bindings.h"
#include "core/library/nodes/parts.h"

namespace relax::library {
namespace {

Expr subject(Arguments& a, std::string_view name) {
  const Expr expr = a.required(name).to<Expr>();
  spend_on_walk(Host::of(a), expr);
  return expr;
}

// Each once, in the order of the program.
struct Variables {
  explicit Variables(Expr expr) {
    const auto define = [&](const Var* var) {
      if (defined.insert(var)) bound.push_back(var);
    };
    for_each_expr(expr, [&](Expr part) {
      if (const auto* function = part->as<Function>())
        std::ranges::for_each(function->params, define);
    });
    for_each_binding(expr, [&](const Binding& binding) { define(binding.var); });
    HashSet<const Var*> seen;
    for_each_use(expr, [&](const Var* var) {
      if (!defined.contains(var) && seen.insert(var)) free.push_back(var);
    });
  }

  HashSet<const Var*> defined;
  std::vector<const Var*> bound;
  std::vector<const Var*> free;
};

Value all_vars(Arguments& a) {
  Variables variables(subject(a, "expr"));
  variables.bound.insert(variables.bound.end(), variables.free.begin(), variables.free.end());
  return list_of(Host::of(a), variables.bound);
}

Value all_global_vars(Arguments& a) {
  std::vector<Expr> globals;
  HashSet<std::string_view> seen;
  for_each_expr(subject(a, "expr"), [&](Expr part) {
    if (part->as<GlobalVar>() && seen.insert(part->as<GlobalVar>()->name)) globals.push_back(part);
  });
  return list_of(Host::of(a), globals);
}

Value values_by_variable(Arguments& a) {
  auto* values = make_object<python::Dict>();
  for_each_binding(subject(a, "func"), [&](const Binding& binding) {
    if (!binding.cast) values->set(a.python, binding.var, binding.value);
  });
  return values;
}

Value users_by_variable(Arguments& a) {
  auto* users = make_object<python::Dict>();
  const auto users_of = [&](const Var* var) -> Values& {
    if (!users->find(a.python, var)) users->set(a.python, var, Value::list({}));
    return users->find(a.python, var)->as<python::ListObject>()->items;
  };
  for (const Binding& binding : a.required("dfb").expect<BindingBlock>("a block").bindings) {
    users_of(binding.var);
    for_each_use(binding.value, [&](const Var* used) {
      Values& known = users_of(used);
      if (known.empty() || !known.back().is(binding.var)) known.emplace_back(binding.var);
    });
  }
  return users;
}

Value remove_all_unused(Arguments& a) {
  Host& host = Host::of(a);
  const Function* function = relax_function_in(subject(a, "func"));
  const Function* result = nullptr;
  host.unmetered([&] {
    ModuleMemory memory(host.modules.around(function));
    result = remove_unused_bindings(function, {memory});
  });
  return host.modules.derive(function, result, "remove_all_unused", host.place);
}

Module as_module(Host& host, const Value& value) {
  if (Host::module_in(value)) return host.contents_of(value);
  Module module;
  module.set("main", function_in(value));
  return module;
}

Value well_formed(Arguments& a) {
  const Module module = as_module(Host::of(a), a.required("obj"));
  a.ignore_rest();
  for (const Global& global : module.functions()) spend_on_walk(Host::of(a), global.function);
  return !find_ill_formed(module);
}

std::string key_of(Host& host, const Value& value) {
  std::string key;
  if (Host::module_in(value)) {
    const Module& module = host.contents_of(value);
    for (const std::string_view name : module.names())
      key += cat(name, ":", structural_key(module.find(name)), ";");
  } else if (const auto* op = value.as<const Op*>()) {
    key = (*op)->name;
  } else if (const auto* sinfo = value.as<StructInfo>()) {
    key = structural_key(call_function(extern_func(""), {}, {*sinfo}));
  } else {
    key = structural_key(value.to<Expr>());
  }
  host.spend(key.size() / python::letters_per_step);
  return key;
}

Value structural_equal(Arguments& a) {
  const std::string left = key_of(Host::of(a), a.required("lhs"));
  const std::string right = key_of(Host::of(a), a.required("rhs"));
  if (a.get("map_free_vars", false).to_bool() && left != right)
    unsupported("map_free_vars=True is not supported");
  return left == right;
}

// The script goes on, since a test that fails is worth looking into.
Value assert_structural_equal(Arguments& a) {
  Host& host = Host::of(a);
  if (structural_equal(a).to_bool()) return {};
  const char* message = "these two are not structurally equal";
  if (host.open_tries > 0 || host.history.running_on()) python::raise("ValueError", message);
  host.note_fault({Severity::Error, host.place, message});
  host.warn({Severity::Warning, host.place, cat(message, ", so Python would stop here")});
  return {};
}

constexpr Member analysis[] = {
    {"remove_all_unused", remove_all_unused, Member::BuildsIr},
    {"well_formed", well_formed},
    {"check_well_formed", well_formed},
    {"bound_vars",
     [](Arguments& a) { return list_of(Host::of(a), Variables(subject(a, "expr")).bound); }},
    {"free_vars",
     [](Arguments& a) { return list_of(Host::of(a), Variables(subject(a, "expr")).free); }},
    {"all_vars", all_vars},
    {"all_global_vars", all_global_vars},
    {"get_var2val", values_by_variable},
    {"udchain", users_by_variable},
    {"contains_impure_call",
     [](Arguments& a) -> Value {
       const Expr expr = subject(a, "expr");
       if (!expr->sinfo) fail("this expression has no struct info until it is normalized");
       return has_effects(expr->as<Function>() ? expr->as<Function>()->body : expr);
     }},
    {"tir_vars_in_struct_info",
     [](Arguments& a) {
       return list_of(Host::of(a), size_vars_in(a.required("sinfo").to<StructInfo>()));
     }},
};
constexpr Member utils[] = {{"copy_with_new_vars", [](Arguments& a) -> Value {
                               return with_fresh_variables(relax_function_in(subject(a, "func")));
                             }}};
constexpr Member ir[] = {{"structural_equal", structural_equal},
                         {"assert_structural_equal", assert_structural_equal}};

constexpr python::Namespace namespaces[] = {
    python::module("tvm.relax.analysis", analysis),
    python::module("tvm.relax.utils", utils),
    python::module("tvm.ir", ir),
    python::module("tvm_ffi", ir),
    python::alias("tvm.relax.analysis.analysis", "tvm.relax.analysis"),
    python::alias("tvm.relax.utils.convert_to_expr", "tvm.relax.convert_to_expr"),
};

}  // namespace

python::Namespaces analyses() { return namespaces; }

}  // namespace relax::library

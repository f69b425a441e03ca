#include "core/passes/offloading/regions.h"

#include "core/analysis/call_graph.h"
#include "core/analysis/rename_globals.h"
#include "core/analysis/scopes.h"
#include "core/builder/substitution.h"
#include "core/ir/function_attrs.h"
#include "core/support/name_supply.h"

namespace relax::passes {

bool is_host_function(Expr function) {
  const Attrs attrs = attrs_of(function);
  return function->as<Function>() && !attrs.has(composite_attr) && !attrs.has(codegen_attr);
}

Name label_of(Expr function, std::string_view key) {
  const auto* relax_function = function ? function->as<Function>() : nullptr;
  const Attr* label = relax_function ? relax_function->attrs.find(key) : nullptr;
  if (!label) return {};
  if (!label->as<Name>())
    fail_at(relax_function->origins.first(), "the attribute ", key, " must be a string");
  return label->to_string();
}

Name backend_of(const Function* composite) {
  const Name name = label_of(composite, composite_attr);
  const size_t dot = name.find('.');
  if (dot == std::string_view::npos) {
    fail_at(composite->origins.first(), "the pattern name ", string_literal(name),
            " must start with a back end's name and a dot, as in ",
            string_literal(cat("blas.", name)));
  }
  return name.substr(0, dot);
}

const Function* as_local_function(const Function* composite, bool shares_sizes) {
  ScalarMap sizes;
  for (const Scalar var : size_vars_defined_in(composite))
    sizes[var] = shares_sizes ? var : make_scalar(*var);
  const Attrs attrs = composite->attrs.without(primitive_attr).without(symbol_attr);
  return with_attrs(with_fresh_variables(composite, sizes), attrs)->as<Function>();
}

Module publish_regions(const Module& module, std::string_view key,
                       FunctionRef<const Function*(const Function*)> convert) {
  NameSupply names;
  for (const Global& global : module.functions()) names.fresh(global.name);
  NewNames new_names;
  std::vector<Global> regions;
  for (const Global& global : module.functions()) {
    if (!is_host_function(global.function)) continue;
    for_each_global(global.function, [&](std::string_view callee) {
      if (label_of(module.find(callee), key).empty() || new_names.contains(callee)) return;
      const Function* region = convert(module.find_as<Function>(callee));
      const Name name = names.fresh(cat(callee, "_", label_of(region, codegen_attr)));
      new_names[callee] = name;
      regions.push_back({name, with_attr(region, symbol_attr, name)});
    });
  }
  Module published = rename_globals(module, new_names);
  std::unordered_set<std::string_view> moved;
  for (const Global& region : regions) moved.insert(region.name);
  published.remove_if([&](const Global& global) { return moved.contains(global.name); });
  for (const Global& region : regions) published.set(region.name, region.function);
  return rename_globals(published, new_names);  // For the regions that name one another.
}

void check_entry_functions(const Module& module, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (!module.find_as<Function>(name)) {
      fail("entry_functions names ", name, ", which is no Relax function of the module",
           did_you_mean(name, module.names()));
    }
  }
}

}  // namespace relax::passes

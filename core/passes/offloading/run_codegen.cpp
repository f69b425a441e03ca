// Hands each region to its back end, and calls what that makes by name.
//
//   y = region_npu(x, w)     =>     y = R.call_dps_packed("region_npu", (x, w), out_sinfo=...)
//
// The region leaves the module: from here on it is the back end's, and the runtime finds its code
// under that symbol. The call is in destination-passing style, so Relax still plans the memory.
#include <map>
#include <unordered_set>

#include "core/analysis/call_graph.h"
#include "core/builder/rewriter.h"
#include "core/ir/tensor_attr.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/offloading/json_graph.h"
#include "core/passes/offloading/regions.h"

namespace relax::passes {
namespace {

void run_backends(const Module& module, Attrs target_options, PassContext& context) {
  std::map<std::string_view, Module> by_backend;
  for (const std::string_view name : module.names()) {
    const Name backend = label_of(module.find(name), codegen_attr);
    if (!backend.empty()) by_backend[backend].set(name, module.find(name));
  }
  if (by_backend.empty()) {
    context.remark(
        {},
        "RunCodegen had nothing to compile: no function has a Codegen attribute. Run "
        "MergeCompositeFunctions first, or give FuseOpsByPattern annotate_codegen=True.");
  }
  for (const auto& [name, regions] : by_backend) {
    if (const auto* backend = context.options.find<Backend>(cat("relax.ext.", name))) {
      const Attr* options = target_options.find(name);
      context.printed += backend->call(regions, options ? *options->as<Attrs>() : Attrs());
      continue;
    }
    for (const Global& region : regions.functions()) context.printed += json_graph(region);
    context.remark({}, cat("no vendor library is compiled: no back end named ", name,
                           " is registered, so the built-in one wrote ",
                           counted(regions.functions().size(), "region"), " as JSON"));
  }
}

// The constants of `regions`, under the names by which the runtime hands them to compiled code.
// One that is used several times keeps its last name.
Attrs named_constants(const std::vector<Expr>& regions) {
  std::vector<NamedAttr> entries;
  std::unordered_map<const Constant*, size_t> places;
  for (const Expr region : regions) {
    const std::string prefix =
        cat(label_of(region, "global_symbol"), "_", label_of(region, codegen_attr), "_const_");
    size_t count = 0;
    for_each_expr(region, [&](Expr part) {
      const auto* value = part->as<Constant>();
      if (!value) return;
      const auto [place, is_new] = places.try_emplace(value, entries.size());
      if (is_new) entries.push_back({{}, tensor_attr(value->data)});
      entries[place->second].name = cat(prefix, count++);
    });
  }
  return entries;
}

}  // namespace

Module run_codegen(const Module& module, PassContext& context, Attrs target_options,
                   const std::vector<std::string>& entry_functions) {
  check_entry_functions(module, entry_functions);
  for (const NamedAttr& entry : target_options) {
    if (!entry.value.as<Attrs>())
      fail("the target_options of ", entry.name, " must be a dictionary");
  }
  run_backends(module, target_options, context);

  std::vector<Expr> called;  // In the order of their first calls.
  std::unordered_set<Expr> seen;
  const auto call_by_symbol = [&](Expr value, Builder& builder) -> Expr {
    const auto* call = value->as<Call>();
    const auto* callee = call && call->callee ? call->callee->as<GlobalVar>() : nullptr;
    const Expr region = callee ? module.find(callee->name) : nullptr;
    if (label_of(region, codegen_attr).empty()) return value;
    if (!is_public(region)) {
      fail(callee->name,
           " is private, so it has no symbol to be called by. Run AttachGlobalSymbol "
           "first");
    }
    if (seen.insert(region).second) called.push_back(region);
    return builder.normalize(
        call_op(ops::call_dps_packed,
                {extern_func(label_of(region, "global_symbol")), tuple_expr(call->args)}, {},
                {call->sinfo}));
  };
  const auto is_entry = [&](const Global& global) {
    return !attrs_of(global.function).has(codegen_attr) &&
           (is_public(global.function) || contains(entry_functions, global.name));
  };
  Module result = rewrite_values(module, call_by_symbol, {.selects = is_entry});
  if (const Attrs constants = named_constants(called); !constants.empty())
    result.attrs = result.attrs.with("const_name_to_constant", constants);

  // A region that is called is now an ordinary private function, which goes unless it still is.
  for (const Global& caller : module.functions()) {
    if (!is_host_function(caller.function)) continue;
    for_each_global(caller.function, [&](std::string_view name) {
      const Expr region = module.find(name);
      if (label_of(region, codegen_attr).empty()) return;
      const Attrs attrs = attrs_of(region).without(codegen_attr).without("global_symbol");
      result.set(name, with_attrs(region, attrs));
      if (is_entry(caller)) return;
      context.remark(caller.function->as<Function>()->origins,
                     cat(caller.name, " is private, so it goes on calling the Relax of ", name,
                         ". Name it in entry_functions."));
    });
  }
  return dead_code_elimination(result, entry_functions);
}

}  // namespace relax::passes

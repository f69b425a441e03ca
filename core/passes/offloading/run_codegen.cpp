// Hands each region to its back end, and calls what that makes by name.
//
//   y = region_npu(x, w)     =>     y = R.call_dps_packed("region_npu", (x, w), out_sinfo=...)
//
// The region leaves the module: from here on it is the back end's, and the runtime finds its code
// under that symbol. The call is in destination-passing style, so Relax still plans the memory.
#include <map>

#include "core/analysis/call_graph.h"
#include "core/builder/rewriter.h"
#include "core/ir/function_attrs.h"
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

// The regions that the entry functions call, directly or through private functions.
std::vector<Global> called_regions(const Module& module, FunctionRef<bool(const Global&)> is_entry,
                                   PassContext& context) {
  std::vector<Global> callers = module.functions();
  std::erase_if(callers, [&](const Global& global) { return !is_entry(global); });
  std::unordered_set<std::string_view> seen;
  for (const Global& entry : callers) seen.insert(entry.name);
  std::vector<Global> regions;
  for (size_t i = 0; i < callers.size(); ++i) {
    const Global caller = callers[i];
    if (!is_host_function(caller.function)) continue;
    for_each_global(caller.function, [&](std::string_view name) {
      const Expr callee = module.find(name);
      const bool is_region = !label_of(callee, codegen_attr).empty();
      if (callee && seen.insert(name).second)
        (is_region ? regions : callers).push_back({name, callee});
      if (!is_region || is_entry(caller)) return;
      context.remark(caller.function->as<Function>()->origins,
                     cat(caller.name, " is private, so it goes on calling the Relax of ", name,
                         ". Name it in entry_functions."));
    });
  }
  return regions;
}

// The values that the runtime must hand to the back ends. As in TVM, a constant that is used
// several times is named after its last use.
Attrs constants_of(const std::vector<Global>& regions) {
  std::vector<NamedAttr> constants;
  std::unordered_map<Expr, size_t> positions;
  for (const Global& region : regions) {
    const std::string stem = cat(label_of(region.function, symbol_attr), "_",
                                 label_of(region.function, codegen_attr), "_const_");
    size_t count = 0;
    for_each_expr(region.function, [&](Expr expr) {
      if (!expr->as<Constant>()) return;
      const auto [position, is_new] = positions.try_emplace(expr, constants.size());
      if (is_new) constants.push_back({{}, tensor_attr(expr->as<Constant>()->data)});
      constants[position->second].name = cat(stem, count++);
    });
  }
  return constants;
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

  const auto call_by_symbol = [&](Expr value, Builder& builder) -> Expr {
    const auto* call = value->as<Call>();
    const GlobalVar* callee = global_callee(value);
    const Expr region = callee ? module.find(callee->name) : nullptr;
    if (label_of(region, codegen_attr).empty()) return value;
    if (!is_public(region)) {
      fail(callee->name,
           " is private, so it has no symbol to be called by. Run AttachGlobalSymbol "
           "first");
    }
    return builder.normalize(call_op(
        ops::call_dps_packed, {extern_func(label_of(region, symbol_attr)), tuple_expr(call->args)},
        {}, {call->sinfo}));
  };
  const auto is_entry = [&](const Global& global) {
    return !attrs_of(global.function).has(codegen_attr) &&
           (is_public(global.function) || contains(entry_functions, global.name));
  };
  Module result = rewrite_values(module, call_by_symbol, {.selects = is_entry});

  // A region that is called is now an ordinary private function, which goes unless it still is.
  const std::vector<Global> regions = called_regions(module, is_entry, context);
  for (const auto& [name, region] : regions)
    result.set(name, without_attr(without_attr(region, codegen_attr), symbol_attr));
  if (const Attrs constants = constants_of(regions); !constants.empty())
    result.attrs = result.attrs.with("const_name_to_constant", constants);
  return dead_code_elimination(result, entry_functions, FaultNotes(context));
}

}  // namespace relax::passes

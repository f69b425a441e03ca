// Runs a pass on some functions and leaves the others alone.
//
//   ApplyPassToFunction(LegalizeOps(), "decode")
//
//   def decode(x): return R.exp(x)            def decode(x): return R.call_tir(cls.exp, ...)
//   def encode(x): return R.exp(x)     =>     def encode(x): return R.exp(x)
//
// The pass sees a module in which every other function is an opaque stand-in, and the chosen ones
// are public, so that it does not delete one for having no caller.

#include <unordered_set>

#include "core/analysis/aliasing/outside_calls.h"
#include "core/analysis/scopes.h"
#include "core/ir/function_attrs.h"
#include "core/ir/module_walk.h"
#include "core/passes/cleaning/signatures.h"
#include "core/passes/parameters/weights.h"
#include "core/passes/pipeline/pipeline.h"
#include "core/support/regex.h"

namespace relax::passes {
namespace {

std::unordered_set<std::string_view> functions_matching(const Module& module,
                                                        const std::string& pattern) {
  std::unordered_set<std::string_view> names;
  try {
    const Regex regex(pattern);
    for (const auto& [name, function] : module.functions()) {
      if (!function->as<ExternFunc>() && regex.matches_start_of(name)) names.insert(name);
    }
  } catch (const Diagnostic& error) {
    fail("func_name_regex ", error.message);
  }
  return names;
}

}  // namespace

namespace {

// `before`, brought up to date but for the functions that now take something else.
Module callers_view(const Module& before, const Module& after) {
  const auto signature = [](const Function* function) {
    return signature_key(function->params, tuple_sinfo({}), function->is_pure());
  };
  Module view = before;
  for (const auto& [name, old] : relax_functions(before)) {
    const auto* now = after.find_as<Function>(name);
    if (!now || now == old) continue;
    const std::string transform = cat(name, "_", transform_suffix);
    const bool is_lifted = after.find(transform) != before.find(transform);
    if (!is_lifted && signature(now) == signature(old)) view.set(name, now);
  }
  return view;
}

}  // namespace

Module apply_pass_to_function(const Module& module, PassContext& context, const Pass& pass,
                              const std::string& func_name_regex,
                              bool error_if_no_function_matches) {
  const auto chosen = functions_matching(module, func_name_regex);
  if (chosen.empty()) {
    const std::string message =
        cat("no function's name starts with a match of ", string_literal(func_name_regex),
            "; the module has ", join(module.names()));
    if (error_if_no_function_matches) fail(message);
    context.remark({}, message);
  }

  Module view = module;
  for (const auto& [name, function] : module.functions()) {
    if (!chosen.contains(name)) {
      view.set(name, make(ExternFunc{function->sinfo, name, memory::definition_of(module, name)}));
    } else if (!is_public(function)) {
      view.set(name, with_attr(function, symbol_attr, name));
    }
  }

  Module result = module;
  const Module transformed = run_pass(pass, view, context);
  result.attrs = transformed.attrs;
  for (const auto& [name, function] : transformed.functions()) {
    const Expr original = module.find(name);
    if (original && (!chosen.contains(name) || function == view.find(name))) continue;
    const bool was_private = original && !is_public(original);
    result.set(name, was_private ? without_attr(function, symbol_attr) : function);
  }
  return with_copies_for_callers(callers_view(module, result), result, context);
}

}  // namespace relax::passes

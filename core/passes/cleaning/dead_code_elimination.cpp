// Removes values that nothing uses, and private functions that nothing calls.
//
//   a = R.exp(x)
//   b = R.add(x, x)      =>      b = R.add(x, x)
//   return b                     return b
//
// An impure call stays even if its result is unused: its effect is the point of it.

#include "core/analysis/scopes.h"
#include "core/analysis/uses.h"
#include "core/ir/walk.h"
#include "core/passes/cleaning/cleaning.h"

namespace relax::passes {
namespace {

// Says why each value that nothing uses is still there.
void explain_survivors(Expr function, PassContext& context) {
  const std::unordered_set<const Var*> used = used_vars(function);
  for_each_binding(function, [&](const Binding& binding) {
    if (used.contains(binding.var) || binding.var->sinfo->is_void() ||
        binding.var->name.starts_with('_'))
      return;
    const char* reason = has_effects(binding.value) ? "computing it is impure"
                                                    : "it overwrites a tensor that is needed";
    if (binding.cast) reason = "R.match_cast checks a shape at run time";
    context.remark(binding.origins, cat(binding.var->name, " is unused but stays: ", reason));
  });
}

}  // namespace

Module dead_code_elimination(const Module& module, const std::vector<std::string>& entry_functions,
                             FaultNotes notes) {
  for (const std::string& name : entry_functions) {
    if (!module.find(name))
      fail("the module has no function ", name, " to take as an entry; it has ",
           join(module.names()));
  }
  return remove_unused_functions(remove_unused_bindings(module, notes),
                                 {entry_functions.begin(), entry_functions.end()});
}

Module dead_code_elimination(const Module& module, const std::vector<std::string>& entry_functions,
                             PassContext& context) {
  if (entry_functions.empty() && !module.functions().empty() &&
      std::ranges::none_of(module.functions(), is_public, &Global::function)) {
    context.remark({},
                   "every function is private, so all are dead; make one public, or name it "
                   "in entry_functions");
  }
  Module result = dead_code_elimination(module, entry_functions, FaultNotes(context));
  for (const Global& global : result.functions()) explain_survivors(global.function, context);
  return result;
}

}  // namespace relax::passes

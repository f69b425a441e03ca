#include "core/analysis/aliasing/module_memory.h"

#include "core/analysis/aliasing/aliasing.h"
#include "core/analysis/call_graph.h"
#include "core/ir/module_walk.h"
#include "core/ir/walk.h"

namespace relax {

using namespace memory;

bool ModuleMemory::has_writes() {
  if (!has_writes_) {
    has_writes_ = std::ranges::any_of(module_.functions(), [&](const Global& global) {
      return has_writes_in(definition_of(module_, global.name));
    });
  }
  return *has_writes_;
}

bool ModuleMemory::has_writes_in(Expr function) {
  bool found = false;
  for_each_binding(function, [&](const Binding& binding) {
    const auto* call = found ? nullptr : binding.value->as<Call>();
    if (const auto outside = call ? as_outside_call(call, module_) : std::nullopt)
      found = !operand_access.written(*outside).empty();
  });
  return found;
}

bool ModuleMemory::may_pass_writing_functions() {
  if (!passes_functions_) {
    const Module whole = whole_module();
    passes_functions_ = !functions_used_as_values(whole).empty();
    for_each_binding(whole, [&](const Binding& binding) {
      if (binding.value->as<Function>()) passes_functions_ = true;
    });
  }
  return *passes_functions_ && has_writes();
}

Module ModuleMemory::whole_module() const {
  Module whole;
  for (const Global& global : module_.functions()) {
    const Expr function = definition_of(module_, global.name);
    if (function->as<Function>()) whole.set(global.name, function);
  }
  return whole;
}

const Summary* ModuleMemory::summary_of(std::string_view name) {
  if (!summaries_) {
    summaries_.emplace();
    const Module whole = whole_module();
    for (const std::string_view callee : callees_first(whole)) {
      Summary summary = *trace(whole.find_as<Function>(callee), *this).summary;
      summary.name = callee;
      (*summaries_)[callee] = make(summary);
    }
  }
  return value_or(*summaries_, name);
}

Callers ModuleMemory::callers_of(std::string_view name) {
  if (!callers_) find_callers();
  return value_or(*callers_, name);
}

void ModuleMemory::find_callers() {
  callers_.emplace();
  if (!has_writes()) return;
  const Module whole = whole_module();
  if (whole.functions().size() == 1 && recursive_functions(whole).empty()) return;
  for (const auto& unseen : {recursive_functions(whole), functions_used_as_values(whole)}) {
    for (const std::string_view name : unseen) (*callers_)[name] = {true, true, true, true, true};
  }
  for (auto names = callees_first(whole); !names.empty(); names.pop_back()) {
    Aliasing caller({*this, names.back()}, whole.find_as<Function>(names.back()));
    caller.for_each_call([&](std::string_view callee, Callers here) {
      Callers& all = (*callers_)[callee];
      all = {all.pass_aliases || here.pass_aliases,
             all.overwrite_arguments || here.overwrite_arguments,
             all.overwrite_result || here.overwrite_result, all.are_guessed || here.are_guessed,
             true};
    });
  }
}

Module map_in_surroundings(
    const Module& module, FaultNotes notes,
    FunctionRef<const Function*(const Function*, const Surroundings&)> change) {
  ModuleMemory memory(module, notes);
  Module result = module;
  for (const auto& [name, function] : relax_functions(module))
    result.set(name, change(function, {memory, name}));
  return result;
}

}  // namespace relax

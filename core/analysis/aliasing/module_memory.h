// What the functions of a module do to one another's memory. Each answer is worked out when it is
// first asked for, and a module that overwrites nothing costs one look at each binding.
#pragma once

#include "core/analysis/aliasing/outside_calls.h"
#include "core/analysis/aliasing/trace.h"
#include "core/analysis/fault_notes.h"

namespace relax {

// `module` must outlive it. Its functions may be rewritten meanwhile, if their signatures stay.
class ModuleMemory {
 public:
  explicit ModuleMemory(const Module& module, FaultNotes notes = {})
      : notes(notes), module_(module) {}

  const Module& module() const { return module_; }

  // Whether any binding overwrites a tensor that it is given.
  bool has_writes();
  bool has_writes_in(Expr function);
  // Whether a function that is only known as a value may be one that does.
  bool may_pass_writing_functions();

  // Null unless `name` is a Relax function, and for a call that closes a recursion.
  const memory::Summary* summary_of(std::string_view name);

  memory::Callers callers_of(std::string_view name);

  const FaultNotes notes;
  memory::OperandAccess operand_access;

  // Either is safe alone, but a function and its caller must not do one each: a result that became
  // its argument would be overwritten as if it were new memory.
  bool has_merged_for_a_write = false;
  bool has_merged_for_a_caller = false;

 private:
  // With the functions that ApplyPassToFunction hides.
  Module whole_module() const;
  void find_callers();

  const Module& module_;
  std::optional<bool> has_writes_;
  std::optional<bool> passes_functions_;
  std::optional<HashMap<std::string_view, const memory::Summary*>> summaries_;
  std::optional<HashMap<std::string_view, memory::Callers>> callers_;
};

// Where a function, or a rewritten form of it, stands.
struct Surroundings {
  ModuleMemory& module;
  Name function{};                           // Empty for one that nothing in the module calls.
  std::optional<memory::Callers> callers{};  // In place of those of `function`.
};

// As `map_functions`, for a change that has to ask about memory.
Module map_in_surroundings(
    const Module& module, FaultNotes notes,
    FunctionRef<const Function*(const Function*, const Surroundings&)> change);

}  // namespace relax

#pragma once

#include <functional>
#include <unordered_map>

#include "core/builder/builder.h"

namespace relax {

// How a pass goes through a module. The first two decide the names of what it adds.
struct Sweep {
  bool restarts_names = false;   // Fresh variables count from `lv` again in each function.
  bool is_alphabetical = false;  // Else in the order of definition.
  std::function<bool(const Global&)> selects{};  // By default, every function.
};

// Rebuilds functions from what its hooks return, and does the chores of a pass: it keeps scopes,
// points uses at replaced variables, infers again what changed, hands origins on and locates
// errors. An untouched expression comes back as it is. A simple pass calls `rewrite_values`; a
// larger one overrides hooks.
class Rewriter : public Builder {
 public:
  explicit Rewriter(Module module = {}) : Builder(std::move(module)) {}
  virtual ~Rewriter() = default;

  // Rewrites the Relax functions that the module had at the start, and finishes it.
  Module rewrite_module(const Sweep& sweep = {});

  // Any expression, to normal form. By default, rebuilds it from its rewritten parts.
  virtual Expr rewrite(Expr expr);
  // A global or local function.
  virtual const Function* rewrite_function(const Function* function);

 protected:
  // Emits a scope's blocks and returns its result.
  virtual Expr rewrite_scope(const Seq* seq);
  // The block has begun. By default, calls `rewrite_located` on each binding.
  virtual void rewrite_block(const BindingBlock& block);
  // By default, `rebind(binding, rewrite(binding.value))`. Emitting nothing drops the binding.
  virtual void rewrite_binding(const Binding& binding);
  // Where a parameter or a binding defines `var`. Uses follow what it returns.
  virtual const Var* rewrite_definition(const Var* var);

  // Set by a pass that changes no types: a declared result then stands whatever the body gives.
  bool keeps_declared_results = false;

  Name name_at_hand;  // Of the function that `rewrite_module` has come to.

  // `rewrite_binding`, with the binding's origins current and its place on any error.
  void rewrite_located(const Binding& binding);
  // Emits `binding` with `value`. If that is a new value, the variable takes its struct info.
  const Var* rebind(const Binding& binding, Expr value);
  // From here on, uses of `var` become `replacement`, a leaf.
  void replace(const Var* var, Expr replacement) { replacements_[var] = replacement; }
  // For the rest of the scope, the symbolic variable `var` becomes `replacement` in shapes and
  // types.
  void replace_size(Scalar var, Scalar replacement) { size_replacements_[var] = replacement; }
  Scalar rewrite_size(Scalar size) const;
  StructInfo rewrite_sinfo(StructInfo sinfo) {
    const bool may_change =
        sinfo->has_shape_vars || (sinfo->has_size_vars && !size_replacements_.empty());
    return may_change ? rewrite_variables_in(sinfo) : sinfo;
  }

 private:
  Expr rewrite_call(const Call* call);
  Expr rewrite_parts(Expr expr);
  StructInfo rewrite_variables_in(StructInfo sinfo);
  static Expr rename_self(Expr function, const Var* from, const Var* to);
  const Seq* rewrite_seq(const Seq* seq, List<const Var*> params = {});

  HashMap<const Var*, Expr> replacements_;
  ScalarMap size_replacements_;
};

// Gives each binding of each function the value that `change` returns. `change` gets the value with
// its operands up to date, and may emit bindings before it.
Module rewrite_values(const Module& module, FunctionRef<Expr(Expr value, Builder&)> change,
                      const Sweep& sweep = {});

}  // namespace relax

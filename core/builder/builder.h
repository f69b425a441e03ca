#pragma once

#include <unordered_map>

#include <list>
#include "core/arith/analyzer.h"
#include "core/builder/corrections.h"
#include "core/ir/module.h"
#include "core/support/name_supply.h"
#include "core/support/scoped_map.h"

namespace relax {

// Builds functions in normal form, and the module around them. Whatever is emitted has its nested
// calls bound to variables, its struct info inferred and the current origins attached.
class Builder {
 public:
  explicit Builder(Module module = {}) : module_(std::move(module)) {}

  // Infers what lacks struct info, binding operands that are not leaves.
  Expr normalize(Expr expr);
  // The same, and binds `expr` itself unless it is a leaf.
  Expr to_leaf(Expr expr);

  // Without a name, the variable is lv, lv1, ... in a dataflow block and gv, gv1, ... outside.
  const Var* emit(Expr value, std::string_view name = {});
  // A variable that outlives its dataflow block.
  const Var* emit_output(Expr value, std::string_view name = {});
  const Var* emit_match_cast(Expr value, StructInfo cast, std::string_view name = {});
  // Takes a binding whose value is in normal form. Without origins, it gets the current ones.
  void emit_binding(Binding binding);

  // `var`, which is in scope, now also stands for what came from `more`.
  void add_origins(const Var* var, Origins more);

  // What is being emitted now also comes from the binding of `var`, whose value it has taken in.
  void inherit_origins(const Var* var);

  // What follows goes into a block of this kind. Neighbours of one kind join, and empty ones
  // vanish.
  void begin_block(bool is_dataflow);
  bool in_dataflow() const;

  // A scope holding what `body` emits, with the value that it returns.
  const Seq* build_seq(FunctionRef<Expr()> body);
  // The same, for a function's body: the symbolic sizes of `params` are defined in it.
  const Seq* build_body(List<const Var*> params, FunctionRef<Expr()> body);
  // The same in two halves, for a script, which may know the parameters only at the end.
  void open_body(List<const Var*> known_params);
  const Seq* close_body(List<const Var*> params, Expr result);
  bool is_in_scope() const { return scope_ != nullptr; }

  // The value that this builder bound to `expr`, or null where that is not a bound variable.
  Expr value_of(Expr expr) const;
  // `expr`, followed through every such binding.
  Expr resolve(Expr expr) const;

  const Module& module() const { return module_; }
  // Under a fresh name made from `hint`. Where a structurally equal function is there already, that
  // one is used, and gains this one's origins.
  const GlobalVar* add_function(Expr function, std::string_view hint);
  // Another use of what `add_function` returned: its blocks or bindings gain the current origins.
  void add_origins_to(const GlobalVar* function);
  void update_function(Name name, Expr function);
  // The module as built.
  Module finish();

  std::string fresh_name(std::string_view hint) { return names_.fresh(hint); }
  // Counts from lv and gv again until the result goes out of scope.
  [[nodiscard]] ScopedValue<NameSupply> restart_names() { return {names_, NameSupply()}; }

  const Analyzer& analyzer() const { return analyzer_; }
  bool is_defined(Scalar size_var) const { return defined_sizes_.contains(size_var); }
  // Whether a shape defines `var`. One that only an R.Prim does may be negative.
  bool is_size(Scalar var) const { return shape_sizes_.contains(var); }

  // Where what is now being emitted comes from.
  Origins origins;
  // What operators' kernels and gradients have said of TVM's, for the pass to report.
  Corrections corrections;

 private:
  struct OpenBlock {
    bool is_dataflow;
    std::vector<Binding> bindings;
  };
  struct OpenScope {
    std::vector<OpenBlock> blocks;
    bool is_dataflow = false;
    // So that an operand that appears twice in an expression is bound once.
    HashMap<Expr, const Var*> bound_operands;
  };
  struct OpenBody {
    OpenScope scope;
    OpenScope* outer_scope;
    ScopedMap<Scalar, bool> outer_sizes;
  };
  struct Bound {
    Expr value;  // Null for a match_cast.
    Expr resolved;
    Origins origins;
  };

  Bound binding_of(Expr expr) const;
  Expr normalize_other(Expr expr);
  const Var* emit_new(Expr value, StructInfo cast, std::string_view name, bool is_dataflow);
  Expr normalize_call(const Call* call);
  OpenScope& open_scope();
  void define_sizes(StructInfo sinfo);
  void define_sizes_of(List<const Var*> params);
  std::vector<Origins>& gathered_origins(Name function);

  Module module_;
  Analyzer analyzer_;
  NameSupply names_;
  OpenScope* scope_ = nullptr;
  std::list<OpenBody> open_bodies_;
  ScopedMap<Scalar, bool> defined_sizes_;
  HashSet<Scalar> shape_sizes_;
  // Most passes never ask what a variable is bound to, so bindings wait until one does.
  mutable std::vector<Binding> unindexed_;
  mutable HashMap<const Var*, Bound> bound_;
  Expr latest_normal_call_ = nullptr;  // A pass normalises a call, and `rebind` does so again.
  HashMap<const Var*, Origins> added_origins_;  // Taken as the variable's scope closes.
  std::optional<std::unordered_map<std::string, Global>> functions_by_key_;
  // For each shared function, the origins of each of its blocks or bindings; `finish` writes them.
  std::unordered_map<std::string_view, std::vector<Origins>> gathered_origins_;
};

// A function whose result is the more exact of `declared`, which may be null, and what its body
// gives in terms of the parameters.
const Function* infer_function(List<const Var*> params, const Seq* body, StructInfo declared,
                               bool is_pure, Attrs attrs = {}, Origins origins = {});

// `function` with new parameters and a new body, or itself where nothing comes out different. The
// `declared` result stands only while the body says the same or less.
const Function* with_body(const Function* function, List<const Var*> params, const Seq* body,
                          StructInfo declared);

}  // namespace relax

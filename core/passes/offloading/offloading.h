// Passes that hand parts of a function to other compilers.
#pragma once

#include <unordered_map>

#include "core/analysis/patterns/pattern.h"
#include "core/passes/pass.h"

namespace relax::passes {

// What a check or an attribute getter is told of a match.
struct PatternContext {
  const Call* matched_expr;
  // By the names of the pattern's annotations; without those on the side of a `|` not taken.
  std::vector<std::pair<Name, Expr>> annotated_expr;
  // Those that would be fused, in order. The last is that of `matched_expr`.
  std::vector<Binding> matched_bindings;
  // For each variable of the function that has users, the variables whose values use it.
  const std::unordered_map<const Var*, std::vector<const Var*>>& var_usages;
};

using PatternCheck = Callback<bool(const PatternContext&)>;
using PatternAttrsGetter = Callback<Attrs(const PatternContext&)>;

struct FusionPattern {
  Name name;  // A back end's name, a dot, and then anything.
  dpl::Pattern pattern;
  std::vector<std::pair<Name, dpl::Pattern>> annotations{};
  const PatternCheck* check = nullptr;               // False turns a match down.
  const PatternAttrsGetter* attrs_getter = nullptr;  // Gives the new function more attributes.
};

// One that is ready for the pass, as a value of Python.
struct FusionPatternObject : Object {
  std::string_view describe() const override { return "a FusionPattern"; }
  std::string_view python_class() const override { return "tvm.transform.FusionPattern"; }

  FusionPattern fusion;
};

struct FusionOptions {
  bool bind_constants = true;
  bool annotate_codegen = false;
  std::vector<std::string> entry_functions{};  // By default, all.
};

// Compiles the functions that are marked with its name, given its entry of `target_options`. What
// it returns is shown as the step's output. It is defined under the name "relax.ext.NAME".
using Backend = Callback<std::string(const Module& functions, Attrs options)>;

Module fuse_ops_by_pattern(const Module& module, PassContext& context,
                           const std::vector<FusionPattern>& patterns,
                           const FusionOptions& options = {});
Module merge_composite_functions(const Module& module, PassContext& context);
Module run_codegen(const Module& module, PassContext& context, Attrs target_options = {},
                   const std::vector<std::string>& entry_functions = {});
Module allocate_workspace(const Module& module, PassContext& context);

}  // namespace relax::passes

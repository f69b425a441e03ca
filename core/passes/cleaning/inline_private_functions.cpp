// Replaces each call of a private Relax function by its body, and removes the function.
//
//   def f(a):
//       b = R.exp(a)
//       return b                =>      b = R.exp(x)
//   y = f(x)                            z = R.add(b, x)
//   z = R.add(y, x)
//
// Other passes then see the whole graph at once. A recursive function stays, as it has no end. The
// body's blocks are kept, so a body that is not one dataflow block cuts its caller's block in two.

#include <unordered_set>

#include "core/analysis/aliasing/module_memory.h"
#include "core/analysis/call_graph.h"
#include "core/analysis/scopes.h"
#include "core/analysis/size_uses.h"
#include "core/analysis/uses.h"
#include "core/builder/restore_outputs.h"
#include "core/builder/substitution.h"
#include "core/builder/subtyping.h"
#include "core/ir/module_walk.h"
#include "core/ir/walk.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/cleaning/signatures.h"
#include "core/passes/form/form.h"
#include "core/passes/pass_rewriter.h"
#include "core/support/limits.h"

namespace relax::passes {
namespace {

bool spells_out(const Function* function, const std::unordered_set<Scalar>& sizes) {
  return std::ranges::any_of(sizes_written_in(function),
                             [&](Scalar size) { return sizes.contains(size); });
}

// Goes through the calls without copying anything, so that too many are refused at once.
void check_copies(const Module& module, const std::unordered_set<std::string_view>& inlined) {
  size_t copies = 0;
  std::vector<Expr> pending;
  const auto note_call = [&](const Binding& binding) {
    const GlobalVar* callee = global_callee(binding.value);
    if (callee && inlined.contains(callee->name)) pending.push_back(module.find(callee->name));
  };
  for (const Global& global : module.functions()) {
    if (inlined.contains(global.name)) continue;
    for_each_binding(global.function, [&](const Binding& outermost) {
      for (note_call(outermost); !pending.empty();) {
        const Expr callee = pending.back();
        pending.pop_back();
        for_each_binding(callee, [&](const Binding& binding) {
          note_call(binding);
          if (++copies <= limits::inlined_bindings) return;
          fail_at(outermost.origins.first(), "inlining copies more than the limit of ",
                  limits::inlined_bindings, " bindings");
        });
      }
    });
  }
}

class Inliner : public PassRewriter {
 public:
  Inliner(const Module& module, const std::unordered_set<std::string_view>& inlined,
          PassContext& context)
      : PassRewriter(module, context), inlined_(inlined) {}

 private:
  // A binding that is still to be emitted. These are kept on a stack of our own, so that a long
  // chain of calls is no deeper than a short one.
  struct Pending {
    Binding binding;
    bool is_dataflow;
    bool is_result = false;  // The value is what an inlined body returns.
  };

  void rewrite_block(const BindingBlock& block) override {
    const ScopedValue deeper(depth_, depth_ + 1);
    if (depth_ > limits::nesting)
      fail("inlining nests branches past the limit of ", limits::nesting, " levels");
    std::vector<Pending> stack;
    push(block, stack);
    while (!stack.empty()) {
      auto [binding, is_dataflow, is_result] = stack.back();
      stack.pop_back();
      if (is_dataflow != in_dataflow()) begin_block(is_dataflow);
      const ScopedValue where(origins, binding.origins.empty() ? origins : binding.origins);
      const GlobalVar* callee = global_callee(binding.value);
      if (is_result) {
        rebind({binding.var, nullptr, binding.cast, binding.origins}, emit(rewrite(binding.value)));
      } else if (callee && inlined_.contains(callee->name)) {
        const Seq* body = located(origins, [&] { return enter(binding.value->as<Call>()); });
        binding.value = body->result;
        stack.push_back({binding, is_dataflow, true});
        for (size_t i = body->blocks.size(); i-- > 0;) push(body->blocks[i], stack);
      } else {
        rewrite_located(binding);
      }
    }
  }

  static void push(const BindingBlock& block, std::vector<Pending>& stack) {
    for (size_t i = block.bindings.size(); i-- > 0;)
      stack.push_back({block.bindings[i], block.is_dataflow});
  }

  // Binds the parameters of a copy of the callee, and returns that copy's body.
  const Seq* enter(const Call* call) {
    const auto* callee = module().find_as<Function>(global_callee(call)->name);
    const Exprs args = rewrite_each(call->args, [&](Expr arg) { return rewrite(arg); });
    // Inference has the error for a call that does not fit.
    if (args.size() != callee->params.size()) normalize(call_function(call->callee, args));
    ScalarMap sizes;
    match_sizes(types_of(callee->params), tuple_expr(args)->sinfo, sizes);
    std::unordered_set<Scalar> unknown;
    for (const Scalar size : definable_size_vars(types_of(callee->params))) {
      if (!sizes.contains(size)) unknown.insert(size);
    }
    const std::vector<Scalar> own = definable_size_vars(types_of(callee->params));
    if (!own.empty() && spells_out(callee, {own.begin(), own.end()}))
      tvm_differs("leaves the symbolic sizes of ", global_callee(call)->name,
                  " undefined where it inlines it");
    const bool needs_casts = !unknown.empty() && spells_out(callee, unknown);
    for (const Scalar size : size_vars_defined_in(callee)) sizes.try_emplace(size, make(*size));

    const Function* copy = with_fresh_variables(callee, sizes);
    begin_block(true);  // So that passing a variable does not make it an output of its block.
    for (size_t i = 0; i < args.size(); ++i) {
      const Var* param = copy->params[i];
      const bool is_cast = needs_casts && !is_subtype(args[i]->sinfo, param->sinfo);
      rebind({param, nullptr, is_cast ? param->sinfo : nullptr, origins}, args[i]);
    }
    return copy->body;
  }

  const std::unordered_set<std::string_view>& inlined_;
  unsigned depth_ = 0;
};

}  // namespace

Module inline_private_functions(const Module& module, PassContext& context) {
  const std::unordered_set<std::string_view> recursive = recursive_functions(module);
  std::unordered_set<std::string_view> inlined;
  for (const Global& global : changeable_functions(module)) {
    if (recursive.contains(global.name)) {
      context.remark(global.function->as<Function>()->origins,
                     cat(global.name, " is not inlined: it is recursive"));
    } else {
      inlined.insert(global.name);
    }
  }
  if (inlined.empty()) return module;
  check_copies(module, inlined);

  const auto is_inlined = [&](const Global& global) { return inlined.contains(global.name); };
  Module result = Inliner(module, inlined, context)
                      .rewrite_module({.restarts_names = true, .selects = std::not_fn(is_inlined)});
  result.remove_if(is_inlined);
  // A callee may have been pure only because it said so.
  return map_in_surroundings(
      admit_effects(result, context), context,
      [&](const Function* function, const Surroundings& around) {
        function = remove_unused_bindings(canonicalize_bindings(function, around), around);
        const Function* mended = restore_outputs(function);
        if (mended != function) {
          context.tvm_differs(
              function->origins,
              "cuts a dataflow block in two, and uses the first part's variables in the second");
        }
        return mended;
      });
}

}  // namespace relax::passes

// Takes back functions that were meant for another compiler, so that TVM compiles them after all.
//
//   def @f(%a, Compiler="npu") {
//     %0 = fn (%b, Composite="npu.relu") { nn.relu(%b) };
//     %0(%a)                                                 =>    def @main(%x) { nn.relu(%x) }
//   }
//   def @main(%x) { @f(%x) }
//
// The Composite functions inside only mean something to that compiler, so they are inlined too.

#include <unordered_set>

#include "core/passes/relay/compiler_functions.h"
#include "core/passes/relay/relay.h"
#include "core/relay/walk.h"
#include "core/support/limits.h"
#include "core/support/scoped_map.h"

namespace relax::passes {
namespace {

class Inliner {
 public:
  // Counts the nodes that inlining `function` at `call` will make.
  void count_copy(relay::Expr function, relay::Expr call) {
    size_t& size = sizes_[function];
    if (size == 0) walk(function->body(), [&](relay::Expr /*node*/) { ++size; });
    copied_ += size;
    if (copied_ > limits::tree_nodes) {
      fail_at(call->origins.first(), "inlining would make more than the limit of ",
              limits::tree_nodes, " nodes");
    }
  }

  // The body of `function`, with the arguments of `call` for its parameters.
  static relay::Expr expand(relay::Expr function, relay::Expr call) {
    if (!function->type->variables.empty())
      unsupported("inlining a generic function is not supported");
    relay::Rewriter rewriter;
    // A variable is bound once in a module, so each copy gets its own.
    for (const relay::Expr variable : bound_variables(function->body()))
      rewriter.replace(variable, make(*variable));
    for (size_t i = 0; i < call->arguments().size(); ++i)
      rewriter.replace(function->operands[i], call->arguments()[i]);
    return rewriter.rewrite(function->body(), [&](relay::Expr node, relay::Expr original) {
      if (node == original) return node;
      relay::Node copy = *node;
      copy.origins = merge(node->origins, call->origins);
      return make(copy);
    });
  }

  relay::Expr without_composites(std::string_view name, relay::Expr function) {
    relay::Expr& flat = flattened_[function];
    if (flat) return flat;
    if (!is_compiler_function(function))
      fail_at(function->origins.first(), "@", name,
              " has no Compiler attribute, so it is not inlined",
              function->attribute("Extern")
                  ? "; inline before MarkCompilerFunctionsAsExtern, which removes it"
                  : "");
    return flat = relay::Rewriter().rewrite(function, [&](relay::Expr node,
                                                          relay::Expr /*original*/) {
      if (node->kind != relay::Kind::Call || node->callee()->kind != relay::Kind::Function)
        return node;
      if (!node->callee()->attribute("Composite")) {
        fail_at(node->callee()->origins.first(), "a function that is called inside @", name,
                " must have a Composite attribute to be inlined with it");
      }
      count_copy(node->callee(), node);
      return expand(node->callee(), node);
    });
  }

 private:
  std::unordered_map<relay::Expr, relay::Expr> flattened_;
  std::unordered_map<relay::Expr, size_t> sizes_;
  size_t copied_ = 0;
};

using Functions = std::unordered_map<std::string_view, relay::Expr>;

Functions functions_named(const relay::Module& module, const std::vector<std::string>& names) {
  const Functions all = module.functions_by_name();
  Functions chosen;
  for (std::string_view name : names) {
    if (name.starts_with('@')) name.remove_prefix(1);
    if (!all.contains(name)) {
      const auto known =
          map_each(module.definitions,
                   [](const relay::Definition& each) -> std::string_view { return each.name; });
      fail("the module has no function named ", name, did_you_mean(name, known));
    }
    chosen.insert(*all.find(name));
  }
  return chosen;
}

// Puts back each of `removed` that a definition of `module` still uses.
void restore_used(relay::Module& module, Functions removed, PassContext& context) {
  // NOLINTNEXTLINE(modernize-loop-convert): the definitions grow.
  for (size_t i = 0; i < module.definitions.size(); ++i) {
    const relay::Definition user = module.definitions[i];
    walk(user.function, [&](relay::Expr node) {
      if (node->kind != relay::Kind::Global || !removed.contains(node->name)) return;
      module.definitions.push_back({node->name, removed.extract(node->name).mapped()});
      context.remark(node->origins.empty() ? user.function->origins : node->origins,
                     cat("TVM differs: it removes @", node->name, ", although @", user.name,
                         " still uses it, since ",
                         is_off_limits(user.function)
                             ? "nothing is inlined into a function marked Compiler or Extern"
                             : "only direct calls are inlined, and not those in an inlined body"),
                     codes::tvm_differs);
    });
  }
}

}  // namespace

relay::Module inline_compiler_functions_bound_to(const relay::Module& module, PassContext& context,
                                                 const std::vector<std::string>& names) {
  const Functions chosen = functions_named(module, names);
  Inliner inliner;
  // Null unless `node` calls a chosen function.
  const auto inlined_at = [&](relay::Expr node) -> relay::Expr {
    if (node->kind != relay::Kind::Call || node->callee()->kind != relay::Kind::Global)
      return nullptr;
    const relay::Expr function = value_or(chosen, node->callee()->name);
    return function ? inliner.without_composites(node->callee()->name, function) : nullptr;
  };
  // All copies are counted before any is made, so that too many are refused at once.
  for (const auto& [name, user] : module.definitions) {
    if (chosen.contains(name) || is_off_limits(user)) continue;
    walk(user, [&](relay::Expr node) {
      if (const relay::Expr function = inlined_at(node)) inliner.count_copy(function, node);
    });
  }
  const auto inline_call = [&](relay::Expr node, relay::Expr /*original*/) {
    const relay::Expr function = inlined_at(node);
    if (!function) return node;
    if (function->parameters().size() != node->arguments().size())
      fail("this call does not fit @", node->callee()->name, ", which takes ",
           counted(function->parameters().size(), "argument"));
    return Inliner::expand(function, node);
  };
  if (names.empty()) context.remark({}, "there is nothing to inline: global_vars is empty");
  relay::Module result{.data_types = module.data_types};
  for (auto [name, function] : module.definitions) {
    if (chosen.contains(name)) continue;
    if (!is_off_limits(function)) function = relay::Rewriter().rewrite(function, inline_call);
    result.definitions.push_back({name, function});
  }
  restore_used(result, chosen, context);
  return result;
}

}  // namespace relax::passes

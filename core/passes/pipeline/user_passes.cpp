#include "core/passes/pipeline/user_passes.h"

#include <unordered_set>

#include "core/ir/module_walk.h"
#include "core/passes/pass_rewriter.h"

namespace relax {
namespace {

void check_outputs_kept(const BindingBlock& before, const BindingBlock& after) {
  std::unordered_set<const Var*> bound;
  for (const Binding& binding : after.bindings) bound.insert(binding.var);
  for (const Binding& binding : before.bindings) {
    if (binding.var->is_dataflow || bound.contains(binding.var)) continue;
    fail_at(binding.origins.first(),
            "a dataflow-block pass must keep its block's outputs, but this one drops ",
            binding.var->name);
  }
}

class BlockRewriter : public passes::PassRewriter {
 public:
  BlockRewriter(const Module& module, const BlockTransform& transform, PassContext& context)
      : PassRewriter(module, context), transform_(transform) {}

 private:
  void rewrite_block(const BindingBlock& block) override {
    if (!block.is_dataflow) return Rewriter::rewrite_block(block);
    const BindingBlock transformed = transform_(block, module(), context_);
    check_outputs_kept(block, transformed);
    Rewriter::rewrite_block(transformed);
  }

  const BlockTransform& transform_;
};

}  // namespace

Pass module_pass(PassInfo info, ModuleTransform transform) {
  return {.name = std::move(info.name),
          .opt_level = info.opt_level,
          .transform = std::move(transform),
          .required = std::move(info.required)};
}

Pass function_pass(PassInfo info, FunctionTransform transform) {
  return module_pass(std::move(info), [transform = std::move(transform)](const Module& module,
                                                                         PassContext& context) {
    Module result = module;
    for (const auto& [name, function] : relax_functions(module)) {
      const Function* transformed = transform(function, module, context);
      if (!transformed) fail("the pass gave no function for ", name);
      result.set(name, transformed);
    }
    return result;
  });
}

Pass dataflow_block_pass(PassInfo info, BlockTransform transform) {
  return module_pass(std::move(info), [transform = std::move(transform)](const Module& module,
                                                                         PassContext& context) {
    return BlockRewriter(module, transform, context).rewrite_module();
  });
}

}  // namespace relax

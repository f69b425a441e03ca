// Gives the regions that ask for scratch memory one tensor to share.
//
//   y = region(x)          =>     workspace_main = R.builtin.alloc_tensor((65536,), "uint8")
//                                 y = region1(x, workspace_main)
//
// A region asks by its WorkspaceSize attribute, in bytes. Regions run one after another, so the
// largest request serves them all, and memory planning can see it like any other tensor.

#include <unordered_set>

#include "core/analysis/call_graph.h"
#include "core/builder/rewriter.h"
#include "core/builder/substitution.h"
#include "core/ir/function_attrs.h"
#include "core/ops/memory.h"
#include "core/passes/memory/allocation.h"
#include "core/passes/offloading/regions.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {
namespace {

constexpr std::string_view size_attr = "WorkspaceSize";

bool asks_for_workspace(Expr function) {
  return function->as<Function>() && !is_host_function(function) &&
         attrs_of(function).has(size_attr);
}

class WorkspaceProvider : public PassRewriter {
 public:
  WorkspaceProvider(const Module& module, int64_t bytes, PassContext& context)
      : PassRewriter(module, context), shape_{int_imm(bytes)} {}

  Module provide() {
    const std::vector<Global> globals = module().functions();
    for (const Global& global : globals) {
      if (!asks_for_workspace(global.function)) continue;
      std::string name = fresh_name(global.name);
      while (module().find(name)) name = fresh_name(global.name);
      const Function* region = rewrite_function(global.function->as<Function>());
      update_function(name, with_attr(region, symbol_attr, Name(name)));
      successors_[global.name] = global_var(name, region->sinfo);
    }
    for (const Global& global : globals) {
      if (!is_host_function(global.function)) continue;
      wants_first_workspace_ = true;
      update_function(global.name, rewrite_function(global.function->as<Function>()));
    }
    Module provided = finish();
    provided.remove_if([&](const Global& global) { return successors_.contains(global.name); });
    return provided;
  }

 private:
  const Function* rewrite_function(const Function* function) override {
    const ScopedValue own(workspace_, nullptr);
    if (!asks_for_workspace(function)) return Rewriter::rewrite_function(function);
    workspace_ = make_var(param_names_.fresh("workspace"), tensor_sinfo(shape_, dtypes::uint8));
    std::vector<const Var*> params = function->params.to_vector();
    params.push_back(workspace_);
    return Rewriter::rewrite_function(
        without_attr(with_params(function, params), size_attr)->as<Function>());
  }

  // As in TVM, a function's first dataflow block allocates whether or not it has a use for it. The
  // variable ends with its block, so a later block that needs one allocates again.
  void rewrite_block(const BindingBlock& block) override {
    const ScopedValue until_the_end(workspace_, workspace_);
    if (block.is_dataflow && std::exchange(wants_first_workspace_, false)) workspace();
    Rewriter::rewrite_block(block);
  }

  void rewrite_binding(const Binding& binding) override {
    if (asks_for_workspace(binding.value)) local_askers_.insert(binding.var);
    const auto* call = binding.value->as<Call>();
    const GlobalVar* global = global_callee(binding.value);
    const Expr successor = global ? value_or(successors_, global->name) : nullptr;
    if (!successor && !(call && local_askers_.contains(call->callee)))
      return Rewriter::rewrite_binding(binding);
    std::vector<Expr> args = map_each(call->args, [&](Expr arg) { return rewrite(arg); });
    if (!workspace_)
      tvm_differs("passes a workspace here that only the first dataflow block defines");
    args.push_back(workspace());
    rebind(binding, call_function(successor ? successor : rewrite(call->callee), args));
  }

  const Var* workspace() {
    if (workspace_) return workspace_;
    const Call* allocation = call_op(
        ops::alloc_tensor,
        {shape_expr(shape_), dtype_value(dtypes::uint8), int_value(0), string_value("global")});
    return workspace_ = emit(allocation, fresh_name("workspace_main"));
  }

  Scalars shape_;
  NameSupply param_names_{"_"};
  std::unordered_map<std::string_view, Expr> successors_;
  std::unordered_set<Expr> local_askers_;
  const Var* workspace_ = nullptr;
  bool wants_first_workspace_ = false;
};

}  // namespace

Module allocate_workspace(const Module& module, PassContext& context) {
  int64_t bytes = 0;
  for (const Global& global : module.functions()) {
    if (!asks_for_workspace(global.function)) continue;
    const auto* region = global.function->as<Function>();
    bytes = std::max(
        bytes, located(region->origins, [&] { return region->attrs.at(size_attr).to_int(); }));
  }
  if (bytes > 0) return WorkspaceProvider(module, bytes, context).provide();
  context.remark({},
                 "AllocateWorkspace changed nothing: no region of the module has a WorkspaceSize "
                 "attribute.");
  return module;
}

}  // namespace relax::passes

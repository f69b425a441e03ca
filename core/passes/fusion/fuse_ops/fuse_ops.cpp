// Gathers kernel calls that could run as one kernel into a function of their own.
//
//   a = R.call_tir(matmul, (x, w))
//   b = R.call_tir(add, (a, bias))     =>     c = fused_matmul_add_relu(x, w, bias)
//   c = R.call_tir(relu, (b,))
//
// Each kernel's op_pattern says what it can fuse with. The new function is marked Primitive and
// still makes the three calls: this pass only decides, and FuseTIR merges the kernels.
//
// For each dataflow block, graph.cpp finds what feeds what, partition.cpp chooses the groups, and
// the files in ../grouping put them in order and make them functions.
#include "core/analysis/num_input.h"
#include "core/ir/function_attrs.h"
#include "core/passes/fusion/fuse_ops/stages.h"
#include "core/passes/fusion/fusion.h"
#include "core/passes/fusion/grouping/group_rewriter.h"
#include "core/passes/fusion/readiness.h"

namespace relax::fusion {
namespace {

size_t max_group_size(const PassOptions& options) {
  const Attr* setting = options.config.find("relax.FuseOps.max_depth");
  if (!setting) return 256;
  const auto* size = setting->as<int64_t>();
  if (!size || *size < 0) fail("relax.FuseOps.max_depth must be a number of calls, such as 256");
  return static_cast<size_t>(std::min<int64_t>(*size, INT32_MAX));
}

class Fuser : public GroupRewriter {
 public:
  Fuser(const Module& module, size_t max_size, PassContext& context)
      : GroupRewriter(module, context), max_size_(max_size) {}

  bool found_group = false;

 protected:
  const Function* rewrite_function(const Function* function) override {
    const auto hinted = located(function->origins, [&] { return hinted_weights(function); });
    const ScopedValue own(weights_, Weights(hinted.begin(), hinted.end()));
    return GroupRewriter::rewrite_function(function);
  }

  void group_block(const BindingBlock& block) override {
    for (const Group& group : choose_groups(block)) {
      if (group.members.size() == 1) {
        rewrite_located(block.bindings[group.members[0]]);
      } else {
        call_group(block, group, {{primitive_attr, true}});
        found_group = true;
      }
    }
  }

 private:
  std::vector<Group> choose_groups(const BindingBlock& block) {
    const std::vector<Dependencies> dependencies = find_dependencies(block, *this, &aliasing());
    Graph graph = build_graph(module(), weights_, block, dependencies);
    Positions leaders = partition(graph, max_size_);
    auto groups = schedule_groups(block, dependencies, leaders);
    note_wrong_order(block, dependencies, leaders);
    if (!groups) {
      end_groups_at_hidden_dependencies(graph, block, dependencies);
      leaders = partition(graph, max_size_);
      groups = schedule_groups(block, dependencies, leaders);
    }
    explain(block, graph, leaders, max_size_, context_);
    return std::move(groups).value();
  }

  size_t max_size_;
  Weights weights_;
};

}  // namespace
}  // namespace relax::fusion

namespace relax::passes {

Module fuse_ops(const Module& module, PassContext& context, int64_t fuse_opt_level) {
  if ((fuse_opt_level == -1 ? context.options.opt_level : fuse_opt_level) == 0) {
    context.remark({}, "FuseOps fuses nothing at level 0");
    return module;
  }
  PassContext reasons{context.options};
  fusion::Fuser fuser(module, fusion::max_group_size(context.options), reasons);
  Module grouped = fuser.group_module();
  const auto missing = fuser.found_group ? std::nullopt : fusion::missing_preparation(module);
  if (missing) {
    context.remark({}, cat("FuseOps changed nothing: ", *missing, " first."));
  } else {
    std::ranges::move(reasons.diagnostics, std::back_inserter(context.diagnostics));
  }
  if (fuser.found_group) return grouped;
  return module;
}

}  // namespace relax::passes

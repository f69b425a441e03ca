// Moves the part of a tuned kernel that repacks its weights into a kernel of its own.
//
//                                            p = R.call_tir(cls.dense_weight_prepack, (w,))
//   y = R.call_tir(cls.dense, (x, w))   =>   y = R.call_tir(cls.dense_prepacked, (x, p))
//
// A tuner marks the block that copies a weight into a faster layout. Once that copy is a call of its
// own, LiftTransformParams can move it out of the model, so that it runs only once.

#include "core/builder/rewriter.h"
#include "core/ir/function_attrs.h"
#include "core/ir/spelling.h"
#include "core/ir/tir_rewriter.h"
#include "core/ops/calls.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/parameters/parameters.h"

namespace relax::passes {
namespace {

constexpr std::string_view repack_mark = "meta_schedule.layout_rewrite_preproc";

struct Repack {
  size_t position;  // Of the weight among the kernel's parameters.
  Buffer packed;
};

struct SplitKernel {
  std::vector<Repack> repacks;
  const PrimFunc* prepack = nullptr;
  const PrimFunc* compute = nullptr;
};

// Takes the marks off, and notes what each marked block copies.
class MarkRemover : public TirRewriter {
 public:
  explicit MarkRemover(const PrimFunc* kernel) : kernel_(kernel) {}

  using TirRewriter::rewrite;
  Stmt rewrite(Stmt stmt) override {
    const auto* block = stmt->as<Block>();
    if (!block || !block->annotations.is_set(repack_mark)) return TirRewriter::rewrite(stmt);
    located(block->origins, [&] { note(block); });
    Block unmarked = *block;
    unmarked.annotations = block->annotations.without(repack_mark);
    return make(unmarked);
  }

  std::vector<Repack> repacks;

 private:
  void note(const Block* block) {
    if (block->reads->size() != 1 || block->writes->size() != 1)
      fail("a block that repacks a weight must read one buffer and write one");
    const Buffer weight = block->reads->front().buffer;
    const Buffer packed = block->writes->front().buffer;
    const auto* param = std::ranges::find(kernel_->params, weight, &KernelParam::buffer);
    if (param == kernel_->params.end())
      fail("a block that repacks a weight must read a parameter, which ", weight->name, " is not");
    if (!contains(kernel_->body->as<Block>()->allocations, packed))
      fail("a block that repacks a weight must write a buffer that its kernel allocates, which ",
           packed->name, " is not");
    if (!as_ints(packed->shape) || !as_ints(weight->shape))
      unsupported("repacking to the symbolic shape ", packed->shape, " is not supported");
    repacks.push_back({static_cast<size_t>(param - kernel_->params.begin()), packed});
  }

  const PrimFunc* kernel_;
};

KernelParam param_for(Buffer buffer) { return {scalar_var(buffer->name, dtypes::handle), buffer}; }

SplitKernel split(const Global& global) {
  const auto* kernel = global.function->as<PrimFunc>();
  const Block* root = kernel ? kernel->body->as<Block>() : nullptr;
  if (!root) return {};
  MarkRemover remover(kernel);
  std::vector<Stmt> repacking;
  std::vector<Stmt> computing;
  for (const Stmt stmt : statements_of(root->body)) {
    const Stmt unmarked = remover.rewrite(stmt);
    (unmarked == stmt ? computing : repacking).push_back(unmarked);
  }
  if (repacking.empty()) return {};

  std::vector<KernelParam> prepack_params = map_each(
      remover.repacks, [&](const Repack& repack) { return kernel->params[repack.position]; });
  std::vector<KernelParam> compute_params = kernel->params.to_vector();
  std::vector<Buffer> allocations = root->allocations.to_vector();
  for (const Repack& repack : remover.repacks) {
    prepack_params.push_back(param_for(repack.packed));
    compute_params[repack.position].buffer = repack.packed;
    std::erase(allocations, repack.packed);
  }
  const Stmt compute_body = root_block(sequence(computing), allocations);
  for_each_scalar(compute_body, [&](Scalar node) {
    for (const Repack& repack : remover.repacks) {
      if (node->kind == ScalarKind::Load && node->buffer == kernel->params[repack.position].buffer)
        fail_at(kernel->origins.first(), global.name, " still reads ", node->buffer->name,
                " as it was before repacking, so it cannot be split");
    }
  });
  for_each_stmt(compute_body, [&](Stmt stmt) {
    for (const Repack& repack : remover.repacks) {
      const Buffer weight = kernel->params[repack.position].buffer;
      if (stmt->as<Store>() && stmt->as<Store>()->buffer == weight)
        fail_at(kernel->origins.first(), global.name, " overwrites ", weight->name,
                ", so it cannot be split");
    }
  });
  const auto part = [&](std::string_view suffix, List<KernelParam> params, Stmt body) {
    Attrs attrs = kernel->attrs.without("layout_free_buffers");
    if (is_public(kernel)) attrs = attrs.with(symbol_attr, Name(cat(global.name, suffix)));
    return make_prim_func(params, body, attrs, {}, kernel->origins);
  };
  return {remover.repacks,
          part("_weight_prepack", prepack_params, root_block(sequence(repacking), {})),
          part("_prepacked", compute_params, compute_body)};
}

class CallSplitter : public Rewriter {
 public:
  explicit CallSplitter(const Module& module) : Rewriter(module) {
    for (const Global& global : module.functions()) {
      const SplitKernel kernel = split(global);
      if (kernel.repacks.empty()) continue;
      splits_[global.name] = {kernel.repacks,
                              add_function(kernel.prepack, cat(global.name, "_weight_prepack")),
                              add_function(kernel.compute, cat(global.name, "_prepacked"))};
    }
  }

  bool has_work() const { return !splits_.empty(); }

 protected:
  void rewrite_binding(const Binding& binding) override {
    const Expr value = rewrite(binding.value);
    const Call* call = as_call_of(ops::call_tir, value);
    rebind(binding, call && splits_.contains(ops::kernel_name_of(call)) ? emit_both(call) : value);
  }

 private:
  struct Split {
    std::vector<Repack> repacks;
    const GlobalVar* prepack;
    const GlobalVar* compute;
  };

  Expr emit_both(const Call* call) {
    const Split& split = splits_.at(ops::kernel_name_of(call));
    std::vector<Expr> inputs = ops::kernel_inputs_of(call).to_vector();
    std::vector<Expr> weights;
    std::vector<StructInfo> types;
    for (const Repack& repack : split.repacks) {
      if (repack.position >= inputs.size())
        fail("the buffer that this kernel repacks is not an input");
      weights.push_back(inputs[repack.position]);
      types.push_back(tensor_sinfo(repack.packed->shape, repack.packed->dtype));
    }
    const bool is_lone = types.size() == 1;
    const Var* packed = emit(call_op(ops::call_tir, {split.prepack, tuple_expr(weights)}, {},
                                     {is_lone ? types[0] : tuple_sinfo(types)}));
    for (size_t i = 0; i < types.size(); ++i)
      inputs[split.repacks[i].position] = is_lone ? Expr{packed} : tuple_item(packed, i);
    return emit(ops::with_kernel(call, split.compute, inputs));
  }

  std::unordered_map<std::string_view, Split> splits_;
};

}  // namespace

Module split_layout_rewrite_preproc(const Module& module, PassContext& context) {
  CallSplitter splitter(module);
  if (!splitter.has_work()) {
    context.remark({}, cat("SplitLayoutRewritePreproc split nothing: no block has T.sblock_attr({",
                           string_literal(repack_mark), ": True}), which a tuner would add."));
  }
  return eliminate_dead_code_if_enabled(splitter.rewrite_module(), context);
}

}  // namespace relax::passes

// Stops copying a tensor just to give it another shape.
//
//   b = R.call_tir(cls.reshape, (a,), ...)      =>      b = R.reshape(a, R.shape([2, 6]))
//
// This undoes LegalizeOps for each kernel that turns out to keep its elements in order, whatever
// operator it came from. At run time R.reshape is a view of the same memory, and costs nothing.
// The output of a dataflow block keeps its copy, so that a result never aliases an argument.

#include "core/builder/rewriter.h"
#include "core/ir/scalar_ops.h"
#include "core/ops/calls.h"
#include "core/ops/registry.h"
#include "core/passes/memory/memory.h"

namespace relax::passes {
namespace {

Scalar count_of(Scalars shape) {
  Scalar count = int_imm(1);
  for (const Scalar size : shape) count = count * size;
  return count;
}

// The place of an element in row-major order. Simplifying axis by axis lets each quotient meet its
// remainder.
Scalar offset_of(Scalars indices, Scalars shape, const ScalarMap& fixed, const Analyzer& analyzer) {
  Scalar offset = int_imm(0);
  for (size_t axis = 0; axis < indices.size(); ++axis) {
    Scalar index = indices[axis];
    // R.tile wraps an index around even where it never reaches the end.
    if (index->kind == ScalarKind::FloorMod && analyzer.proves(index->operands[0] >= 0) &&
        analyzer.proves(index->operands[0] < index->operands[1])) {
      index = index->operands[0];
    }
    offset = analyzer.simplify(offset * shape[axis] + substitute(index, fixed));
  }
  return offset;
}

// Whether `load` has the digits of the store's offset as its indices, as a lowered R.reshape does.
bool unravels(const Store* store, Scalar load, const Analyzer& analyzer) {
  Scalar rest = int_imm(0);
  for (size_t axis = 0; axis < store->indices.size(); ++axis)
    rest = rest * store->buffer->shape[axis] + store->indices[axis];
  for (size_t axis = load->operands.size(); axis-- > 0;) {
    const Scalar size = load->buffer->shape[axis];
    if (is_int(size, 0)) return false;
    const Scalar digit = Analyzer().simplify(floor_mod(rest, size));
    if (!analyzer.proves_equal(digit, load->operands[axis])) return false;
    rest = floor_div(rest, size);
  }
  return true;
}

// Whether all that `kernel` does is to copy its first buffer to its last, in the same order.
bool copies_in_order(const PrimFunc* kernel) {
  std::vector<Buffer> buffers;
  for (const KernelParam& param : kernel->params) {
    if (param.buffer) buffers.push_back(param.buffer);
  }
  const auto* root = kernel->body->as<Block>();
  if (buffers.size() < 2 || !root) return false;

  Analyzer analyzer;
  Stmt inner = root->body;
  while (const auto* loop = inner->as<For>()) {
    analyzer.bind(loop->var, loop->range);
    inner = loop->body;
  }
  const auto* block = inner->as<Block>();
  const auto* store = block ? block->body->as<Store>() : nullptr;
  if (!store || store->buffer != buffers.back()) return false;
  const Scalar load = store->value;
  if (load->kind != ScalarKind::Load || load->buffer != buffers.front()) return false;
  ScalarMap fixed;
  for (const BlockAxis& axis : block->axes) {
    if (axis.kind != AxisKind::Spatial) return false;
    analyzer.bind(axis.var, axis.domain);
    if (is_int(axis.domain.extent, 1)) fixed[axis.var] = cast(axis.domain.min, axis.var->dtype);
  }
  return analyzer.proves_equal(offset_of(load->operands, load->buffer->shape, fixed, analyzer),
                               offset_of(store->indices, store->buffer->shape, fixed, analyzer)) ||
         unravels(store, load, analyzer);
}

class ReshapeRestorer : public Rewriter {
 public:
  ReshapeRestorer(const Module& module, PassContext& context)
      : Rewriter(module), context_(context) {}

 private:
  void rewrite_block(const BindingBlock& block) override {
    const ScopedValue nested(is_under_effects_, is_under_effects_ || !block.is_dataflow);
    Rewriter::rewrite_block(block);
  }

  void rewrite_binding(const Binding& binding) override {
    Expr value = rewrite(binding.value);
    const Call* call = as_call_of(ops::call_tir, value);
    if (call && only_reshapes(call)) {
      if (binding.var->is_dataflow && !is_under_effects_) {
        value = call_op(op_named("reshape"),
                        {ops::kernel_inputs_of(call)[0], shape_expr(*call->sinfo->dims)});
      } else {
        context_.remark(origins,
                        cat(binding.var->name, " only reshapes, but keeps its copy: it is ",
                            is_under_effects_ ? "not in one of the function's own dataflow blocks"
                                              : "an output of its dataflow block"));
      }
    }
    rebind(binding, value);
  }

  bool only_reshapes(const Call* call) {
    const Exprs inputs = ops::kernel_inputs_of(call);
    const auto* kernel = module().find_as<PrimFunc>(ops::kernel_name_of(call));
    if (!kernel || inputs.empty()) return false;
    const auto [verdict, is_new] = verdicts_.try_emplace(kernel);
    if (is_new) verdict->second = copies_in_order(kernel);
    // A slice from the start also keeps the order, but has fewer elements.
    const StructInfo from = inputs[0]->sinfo;
    const StructInfo to = call->sinfo;
    return verdict->second && from->is_tensor() && from->dims && to->dims &&
           from->dtype == to->dtype &&
           analyzer().proves_equal(count_of(*from->dims), count_of(*to->dims));
  }

  PassContext& context_;
  std::unordered_map<const PrimFunc*, bool> verdicts_;
  bool is_under_effects_ = false;  // TVM does not look into ordinary blocks, nor their branches.
};

}  // namespace

Module rewrite_dataflow_reshape(const Module& module, PassContext& context) {
  return ReshapeRestorer(module, context).rewrite_module();
}

}  // namespace relax::passes

// Each block is classed by comparing the indices that it loads with those that it stores. A kernel
// is as hard to fuse as its hardest block.

#include "core/analysis/op_pattern.h"

#include "core/ir/tir_rewriter.h"

namespace relax {
namespace {

using enum OpPattern;

bool mentions(Scalar scalar, Scalar var) {
  return any_node(scalar, [&](Scalar part) { return part == var; });
}

bool are_all_variables(Scalars indices) { return std::ranges::all_of(indices, is_var); }

// The load keeps some of the store's axes, in their order, and may add axes of size 1.
bool is_broadcast(Scalars stored, Scalar load) {
  const Scalar* next = stored.begin();
  for (size_t axis = 0; axis < load->operands.size(); ++axis) {
    const Scalar index = load->operands[axis];
    if (is_int(index, 0) && axis < load->buffer->shape.size() &&
        is_int(load->buffer->shape[axis], 1))
      continue;
    next = std::find(next, stored.end(), index);
    if (!is_var(index) || next == stored.end()) return false;
  }
  return true;
}

// Where the load reads depends on the store's axes alone: on no size, and on no data.
bool is_injective(Scalars stored, Scalar load) {
  return are_all_variables(stored) && std::ranges::none_of(load->operands, [&](Scalar index) {
           return any_node(index, [&](Scalar part) {
             return part->kind == ScalarKind::Load || (is_var(part) && !contains(stored, part));
           });
         });
}

OpPattern pattern_of_indices(Scalars stored, const std::vector<Scalar>& loads) {
  OpPattern hardest = Elementwise;
  bool has_elementwise_load = false;
  for (const Scalar load : loads) {
    if (load->operands == stored && are_all_variables(stored)) {
      has_elementwise_load = true;
    } else if (is_broadcast(stored, load)) {
      hardest = std::max(hardest, Broadcast);
    } else if (is_injective(stored, load)) {
      hardest = std::max(hardest, Injective);
    } else {
      return Opaque;
    }
  }
  // Adding a bias to a full-sized input is still elementwise in that input.
  return hardest == Broadcast && has_elementwise_load ? Elementwise : hardest;
}

Scalar without_casts(Scalar scalar) {
  while (scalar->kind == ScalarKind::Cast) scalar = scalar->operands[0];
  return scalar;
}

// `out[i, j] += a[i, k] * b[k, j]`, where each element of both factors serves many outputs.
bool is_multiply_accumulate(Stmt body) {
  const auto* store = body->as<Store>();
  if (!store || !are_all_variables(store->indices)) return false;
  const Scalar sum = without_casts(store->value);
  if (sum->kind != ScalarKind::Add) return false;
  const Scalar total = without_casts(sum->operands[0]);
  const Scalar product = without_casts(sum->operands[1]);
  const auto is_reused = [&](Scalar factor) {
    return without_casts(factor)->kind == ScalarKind::Load &&
           std::ranges::any_of(store->indices,
                               [&](Scalar axis) { return !mentions(factor, axis); });
  };
  return total->buffer == store->buffer && total->operands == store->indices &&
         product->kind == ScalarKind::Mul && std::ranges::all_of(product->operands, is_reused);
}

// As pooling does, with x[i + k].
bool slides_a_window(const Block& block, const std::vector<Scalar>& loads) {
  const auto is_computed_from_reduce_axis = [&](Scalar index) {
    return !is_var(index) && std::ranges::any_of(block.axes, [&](const BlockAxis& axis) {
      return axis.kind == AxisKind::Reduce && mentions(index, axis.var);
    });
  };
  return std::ranges::any_of(loads, [&](Scalar load) {
    return std::ranges::any_of(load->operands, is_computed_from_reduce_axis);
  });
}

class Classifier : public TirRewriter {
 public:
  explicit Classifier(const PrimFunc* kernel) : params_(kernel->params) {
    Classifier::rewrite(kernel->body);
  }

  OpPattern pattern() const { return pattern_; }

  Buffer rewrite(Buffer buffer) override { return buffer; }

  Scalar rewrite(Scalar scalar) override {
    for_each_node(scalar, [&](Scalar part) {
      if (part->kind == ScalarKind::Load) loads_.push_back(part);
    });
    return scalar;
  }

  Stmt rewrite(Stmt stmt) override {
    if (const auto* store = stmt->as<Store>()) {
      if (store_ && !same(store_->indices, store->indices)) pattern_ = Opaque;
      store_ = store;
    }
    const auto* block = stmt->as<Block>();
    if (!block) return TirRewriter::rewrite(stmt);
    if (block->name != "root") {
      store_ = nullptr;
      loads_.clear();
    }
    rewrite(block->body);
    if (block->name != "root") pattern_ = std::max(pattern_, classify(*block));
    return stmt;
  }

 private:
  OpPattern classify(const Block& block) const {
    if (!store_) return Opaque;
    const OpPattern by_indices = pattern_of_indices(store_->indices, loads_);
    if (by_indices != Opaque) {
      // As in softmax, whose reductions are inside and whose last step is elementwise.
      return pattern_ == Reduction && writes_output(block) ? OutputElementwiseFusable : by_indices;
    }
    if (std::ranges::count(block.axes, AxisKind::Reduce, &BlockAxis::kind) == 0) return Opaque;
    const bool reuses_inputs = is_multiply_accumulate(block.body) || slides_a_window(block, loads_);
    return reuses_inputs ? OutputElementwiseFusable : Reduction;
  }

  bool writes_output(const Block& block) const {
    return std::ranges::any_of(*block.writes, [&](const Region& region) {
      return std::ranges::count(params_, region.buffer, &KernelParam::buffer) > 0;
    });
  }

  List<KernelParam> params_;
  OpPattern pattern_ = Elementwise;
  // Since the latest block began.
  const Store* store_ = nullptr;
  std::vector<Scalar> loads_;
};

}  // namespace

OpPattern op_pattern_of(const PrimFunc* kernel) { return Classifier(kernel).pattern(); }

}  // namespace relax

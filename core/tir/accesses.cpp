#include "core/tir/accesses.h"

#include "core/ir/scalar_ops.h"
#include "core/ir/tir_rewriter.h"

namespace relax::tir {
namespace {

class Mover : public TirRewriter {
 public:
  Mover(Analyzer facts, MoveElement move, bool simplifies_conditions = false)
      : facts_(std::move(facts)), move_(move), simplifies_conditions_(simplifies_conditions) {}

  using TirRewriter::rewrite;
  Scalar rewrite(Scalar scalar) override {
    scalar = TirRewriter::rewrite(scalar);
    if (simplifies_conditions_ && scalar->dtype.is_bool()) return facts_.simplify(scalar);
    return scalar->kind == ScalarKind::Load ? move_(scalar, facts_) : scalar;
  }

  Stmt rewrite(Stmt stmt) override {
    if (const auto* branch = stmt->as<IfElse>()) {
      IfElse copy = *branch;
      copy.condition = rewrite(branch->condition);
      facts_.assuming(copy.condition, [&] { copy.then_body = rewrite(branch->then_body); });
      if (branch->else_body) copy.else_body = rewrite(branch->else_body);
      return make(copy);
    }
    if (const auto* loop = stmt->as<For>()) facts_.bind(loop->var, loop->range);
    for (const BlockAxis& axis : stmt->as<Block>() ? stmt->as<Block>()->axes : List<BlockAxis>())
      facts_.bind(axis.var, axis.domain);
    stmt = TirRewriter::rewrite(stmt);
    if (const auto* store = stmt->as<Store>()) {
      const Scalar element = move_(load(store->buffer, store->indices), facts_);
      return make(Store{{}, element->buffer, element->operands, store->value, store->predicate});
    }
    if (!stmt->as<Block>()) return stmt;
    Block block = *stmt->as<Block>();
    for (auto* regions : {&block.reads, &block.writes})
      *regions = rewrite_each(**regions, [&](Region region) { return moved(region); });
    block.views = rewrite_each(
        block.views, [&](BufferView view) { return BufferView{view.buffer, moved(view.source)}; });
    return make(block);
  }

 private:
  // The box around where any one of its elements goes.
  Region moved(Region region) {
    VariableSpans offsets;
    const Scalar any = load(region.buffer, map_each(region.ranges, [&](Range range) {
                              if (is_int(range.extent, 1)) return range.min;
                              const Scalar offset = scalar_var("offset", range.extent->dtype);
                              const Range steps{int_imm(0, offset->dtype), range.extent};
                              facts_.bind(offset, steps);
                              offsets.set(offset, span_of(steps, {}));
                              return range.min + offset;
                            }));
    const Scalar element = move_(any, facts_);
    if (element == any) return region;
    size_t axis = 0;
    return {element->buffer, map_each(element->operands, [&](Scalar index) {
              return to_range(span_of(index, offsets, facts_), element->buffer->shape[axis++]);
            })};
  }

  Analyzer facts_;
  MoveElement move_;
  bool simplifies_conditions_;
};

}  // namespace

Stmt with_elements_moved(Stmt stmt, Analyzer facts, MoveElement move) {
  return Mover(std::move(facts), move).rewrite(stmt);
}

std::vector<Scalars> accesses_to(Buffer buffer, Stmt stmt) {
  std::vector<Scalars> accesses;
  for_each_scalar(stmt, [&](Scalar node) {
    if (node->kind == ScalarKind::Load && node->buffer == buffer)
      accesses.push_back(node->operands);
  });
  for_each_stmt(stmt, [&](Stmt inner) {
    const auto* store = inner->as<Store>();
    if (store && store->buffer == buffer) accesses.push_back(store->indices);
  });
  return accesses;
}

Stmt simplified(Stmt stmt, const Analyzer& facts) {
  const auto simplify = [](Scalar element, const Analyzer& here) {
    return with_operands(element, simplified(element->operands, here));
  };
  return Mover(facts, simplify, true).rewrite(stmt);
}

Scalars simplified(Scalars indices, const Analyzer& facts) {
  return rewrite_each(indices, [&](Scalar index) { return facts.simplify(index); });
}

}  // namespace relax::tir

#include "core/builder/shared_origins.h"

#include "core/ir/tir_rewriter.h"

namespace relax {
namespace {

// Passes each entry through `change`, always in the same order.
class OriginsMapper : TirRewriter {
 public:
  explicit OriginsMapper(FunctionRef<Origins(Origins)> change, bool maps_defs = false)
      : change_(change), maps_defs_(maps_defs) {}

  Expr map(Expr expr) {
    if (const auto* kernel = expr->as<PrimFunc>()) {
      PrimFunc copy = *rewrite_kernel(kernel);
      if (maps_defs_) copy.origins = change_(copy.origins);
      return make(copy);
    }
    if (const auto* function = expr->as<Function>()) {
      Function copy = *function;
      if (maps_defs_) copy.origins = change_(copy.origins);
      copy.body = map_seq(copy.body);
      return make(copy);
    }
    if (const auto* branch = expr->as<If>()) {
      If copy = *branch;
      copy.then_branch = map_seq(copy.then_branch);
      copy.else_branch = map_seq(copy.else_branch);
      return make(copy);
    }
    return expr;
  }

 private:
  const Seq* map_seq(const Seq* seq) {
    Seq copy = *seq;
    copy.blocks = rewrite_each(copy.blocks, [&](BindingBlock block) {
      block.bindings = rewrite_each(block.bindings, [&](Binding binding) {
        binding.value = map(binding.value);
        binding.origins = change_(binding.origins);
        return binding;
      });
      return block;
    });
    return make(copy);
  }

  Scalar rewrite(Scalar scalar) override { return scalar; }
  Buffer rewrite(Buffer buffer) override { return buffer; }
  Stmt rewrite(Stmt stmt) override {
    stmt = TirRewriter::rewrite(stmt);
    const auto* block = stmt->as<Block>();
    if (!block) return stmt;
    Block copy = *block;
    copy.origins = change_(copy.origins);
    return copy.origins == block->origins ? stmt : make(copy);
  }

  FunctionRef<Origins(Origins)> change_;
  bool maps_defs_;
};

}  // namespace

std::vector<Origins> origins_in(Expr function) {
  std::vector<Origins> all;
  const auto note = [&](Origins origins) { return all.emplace_back(origins); };
  OriginsMapper(note).map(function);
  return all;
}

Expr with_origins(Expr function, const std::vector<Origins>& origins) {
  size_t next = 0;
  const auto take = [&](Origins /*earlier*/) { return origins[next++]; };
  return OriginsMapper(take).map(function);
}

Expr map_origins(Expr function, FunctionRef<Origins(Origins)> change) {
  return OriginsMapper(change, true).map(function);
}

}  // namespace relax

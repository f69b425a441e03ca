// Replaces the work of a block on one tile by a call that does the same, such as one instruction.
// The intrinsic's description says what that is; its implementation gets views of the tiles.
//
//   for i in range(4): C[vo * 4 + i] = A[vo * 4 + i]    =>    copy4(C[vo * 4:][:4], A[vo * 4:][:4])

#include "core/ir/tir_rewriter.h"
#include "core/schedule/rewriting.h"

namespace relax::schedule {
namespace {

// Where a buffer of the description lies in one of the function's.
struct Tile {
  Buffer buffer;
  Scalars origin;
};

class Matcher {
 public:
  explicit Matcher(const Place& block) : block_(block), facts_(tir::facts_at(block)) {}

  void match(Stmt ours, Stmt theirs) {
    if (!ours && !theirs) return;
    if (!ours || !theirs || ours->kind != theirs->kind) differ("its statements are of other kinds");
    if (const auto* loop = ours->as<For>()) {
      const For& other = *theirs->as<For>();
      match(loop->range, other.range, cat("the loop ", loop->var->name));
      if (loop->loop_kind != other.loop_kind)
        differ(cat("the loop ", loop->var->name, " is of another kind"));
      define(loop->var, other.var, loop->range);
      match(loop->body, other.body);
    } else if (const auto* block = ours->as<Block>()) {
      match(*block, *theirs->as<Block>());
    } else if (const auto* store = ours->as<Store>()) {
      const Store& other = *theirs->as<Store>();
      match(load(store->buffer, store->indices), load(other.buffer, other.indices));
      match(store->value, other.value);
    } else if (const auto* seq = ours->as<StmtSeq>();
               seq && seq->stmts.size() == statements_of(theirs).size()) {
      for (size_t i = 0; i < seq->stmts.size(); ++i) match(seq->stmts[i], statements_of(theirs)[i]);
    } else {
      differ(
          "it has other statements than loops, blocks and assignments, or another number of them");
    }
  }

  std::unordered_map<Buffer, Tile> tiles;

 private:
  [[noreturn]] void differ(const std::string& how) const {
    refuse(block_, called(block_), " must compute what the intrinsic describes, but ", how);
  }

  void define(Scalar ours, Scalar theirs, Range range) {
    variables_[theirs] = ours;
    inner_.push_back(ours);
    facts_.bind(ours, range);
  }

  Scalar in_our_terms(Scalar theirs, DType dtype) const {
    if (is_var(theirs) || theirs->operands.empty())
      return cast(value_or(variables_, theirs, theirs), dtype);
    if (theirs->kind < ScalarKind::Add || theirs->kind > ScalarKind::Max)
      return substitute(theirs, variables_);
    const Scalar left = in_our_terms(theirs->operands[0], dtype);
    return binary(theirs->kind, left, in_our_terms(theirs->operands[1], dtype));
  }

  void match(Range ours, Range theirs, const std::string& what) const {
    if (!facts_.proves_equal(ours.min, theirs.min) ||
        !facts_.proves_equal(ours.extent, theirs.extent))
      differ(cat(what, " has ", ours.extent, " steps and not ", theirs.extent));
  }

  void match(const Block& ours, const Block& theirs) {
    if (ours.axes.size() != theirs.axes.size() || ours.predicate || theirs.predicate)
      differ(cat("the block ", ours.name, " has other axes or a condition"));
    for (size_t i = 0; i < ours.axes.size(); ++i) {
      const BlockAxis& axis = ours.axes[i];
      match(axis.domain, theirs.axes[i].domain, cat("the axis ", axis.var->name));
      if (axis.kind != theirs.axes[i].kind ||
          !facts_.proves_equal(axis.value, in_our_terms(theirs.axes[i].value, axis.value->dtype)))
        differ(cat("the axis ", axis.var->name, " is of another kind, or has another loop"));
      define(axis.var, theirs.axes[i].var, axis.domain);
    }
    match(ours.init, theirs.init);
    match(ours.body, theirs.body);
  }

  void match(Scalar ours, Scalar theirs) {
    const auto is_load = [](Scalar part) { return part->kind == ScalarKind::Load; };
    if (is_index(ours->dtype) && is_index(theirs->dtype) && !any_node(theirs, is_load) &&
        facts_.proves_equal(ours, in_our_terms(theirs, ours->dtype)))
      return;
    if (ours->kind != theirs->kind || ours->dtype != theirs->dtype)
      differ(cat(ours, " stands for ", theirs));
    if (ours->kind == ScalarKind::Load) return match_element(ours, theirs);
    const bool is_same =
        ours->operands.empty()
            ? same(ours, substitute(theirs, variables_))
            : ours->name == theirs->name && ours->operands.size() == theirs->operands.size();
    if (!is_same) differ(cat(ours, " stands for ", theirs));
    for (size_t i = 0; i < ours->operands.size(); ++i)
      match(ours->operands[i], theirs->operands[i]);
  }

  // The description's buffer stands for the last axes of ours.
  void match_element(Scalar ours, Scalar theirs) {
    if (ours->buffer->scope != theirs->buffer->scope)
      differ(cat(ours->buffer->name, " is in ", ours->buffer->scope, " memory and not in ",
                 theirs->buffer->scope));
    if (ours->operands.size() < theirs->operands.size())
      differ(cat(ours->buffer->name, " has too few dimensions"));
    std::vector<Scalar> origin = ours->operands.to_vector();
    const size_t extra = origin.size() - theirs->operands.size();
    for (size_t i = extra; i < origin.size(); ++i)
      origin[i] =
          facts_.simplify(origin[i] - in_our_terms(theirs->operands[i - extra], origin[i]->dtype));
    const Tile& tile = tiles.try_emplace(theirs->buffer, Tile{ours->buffer, origin}).first->second;
    for (size_t i = 0; i < origin.size(); ++i) {
      if (tile.buffer != ours->buffer || !facts_.proves_equal(tile.origin[i], origin[i]) ||
          any_node(origin[i], [&](Scalar part) { return contains(inner_, part); }))
        differ(cat(ours, " is not at the place of ", theirs, " in one tile"));
    }
  }

  const Place& block_;
  Analyzer facts_;
  ScalarMap variables_;
  std::vector<Scalar> inner_;
};

// Each use of an implementation has buffers and variables of its own.
const PrimFunc* renewed(const PrimFunc* function) {
  TirRewriter rewriter;
  for (const KernelParam& param : function->params) {
    std::vector<Scalar> parts = param.buffer->strides.to_vector();
    parts.push_back(param.buffer->elem_offset);
    for (const Scalar part : parts) {
      if (part && is_var(part)) rewriter.variables[part] = renamed(part);
    }
    rewriter.variables[param.buffer->data] = make_scalar(*param.buffer->data);
  }
  return rewriter.rewrite_kernel(function);
}

}  // namespace

void check_intrinsic(const TensorIntrin& intrinsic) {
  for (const PrimFunc* function : {intrinsic.description, intrinsic.implementation}) {
    if (!function->body->as<Block>() ||
        contains(map_each(function->params, [](KernelParam param) { return param.buffer; }),
                 nullptr))
      fail("the functions of an intrinsic must take only buffers, and have a block as their body");
  }
  if (intrinsic.description->params.size() != intrinsic.implementation->params.size())
    fail("the description and the implementation must take the same number of buffers");
}

Scheduled tensorize(const Place& place, const TensorIntrin& intrinsic, bool keeps_unit_loops) {
  if (place.loop()) {
    const Scheduled tiled = blockize(place, keeps_unit_loops);
    const tir::Tree tree(tiled.function);
    return tensorize(*std::ranges::find(tree.root().subtree(), tiled.made[0], &Place::stmt),
                     intrinsic, keeps_unit_loops);
  }
  Block block = *place.block();
  Matcher matcher(place);
  matcher.match(block.body, intrinsic.description->body->as<Block>()->body);

  const PrimFunc& own = *renewed(intrinsic.implementation);
  const Block& root = *own.body->as<Block>();
  std::vector<BufferView> views;
  for (const KernelParam& param : own.params) {
    const Buffer described = intrinsic.description->params[views.size()].buffer;
    if (!matcher.tiles.contains(described))
      fail("the description must use its buffer ", described->name);
    const Tile& tile = matcher.tiles[described];
    std::vector<Range> ranges = point(tile.buffer, tile.origin).ranges.to_vector();
    const size_t extra = ranges.size() - described->shape.size();
    for (size_t i = extra; i < ranges.size(); ++i)
      ranges[i].extent = cast(described->shape[i - extra], ranges[i].min->dtype);
    views.push_back({param.buffer, {tile.buffer, ranges}});
  }
  block.views = views;
  block.body = with_fresh_loops(root.body);
  block.allocations = root.allocations;
  for (const NamedAttr& entry : root.annotations) {
    if (!block.annotations.has(entry.name))
      block.annotations = block.annotations.with(entry.name, entry.value);
  }
  return {Edits().replace(place, make(block)).result()};
}

}  // namespace relax::schedule

// Lays a buffer out anew, and has every block follow.
//
//   A = T.Buffer((16,));  A[i] = 0    =>    A = T.Buffer((4, 4));  A[i // 4, i % 4] = 0

#include "core/arith/preimage.h"
#include "core/schedule/rewriting.h"
#include "core/tir/dependence.h"

namespace relax::schedule {

namespace {

// The places of the new layout to which no element is moved.
class Padding {
 public:
  Padding(const PrimFunc* function, Buffer old, Buffer buffer, const IndexMap& map,
          const IndexMap& value)
      : tree_(function), old_(old), buffer_(buffer), value_(value) {
    for (const Scalar size : buffer->shape) {
      const Range range{int_imm(0, size->dtype), size};
      loops_.push_back({scalar_var(cat("axis", loops_.size()), size->dtype), range});
      axes_.push_back({scalar_var(cat("v_", loops_.back().var->name), size->dtype), range,
                       AxisKind::Spatial, loops_.back().var});
    }
    const auto found =
        preimage(map, old->shape, tir::counters_of(axes_), tir::facts_at(tree_.root()));
    if (!found || value.outputs.size() != 1 || value.outputs[0]->dtype != buffer->dtype)
      fail("pad_value must give one ", buffer->dtype, ", for a map that can be inverted");
    source_ = *found;
  }

  const PrimFunc* filled() const {
    const Place& root = tree_.root();
    const Places writers = tir::writers_of(buffer_, root);
    const Scalars position = map_each(axes_, [](const BlockAxis& axis) { return axis.var; });
    const Scalar value = image_of(value_, position)[0];
    if (writers.empty()) {
      const Scalar holds =
          logical_or(logical_not(source_.is_padding), equal(load(buffer_, position), value));
      const Stmt promise =
          make(Evaluate{{}, intrinsic(intrinsics::assume, dtypes::boolean, {holds})});
      return Edits()
          .insert_before(*root.statements()[0], stage("_assumptions", promise, {}))
          .result();
    }
    const Place& last = *writers.back();
    const Place* top = last.loops().empty() ? &last : last.loops()[0];
    if (writers.size() == 1 && writes_all_at_once(last)) {
      Block block = *last.block();
      ScalarMap old_axes;
      for (const BlockAxis& axis : block.axes)
        old_axes.emplace(axis.var, source_.index[old_axes.size()]);
      const Scalar element = substitute(block.body->as<Store>()->value, old_axes);
      block.axes = axes_;
      block.body =
          make(Store{{}, buffer_, position, if_then_else(source_.is_padding, value, element)});
      return Edits().replace(*top, nest(loops_, with_fresh_regions(block))).result();
    }
    ScalarMap in_loops;
    for (const BlockAxis& axis : axes_) in_loops[axis.var] = axis.value;
    return Edits()
        .insert_after(*top, stage("_padding", make(Store{{}, buffer_, position, value}),
                                  substitute(source_.is_padding, in_loops)))
        .result();
  }

 private:
  // One assignment, in a loop for each dimension of the old layout.
  bool writes_all_at_once(const Place& writer) const {
    const Block& block = *writer.block();
    const Places loops = writer.loops();
    const auto* store = block.body->as<Store>();
    if (!store || block.init || block.predicate || loops.size() != old_->shape.size() ||
        block.axes.size() != loops.size() || tir::reads(block, buffer_))
      return false;
    ScalarMap old_axes;
    for (size_t i = 0; i < loops.size(); ++i) {
      const For& loop = *loops[i]->loop();
      if (loops[i]->statements().size() > 1 || loop.loop_kind != LoopKind::Serial ||
          block.axes[i].value != loop.var || !is_int(loop.range.min, 0) ||
          !same(loop.range.extent, old_->shape[i]))
        return false;
      old_axes[block.axes[i].var] = source_.index[i];
    }
    Analyzer facts;
    for (const BlockAxis& axis : axes_) facts.bind(axis.var, axis.domain);
    return std::ranges::equal(store->indices, axes_, [&](Scalar index, const BlockAxis& axis) {
      return facts.proves_equal(substitute(index, old_axes), axis.var);
    });
  }

  Stmt stage(std::string_view suffix, Stmt body, Scalar predicate) const {
    Block block{{}, cat("buffer_", buffer_->name, suffix), axes_, body};
    block.predicate = predicate;
    return nest(loops_, with_fresh_regions(block));
  }

  tir::Tree tree_;
  Buffer old_;
  Buffer buffer_;
  IndexMap value_;
  std::vector<Counter> loops_;
  std::vector<BlockAxis> axes_;
  Preimage source_;
};

}  // namespace

Scheduled transform_layout(const Place& block, Buffer buffer, const IndexMap& map,
                           const IndexMap* padding, bool assumes_one_to_one) {
  if (map.inputs.size() != buffer->shape.size())
    refuse(block, buffer->name, " has ", counted(buffer->shape.size(), "dimension"),
           ", and the map must take as many");
  const Analyzer facts = tir::facts_at(block.root());
  std::vector<Counter> positions;
  for (const Scalar input : map.inputs)
    positions.push_back({input, {int_imm(0, input->dtype), buffer->shape[positions.size()]}});
  AffineReader reader(positions, {}, facts);
  if (!assumes_one_to_one && !reader.is_one_to_one(map.outputs))
    fail(
        "the map must give each element a place of its own, by splitting, fusing and reordering "
        "the indices");
  const Scalars shape = shape_of_image(positions, map.outputs, facts);
  BufferNode node = *buffer;
  node.shape = shape;
  node.strides = {};
  const Buffer laid_out = make_buffer(node);
  const Stmt body =
      tir::with_elements_moved(block.root().stmt, facts, [&](Scalar element, const Analyzer& here) {
        if (element->buffer != buffer) return element;
        return load(laid_out, tir::simplified(image_of(map, element->operands), here));
      });
  const PrimFunc* result = with_buffer(*block.function, body, buffer, laid_out);
  if (!padding || facts.proves_equal(product_of(shape), product_of(buffer->shape))) return {result};
  return {Padding(result, buffer, laid_out, map, *padding).filled()};
}

}  // namespace relax::schedule

// Lays a buffer out anew, and has every block follow.
//
//   A = T.Buffer((16,));  A[i] = 0    =>    A = T.Buffer((4, 4));  A[i // 4, i % 4] = 0

#include "core/schedule/rewriting.h"

namespace relax::schedule {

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
  if (padding && !facts.proves_equal(product_of(shape), product_of(buffer->shape)))
    unsupported("filling the padding with pad_value is not supported");

  BufferNode node = *buffer;
  node.shape = shape;
  node.strides = {};
  const Buffer laid_out = make_buffer(node);
  const Stmt body =
      tir::with_elements_moved(block.root().stmt, facts, [&](Scalar element, const Analyzer& here) {
        if (element->buffer != buffer) return element;
        return load(laid_out, tir::simplified(image_of(map, element->operands), here));
      });
  return {with_buffer(*block.function, body, buffer, laid_out)};
}

}  // namespace relax::schedule

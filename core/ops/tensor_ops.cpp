#include "core/ops/tensor_ops.h"

namespace relax {
namespace {

std::vector<Op> all_families() {
  // The records' default values outlive whichever run first asks for them.
  static Arena arena;
  const ArenaScope scope(arena);

  using namespace ops;
  std::vector<Op> records;
  for (
      const auto family :
      {unary_ops,        binary_ops,    activation_ops,       reduction_ops,     linear_algebra_ops,
       creation_ops,     reshaping_ops, permuting_ops,        joining_ops,       repeating_ops,
       indexing_ops,     slicing_ops,   layout_transform_ops, normalization_ops, convolution_ops,
       pooling_ops,      padding_ops,   resizing_ops,         einsum_ops,        attention_ops,
       quantization_ops, ordering_ops,  training_ops,         gradient_ops,      scattering_ops,
       searching_ops,    grid_ops,      pooling_backward_ops, suppression_ops,   box_decoding_ops,
       region_ops}) {
    for (Op& record : family()) records.push_back(std::move(record));
  }
  return records;
}

}  // namespace

std::vector<const Op*> tensor_ops() {
  static const std::vector<Op> records = all_families();
  return map_each(records, [](const Op& record) { return &record; });
}

}  // namespace relax

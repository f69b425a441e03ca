// The operators that compute on tensors. Each family has a file of its own.
#pragma once

#include <vector>

#include "core/builder/op.h"

namespace relax {

std::vector<const Op*> tensor_ops();

namespace ops {

std::vector<Op> unary_ops();
std::vector<Op> binary_ops();
std::vector<Op> activation_ops();
std::vector<Op> reduction_ops();
std::vector<Op> linear_algebra_ops();
std::vector<Op> creation_ops();
std::vector<Op> reshaping_ops();
std::vector<Op> permuting_ops();
std::vector<Op> joining_ops();
std::vector<Op> repeating_ops();
std::vector<Op> indexing_ops();
std::vector<Op> slicing_ops();
std::vector<Op> layout_transform_ops();
std::vector<Op> normalization_ops();
std::vector<Op> convolution_ops();
std::vector<Op> pooling_ops();
std::vector<Op> padding_ops();
std::vector<Op> resizing_ops();
std::vector<Op> einsum_ops();
std::vector<Op> attention_ops();
std::vector<Op> quantization_ops();
std::vector<Op> ordering_ops();
std::vector<Op> training_ops();
std::vector<Op> gradient_ops();
std::vector<Op> scattering_ops();
std::vector<Op> searching_ops();
std::vector<Op> grid_ops();
std::vector<Op> pooling_backward_ops();
std::vector<Op> suppression_ops();
std::vector<Op> box_decoding_ops();
std::vector<Op> region_ops();

}  // namespace ops
}  // namespace relax

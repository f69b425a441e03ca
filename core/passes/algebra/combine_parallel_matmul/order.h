// Second stage of CombineParallelMatmul: a joint product has to wait for all of its weights.
#pragma once

#include "core/builder/builder.h"
#include "core/passes/algebra/combine_parallel_matmul/branches.h"

namespace relax::passes::algebra {

// The positions of `block`, with the results of each fan put off, along with whatever needs them,
// until its operands are there. A fan that would wait for itself loses its branches. `builder`
// stands at the start of the block.
std::vector<size_t> order_around(std::vector<Fan>& fans, const BindingBlock& block,
                                 const Builder& builder, Refusals& decline);

}  // namespace relax::passes::algebra

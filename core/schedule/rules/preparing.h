// What rules do first: bring a function into a plain form, and see what it computes.
#pragma once

#include "core/ir/target.h"
#include "core/schedule/rules/plan.h"

namespace relax::schedule {

// The sizes that suit a kind of GPU are known for these two alone; any other fails.
bool is_cuda_not_webgpu(const Target& target);

bool is_reduction(const Block& block);
// How many of the function's blocks reduce.
size_t count_reductions(const Place& root);

std::vector<Scalar> axes_in(const Region& region, const Block& block);

// `lambda axes: outputs(axes)`, over as many as `axes` has.
Attr axis_map(List<BlockAxis> axes, FunctionRef<std::vector<Scalar>(Scalars inputs)> outputs);

// Gives each block a loop for each axis of more than one step, and inlines what can be. Gives the
// blocks that are left; none where the function has been scheduled, or has blocks in blocks.
Refs prepared_blocks(Plan& plan);

// The loops of a block with one for each axis, by the kind of that.
Refs loops_of_kind(Plan& plan, Ref block, AxisKind kind);

// The order in which a block's axes go through memory, in the buffer that it reads with most of them.
// Threads that are neighbours should read neighbouring elements.
struct MemoryOrder {
  struct Step {
    size_t axis;
    int64_t pack;  // That many steps of the axis read one element, as of packed weights.
  };
  std::vector<Step> steps;  // The slowest first.
};
std::optional<MemoryOrder> memory_order(const Block& block);

// One sum, and perhaps a block that uses its result.
struct SumAndConsumer {
  Ref sum;
  Ref consumer;  // May be null.
  MemoryOrder order;
};
// Prepares the blocks to see whether they are that.
std::optional<SumAndConsumer> as_sum_and_consumer(Plan& plan);

// The largest of `candidates`, which fall, that divides `size`; else 1.
int64_t largest_factor(Scalar size, std::initializer_list<int64_t> candidates, int64_t times = 1);

// Whether a consumer reads each element of the result many times.
bool spreads_result(const Block& consumer, const Block& producer);

}  // namespace relax::schedule

// Whole-tensor steps that many operators' kernels are put together from. Each adds one stage, named
// as TVM names it.
#pragma once

#include "core/builder/kernel.h"

namespace relax::ops {

Tensor full(Kernel& k, Scalars shape, Scalar value);
Tensor each_element(Kernel& k, Tensor x, FunctionRef<Scalar(Scalar)> formula);
Tensor each_element(Kernel& k, Name stage, Tensor x, FunctionRef<Scalar(Scalar)> formula);
// The intrinsic `function`, such as "sqrt", of each element.
Tensor apply(Kernel& k, Name function, Tensor x);
Tensor error_function(Kernel& k, Tensor x);
Tensor converted(Kernel& k, Tensor x, DType dtype);
// `x`, or as int64 where a sum of its integers would soon overflow.
Tensor wide_enough_to_average(Kernel& k, Tensor x);

// `x` at position `index` of a result of `shape` that it is broadcast to.
Scalar read_broadcast(Tensor x, Scalars shape, const Index& index);
Index broadcast_index(Scalars sizes, Scalars shape, const Index& index);
Scalars broadcast_shape(Kernel& k, Scalars a, Scalars b);
Tensor broadcast_to(Kernel& k, Tensor x, Scalars shape);
Tensor each_pair(Kernel& k, Name stage, Tensor a, Tensor b,
                 FunctionRef<Scalar(Scalar, Scalar)> formula);
Tensor add(Kernel& k, Tensor a, Tensor b);
Tensor subtract(Kernel& k, Tensor a, Tensor b);
Tensor multiply(Kernel& k, Tensor a, Tensor b);
Tensor divide(Kernel& k, Tensor a, Tensor b);

// The loops of a reduction of `shape` along some axes, and where they meet in the operand.
struct ReductionAxes {
  // With `keepdims`, each axis that is reduced stays in the result, with size 1.
  ReductionAxes(Scalars shape, const std::vector<size_t>& along, bool keepdims);

  Axes kept;
  Axes reduced;
  Index source;
};
Tensor reduce_along(Kernel& k, Reducer reducer, Tensor x, const std::vector<size_t>& axes,
                    bool keepdims = false);
Tensor mean_along(Kernel& k, Tensor x, const std::vector<size_t>& axes, bool keepdims = false);
// Where the element is that `beats` all others, as `position` counts. Of equal ones, the first.
Tensor position_of_best(Kernel& k, Name stage, ScalarKind beats, const Axes& kept,
                        const Axes& reduced, Scalar position, Scalar element);

// One value for each line of `shape` along `axis`. `term` gets a position in the line, and the
// line's.
Tensor reduce_lines(Kernel& k, Name stage, Reducer reducer, Scalars shape, size_t axis,
                    FunctionRef<Scalar(const Index&, const Index&)> term);
// Subtracting it from each line keeps the exponentials from overflowing.
Tensor peak_of_lines(Kernel& k, Tensor x, size_t axis);
// Each element over the sum of its line.
Tensor shares_of_lines(Kernel& k, Tensor x, size_t axis);
Tensor softmax(Kernel& k, Tensor x, size_t axis);

// Between an index into `shape` and its offset in row-major order.
Scalar offset_of(const Index& index, Scalars shape);
Index index_at(Scalar offset, Scalars shape);
// The same without a remainder on the first axis, which an offset inside the tensor does not need.
Index unwrapped_index_at(Scalar offset, Scalars shape);

bool is_empty(Scalars shape);
Tensor reshape(Kernel& k, Tensor x, Scalars shape);
// Axis i of the result is axis `order[i]` of `x`.
Tensor transpose(Kernel& k, Tensor x, const std::vector<size_t>& order);
Tensor last_axis_first(Kernel& k, Tensor x);
// For each of `indices`, the element that it names along `axis`.
Tensor gather(Kernel& k, Tensor x, size_t axis, Tensor indices);

// How many elements go before and after each axis.
struct Margin {
  bool is_empty() const { return is_int(before, 0) && is_int(after, 0); }

  Scalar before = int_imm(0);
  Scalar after = int_imm(0);
};
Scalars padded_shape(Kernel& k, Scalars shape, const std::vector<Margin>& margins);
Tensor pad(Kernel& k, Name stage, Tensor x, const std::vector<Margin>& margins, Scalar fill);
// Tests only the sides that have a margin, and gives `x` itself where none has.
Tensor pad_for_pooling(Kernel& k, Tensor x, const std::vector<Margin>& margins, Scalar fill);

// All of `conditions`, of which there is at least one.
Scalar all_of(const std::vector<Scalar>& conditions);

}  // namespace relax::ops

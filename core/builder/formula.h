// What kernels are written in: tensors that are read by index, and the axes that indices run over.
#pragma once

#include <vector>

#include "core/ir/scalar_ops.h"
#include "core/ir/tir.h"

namespace relax {

using Index = std::vector<Scalar>;

// An operand of a kernel, or the result of one of its stages.
class Tensor {
 public:
  explicit Tensor(Buffer buffer) : buffer_(buffer) {}
  // A tensor of rank 0 that needs no memory: reading it gives `value`.
  Tensor(Scalar value) : value_(value) {}

  Scalar operator[](const Index& index) const { return buffer_ ? load(buffer_, index) : value_; }

  Buffer buffer() const { return buffer_; }
  Scalars shape() const { return buffer_ ? buffer_->shape : Scalars(); }
  size_t rank() const { return shape().size(); }
  DType dtype() const { return buffer_ ? buffer_->dtype : value_->dtype; }

 private:
  Buffer buffer_ = nullptr;
  Scalar value_;
};

// A loop called `name`, and the variable that stands for it in formulas.
struct Axis {
  Axis(Name name, Scalar extent)
      : name(name), extent(extent), var(scalar_var(cat("v_", name), extent->dtype)) {}

  Name name;
  Scalar extent;
  Scalar var;
  Scalar start{};  // Null for 0.
};
using Axes = std::vector<Axis>;

// One axis for each size: ax0, ax1, ... for the prefix "ax".
inline Axes axes_over(Scalars shape, std::string_view prefix = "ax") {
  Axes axes;
  for (const Scalar size : shape) axes.emplace_back(cat(prefix, axes.size()), size);
  return axes;
}

inline Index index_of(const Axes& axes) {
  return map_each(axes, [](const Axis& axis) { return axis.var; });
}

// One block of a kernel with the loops around it: `outputs[position] = values`.
struct Stage {
  Name name;
  Axes spatial;
  Axes reduced;
  std::vector<Buffer> inputs;  // In the order that the formula reads them.
  std::vector<Buffer> outputs;
  Index position;
  std::vector<Scalar> values;
  std::vector<Scalar> initial_values;  // Of a reduction.
  Attrs annotations;
};

}  // namespace relax

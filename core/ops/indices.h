// Positions along an axis, as the operators that index and slice take them.
#pragma once

#include "core/builder/op.h"
#include "core/ir/scalar_ops.h"

namespace relax::ops {

// A negative index counts from the end.
Scalar from_start(Scalar index, Scalar size);

// Whether `indices` are written into the module, and are all from 0 to below `size`, which may be
// null for no limit.
bool are_within(Expr indices, Scalar size);

// Python's begin:end:stride of an axis of `size`.
struct Slice {
  using Choice = Scalar (*)(Scalar condition, Scalar then_value, Scalar else_value);

  // Where its first element is.
  Scalar first(Choice choose = if_then_else) const;
  // Negative where the slice ends before it begins.
  Scalar signed_length(Choice choose = if_then_else) const;
  // Whether that can be, for some values of the symbolic sizes.
  bool may_be_reversed() const;

  Scalar size;
  Scalar begin;
  Scalar end;
  Scalar stride;
};

}  // namespace relax::ops

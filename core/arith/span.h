// Interval arithmetic whose ends are expressions: as k runs over range(4), i * 4 + k spans i * 4 to
// i * 4 + 3.
#pragma once

#include "core/arith/analyzer.h"
#include "core/support/scoped_map.h"

namespace relax {

// From `low` to `high`, both included. An end that is not known is null.
struct Span {
  Scalar low;
  Scalar high;

  bool is_point() const { return low && same(low, high); }
};

// The variables that vary. Any other stands for itself.
using VariableSpans = ScopedMap<Scalar, Span>;

// `facts` are of the variables that do not vary.
Span span_of(Scalar scalar, const VariableSpans& variables, const Analyzer& facts = {});
Span span_of(Range range, const VariableSpans& variables, const Analyzer& facts = {});
Span hull(Span a, Span b);

// An end that is not known becomes the end of an axis of `size` elements.
Range to_range(Span span, Scalar size);

}  // namespace relax

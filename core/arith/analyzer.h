#pragma once

#include "core/ir/tir.h"

namespace relax {

// Simplifies and proves integer expressions, given what it has been told of their variables.
class Analyzer {
 public:
  // `var` takes the values of `range`, as a loop variable or a block axis does.
  void bind(Scalar var, Range range);
  // As a tensor's size is.
  void assume_non_negative(Scalar size);

  // The form that TVM prints.
  Scalar simplify(Scalar scalar) const;
  // False means "not proved", which is not "proved false".
  bool proves(Scalar condition) const;
  bool proves_equal(Scalar a, Scalar b) const;
};

}  // namespace relax

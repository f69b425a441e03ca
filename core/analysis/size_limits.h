// What a function's attributes promise about the symbolic sizes in its signature.
#pragma once

#include "core/arith/analyzer.h"
#include "core/arith/span.h"
#include "core/ir/expr.h"

namespace relax {

// From "tir_var_upper_bound", "tir_var_lower_bound" and "tir_non_negative_var".
class SizeLimits {
 public:
  explicit SizeLimits(const Function* function);

  // A literal if there is one that `size` cannot exceed, or else an expression over the sizes that
  // have no limit. At worst it is `size` itself.
  Scalar largest(Scalar size) const;
  // The lower bound of the variable `size`; 0 where it has none.
  int64_t smallest(Scalar size) const {
    return lower_.has(size->name) ? lower_.at(size->name).to_int() : 0;
  }
  const Analyzer& analyzer() const { return analyzer_; }

 private:
  Attrs lower_;
  Analyzer analyzer_;
  VariableSpans spans_;
  ScalarMap stand_ins_;  // From a size that is not negative to a variable that says so, and back.
  ScalarMap originals_;
};

// The names in the list that is `function`'s attribute `key`, if it has one.
std::vector<Name> names_in_attr(const Function* function, std::string_view key);

}  // namespace relax

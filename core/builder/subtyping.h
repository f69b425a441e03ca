// How types relate: which is more exact, and what is left of one outside its scope.
#pragma once

#include "core/arith/analyzer.h"
#include "core/ir/expr.h"

namespace relax {

// How a value of one type fits where another is expected. Worse fits come first.
enum class Fit : uint8_t {
  Never,     // No value has both types.
  TooVague,  // The value's type says less than is expected.
  Unproved,  // Only symbolic sizes stand in the way.
  Always,
};

Fit fit(StructInfo expected, StructInfo actual, const Analyzer& analyzer = {});
inline bool is_subtype(StructInfo actual, StructInfo expected) {
  return fit(expected, actual) == Fit::Always;
}

// The most exact type that covers both.
StructInfo common_supertype(StructInfo a, StructInfo b, const Analyzer& analyzer);

// Gives each symbolic variable its value from `value_of`, and forgets the shapes that mention one
// for which it gives null. Shapes held in variables are kept only if `keeps` says so.
StructInfo erase_undefined(StructInfo sinfo, FunctionRef<Scalar(Scalar)> value_of,
                           FunctionRef<bool(const Var*)> keeps);

// Adds to `sizes` what `actual` says of the variables that stand alone as sizes in `expected`.
void match_sizes(StructInfo expected, StructInfo actual, ScalarMap& sizes);

// A quick look at an argument. True means that no values of the sizes make its fit `Never`; false
// means nothing.
bool plainly_may_fit(StructInfo expected, StructInfo actual);

// Fails where no value of type `actual` can be cast so.
void check_cast(StructInfo actual, StructInfo cast, const Analyzer& analyzer);

// Fails where the arguments cannot fit a function of type `callee`.
void check_arguments(std::string_view callee_name, StructInfo callee, List<StructInfo> args,
                     const Analyzer& analyzer);

// The result of calling a function of type `callee`; fails where the arguments cannot fit.
StructInfo call_result(std::string_view callee_name, StructInfo callee, List<StructInfo> args,
                       const Analyzer& analyzer);

}  // namespace relax

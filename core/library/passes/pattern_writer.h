#pragma once

#include "core/analysis/patterns/pattern.h"

namespace relax {

// One node of a pattern in the words of `relax.dpl`, given the Python for its `parts`. Empty where
// TVM has no such pattern.
std::string write_pattern_node(const dpl::PatternNode& node, const std::vector<std::string>& parts);

// Python for a struct info. The script defines `struct_info`, which gives equal names one variable.
std::string write_struct_info(StructInfo sinfo);

// Python for a constant or a variable. Empty for any other expression.
std::string write_leaf(Expr expr);

}  // namespace relax

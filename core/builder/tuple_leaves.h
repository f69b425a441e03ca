// Going through the tensors of a value that may be a tuple, nested to any depth.
#pragma once

#include "core/ir/expr.h"

namespace relax {

// The field's index at each level, outermost first. Empty for a value that is no tuple.
using FieldPath = std::vector<size_t>;

// The field itself of a tuple that is written out, and else a read of it.
Expr field_at(Expr tuple, size_t index);

// `value`, of type `type`, with each part that is no tuple replaced by what `change` gives for it.
// A tuple in which nothing changes comes back as it is. Nothing is normalised.
Expr rewrite_leaves(Expr value, StructInfo type,
                    FunctionRef<Expr(Expr leaf, StructInfo type, const FieldPath&)> change);

}  // namespace relax

// Shapes and indices as plain lists, with one entry for each axis.
#pragma once

#include <vector>

#include "core/arith/analyzer.h"
#include "core/ir/scalar_ops.h"

namespace relax::ops {

Scalar product_of(Scalars sizes);
// Whether two shapes have the same symbolic sizes, and numbers with the same product. This settles
// most reshapes without the analyzer.
bool plainly_hold_as_many(Scalars a, Scalars b);
// Takes each variable in `parts` to be a size of at least 1.
Analyzer with_positive_sizes(Scalars parts);
bool proves_equal(const Analyzer& analyzer, Scalars a, Scalars b);

std::vector<size_t> all_axes(size_t rank);
// The axes that exchange the last two of `rank`, which is at least 2.
std::vector<int64_t> transposition(int rank);

std::vector<Scalar> concatenated(std::initializer_list<Scalars> parts);
// Copies of a shape or an index with one entry changed.
std::vector<Scalar> with_entry(Scalars entries, size_t position, Scalar value);
std::vector<Scalar> with_inserted(Scalars entries, size_t position, Scalar value);
std::vector<Scalar> without_entry(Scalars entries, size_t position);
// The entries at `positions`, and all the others.
std::vector<Scalar> entries_at(Scalars entries, const std::vector<size_t>& positions);
std::vector<Scalar> entries_except(Scalars entries, const std::vector<size_t>& positions);

}  // namespace relax::ops

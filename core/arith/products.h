// Products of symbolic sizes, which sums treat as single terms.
#pragma once

#include "core/arith/sum.h"

namespace relax {

// `a * b` with its factors in a row and its literals gathered: (n * 2) * (m * 3) is n * m * 6.
Sum multiply_factors(Scalar a, Scalar b);

// A quotient or remainder without the factors that both sides share: n * m * 4 // (m * 2) is n * 2.
// Null where they share none.
Scalar cancel_factors(ScalarKind kind, Scalar a, Scalar b);

// `product` divided by `factor`, where that is one of its factors or several. Else null.
Scalar without_factor(Scalar product, Scalar factor);

}  // namespace relax

// How a kernel's outputs depend on its inputs, which decides what it can fuse with.
#pragma once

#include "core/ir/expr.h"

namespace relax {

// From the easiest to fuse to the hardest. The numbers are those of the attribute "op_pattern".
enum class OpPattern : uint8_t {
  Elementwise = 0,  // out[i, j] = f(x[i, j])
  Broadcast = 1,    // out[i, j] = f(x[j])
  Injective = 2,    // out[i, j] = x[j, i]: each output has its own place in the input.
  Reduction = 3,    // out[i] += x[i, k]
  OutputElementwiseFusable =
      4,       // Such as matmul: elementwise work may follow, and nothing precede.
  Tuple = 7,   // Never inferred, but FuseOps honours it where it is written.
  Opaque = 8,  // Fuses with nothing.
};

OpPattern op_pattern_of(const PrimFunc* kernel);

}  // namespace relax

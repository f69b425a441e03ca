// The stages of CombineParallelMatmul, in the order that they run.
#pragma once

#include "core/analysis/aliasing/aliasing.h"
#include "core/builder/builder.h"
#include "core/passes/algebra/algebra.h"
#include "core/passes/algebra/identities.h"

namespace relax::passes::algebra {

// branches.cpp: which products of a block can become one.

// A product, with the bias and the activation after it where all of its fan have them.
struct Branch {
  const Call* product;
  size_t result;  // The position, in the block, of its last binding.
  Origins origins;
  std::vector<size_t> members;  // The positions of all its bindings.
  Expr bias = nullptr;
  bool adds_to_bias = false;  // Written `bias + product`.

  Expr weight() const { return product->args[1]; }
  Scalar width() const { return weight()->sinfo->dims->back(); }
};

// Products with the same left operand.
struct Fan {
  Expr input;
  std::vector<Branch> branches;
  const Op* activation = nullptr;
};

// Those of two or more products, in the order of their first.
std::vector<Fan> find_fans(const BindingBlock& block);

// The parts of `fan` whose weights can be joined, each in the order to join them in.
std::vector<Fan> joinable_parts(const Fan& fan, Refusals& decline);

// order.cpp: a joint product has to wait for all of its weights.

// The positions of `block`, with the results of each fan put off, along with whatever needs them,
// until its operands are there. A fan that would wait for itself loses its branches. `builder`
// stands at the start of the block.
std::vector<size_t> order_around(std::vector<Fan>& fans, const BindingBlock& block,
                                 const Builder& builder, Aliasing& aliasing, Refusals& decline);

}  // namespace relax::passes::algebra

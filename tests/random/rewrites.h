// Small models with softmax, masks and batch_norm, each with one line written in a second way.
#pragma once

#include <cstdint>
#include <string>

namespace relax::random_programs {

struct Rewrite {
  std::string before;
  std::string after;
};

// Another activation, operands swapped or a factor of 1.01, where that changes what is computed.
Rewrite wrong_rewrite(uint32_t seed);
// The same mathematics, which mostly rounds differently.
Rewrite right_rewrite(uint32_t seed);

}  // namespace relax::random_programs

// Random modules with few operators and much structure, for testing passes: branches, closures,
// private functions, tuples, casts, in-place calls and repeated work. Each comes with a random pipeline.
#pragma once

#include <random>

#include "tests/random/generator.h"

namespace relax::random_programs {

// The same on every machine, which the standard distributions are not.
class Dice {
 public:
  explicit Dice(uint32_t seed) : engine_(seed) {}

  size_t below(size_t limit) { return engine_() % limit; }
  bool one_in(size_t count) { return below(count) == 0; }
  std::string pick(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }

 private:
  std::mt19937 engine_;
};

struct Traits {
  bool is_symbolic;  // The first axis is `n`.
  bool is_image;     // Values have four axes and meet convolutions; else two, and matmuls.
  bool is_loss;      // One dataflow block that ends in a scalar, as Gradient wants.
  bool has_weights;  // `num_input` marks the later parameters as weights.
  bool overwrites;   // It has in-place calls and views.
};

struct Trial {
  Program program;
  std::string passes;
};

Trial generate_trial(uint32_t seed);

std::string random_pipeline(Dice& dice, const Traits& traits);

}  // namespace relax::random_programs

// A moment of what `npm run fuzz` does, the same on every run.

#include <gtest/gtest.h>

#include "tests/fuzz/mutate.h"
#include "tests/fuzz/targets.h"

namespace relax::fuzz {
namespace {

class Mutation : public testing::TestWithParam<size_t> {};

TEST_P(Mutation, EndsInAResultOrADiagnostic) {
  const Target& target = all_targets()[GetParam()];
  const std::vector<std::string> seeds = target.seeds();
  constexpr uint32_t trials = 400;
  uint32_t reached = 0;
  for (uint32_t trial = 0; trial < trials; ++trial) {
    Dice dice(trial);
    const std::string seed = dice.pick(seeds);
    const std::string donor = dice.pick(seeds);
    const std::string input =
        dice.below(100) < target.garbled_percent ? garble(seed, dice) : mutate(seed, donor, dice);
    ASSERT_NO_THROW(reached += target.feed(input) >= target.aim) << input;
  }
  // Inputs that are all refused, or all still fine, would prove little.
  EXPECT_GT(reached, trials / 10);
  EXPECT_LT(reached, trials);
}

INSTANTIATE_TEST_SUITE_P(All, Mutation, testing::Range(size_t{0}, all_targets().size()),
                         [](const auto& info) {
                           return std::string(all_targets()[info.param].name);
                         });

}  // namespace
}  // namespace relax::fuzz

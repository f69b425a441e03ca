// How well the check tells wrong rewrites from right ones. RELAX_FIRST_SEED chooses other models,
// and has the figures printed.

#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "core/driver/check.h"
#include "tests/random/rewrites.h"

namespace relax {
namespace {

using random_programs::Rewrite;
using Verdict = CheckedState::Verdict;

constexpr uint32_t count = 200;

// Counts the rewrites that get the `wanted` verdict, and describes the others.
uint32_t count_judged(Rewrite (*rewrite_of)(uint32_t), Verdict wanted, std::string& others) {
  const char* given = std::getenv("RELAX_FIRST_SEED");
  const uint32_t first = given ? std::stoul(given) : 0;
  uint32_t judged = 0;
  for (uint32_t seed = first; seed < first + count; ++seed) {
    const auto [before, after] = rewrite_of(seed);
    // Some are checked as kernels, where no operator says what an input is for.
    const char* passes = seed % 4 == 0 ? "get_pipeline('zero')" : "";
    const Run old(before, passes);
    const Run now(after, passes);
    EXPECT_TRUE(old.succeeded() && now.succeeded()) << after;
    const ValueCheck check = check_values(old.module(old.steps().size()),
                                          {{"Rewrite", &now.module(now.steps().size())}});
    if (check.states.at(1).verdict == wanted) {
      ++judged;
    } else {
      others += cat("seed ", seed, ": ", check.states[1].reason, "\n", before, after, "\n");
    }
  }
  if (given) std::cout << others << judged << " of " << count << " are judged rightly\n";
  return judged;
}

TEST(CheckOfRewrites, CatchesNearlyEveryWrongOne) {
  std::string missed;
  EXPECT_GE(count_judged(random_programs::wrong_rewrite, Verdict::Differs, missed),
            count * 98 / 100)
      << missed;
}

TEST(CheckOfRewrites, PassesEveryRightOne) {
  std::string doubted;
  EXPECT_EQ(count_judged(random_programs::right_rewrite, Verdict::Same, doubted), count) << doubted;
}

}  // namespace
}  // namespace relax

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/passes/algebra/algebra.h"
#include "core/script/script.h"

namespace relax::passes {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string two_fans = R"(@R.function
def main(x: R.Tensor((4, 4), "float32"), y: R.Tensor((4, 4), "float32"),
         a: R.Tensor((4, 2), "float32"), b: R.Tensor((4, 2), "float32")):
    with R.dataflow():
        p = R.matmul(x, a)
        q = R.matmul(x, b)
        r = R.matmul(y, b)
        s = R.matmul(y, a)
        R.output(p, q, r, s)
    return (p, q, r, s)
)";

TEST(CombineParallelMatmul, AsksItsCheckOnceForEachFan) {
  std::vector<std::string> asked;
  const CombineCheck check([&](const ParallelMatmuls& fan) {
    const Name input = fan.input->as<Var>()->name;
    asked.push_back(cat(input, " ", fan.weights[0]->as<Var>()->name, " ", fan.biases.size()));
    return input == "y";
  });
  PassContext context;
  const Module combined = combine_parallel_matmul(script::read_module(two_fans), context, &check);
  const std::string text = script::print_module(combined).text;
  EXPECT_THAT(asked, ElementsAre("x a 0", "y b 0"));
  EXPECT_THAT(text, HasSubstr("R.concat((b, a), axis=1)"));
  EXPECT_THAT(text, Not(HasSubstr("R.concat((a, b)")));
  ASSERT_EQ(context.diagnostics.size(), 1U);
  EXPECT_THAT(context.diagnostics[0].message, HasSubstr("the check turned them down"));
}

}  // namespace
}  // namespace relax::passes

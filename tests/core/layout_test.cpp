// What only the C++ API can ask of ConvertLayout.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/builder/op.h"
#include "core/passes/layout/layout.h"
#include "core/script/script.h"

namespace relax {
namespace {

TEST(ConvertLayout, AsksItsCallbackAboutEachCallThatHasARule) {
  const Module module = script::read_module(R"(
@R.function
def main(x: R.Tensor((1, 4, 6, 6), "float32"), small: R.Tensor((4, 4, 1, 1), "float32"),
         large: R.Tensor((4, 4, 3, 3), "float32")):
    with R.dataflow():
        a = R.nn.conv2d(x, small)
        b = R.clip(R.exp(a), 0, 6)
        y = R.nn.conv2d(b, large)
        R.output(y)
    return y
)");
  std::vector<std::string_view> asked;
  PassContext context;
  const Module converted = passes::convert_layout(module, context, [&](const Call* call) {
    asked.push_back(call->op->name);
    const bool is_large = call->args.back()->as<Var>()->name == "large";
    return passes::DesiredLayouts{{"relax.nn.conv2d", {"NHWC", is_large ? "HWIO" : "OHWI"}}};
  });
  EXPECT_THAT(asked, testing::ElementsAre("nn.conv2d", "exp", "nn.conv2d"));
  EXPECT_THAT(script::print_module(converted).text,
              testing::ContainsRegex("kernel_layout=\"OHWI\".*kernel_layout=\"HWIO\""));
}

}  // namespace
}  // namespace relax

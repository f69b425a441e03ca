// Lowering memory and shapes must not change what a program computes.

#include <gtest/gtest.h>

#include <random>

#include "core/driver/report.h"

namespace relax {
namespace {

constexpr std::string_view build = R"(
DataflowUseInplaceCalls()
LegalizeOps()
RewriteDataflowReshape()
ToNonDataflow()
RemovePurityChecking()
CallTIRRewrite()
StaticPlanBlockMemory()
with PassContext(config={"relax.backend.use_cuda_graph": True}):
    RewriteCUDAGraph()
LowerAllocTensor()
KillAfterLastUse()
LowerRuntimeBuiltin()
ComputePrimValue()
VMShapeLower()
)";

// Matrices of one shape that stay alive through every kind of second name.
class AliasingProgram {
 public:
  explicit AliasingProgram(uint32_t seed) : dice_(seed), rows_(seed % 2 ? "n" : "4") {
    const std::string type = cat("R.Tensor((", seed % 2 ? "\"n\"" : "4", ", 4), \"float32\")");
    text = cat("@R.function\ndef main(x: ", type, ", y: ", type, "):\n  n = T.int64()\n");
    if (seed % 4 == 1) text += "  R.func_attr({\"tir_var_upper_bound\": {\"n\": 9}})\n";
    add_block("  ");
    text += cat("  if R.prim_value(", rows_, seed % 3 ? " > 2" : " > 8", "):\n");
    for (const char* after : {"  else:\n", ""}) {
      const std::vector<std::string> outside = visible_;
      add_block("    ");
      text += cat("    chosen = ", visible_.back(), "\n", after);
      visible_ = outside;
    }
    visible_.emplace_back("chosen");
    add_block("  ");
    text += cat("  return (", visible_.back(), ", ", pick(), ")\n");
  }

  std::string text;

 private:
  std::string pick() {
    return visible_[visible_.size() - 1 - dice_() % std::min<size_t>(visible_.size(), 4)];
  }

  void add_block(std::string_view indent) {
    const size_t outside = visible_.size();
    text += cat(indent, "with R.dataflow():\n");
    for (int i = 0; i < 8; ++i) {
      const std::string a = pick();
      const std::string b = pick();
      const std::vector<std::string> values{
          cat("R.add(", a, ", ", b, ")"),
          cat("R.subtract(", a, ", ", b, ")"),
          cat("R.nn.relu(", a, ")"),
          cat("R.sin(", a, ")"),
          cat("R.reshape(R.flatten(", a, "), R.shape([", rows_, ", 4]))"),
          cat("R.match_cast(", a, ", R.Tensor((", rows_, ", 4), \"float32\"))"),
          "pair[0]",
          a};
      if (i % 4 == 0) text += cat(indent, "  pair = (", a, ", ", b, ")\n");
      visible_.push_back(cat("v", count_++));
      text += cat(indent, "  ", visible_.back(), " = ", values[dice_() % values.size()], "\n");
    }
    text += cat(indent, "  R.output(", visible_.back(), ")\n");
    visible_.erase(visible_.begin() + static_cast<ptrdiff_t>(outside), visible_.end() - 1);
  }

  std::mt19937 dice_;
  std::string rows_;
  std::vector<std::string> visible_{"x", "y"};
  int count_ = 0;
};

TEST(Memory, SharingKeepsTheValues) {
  const ReportOptions options{.execute = ExecuteOptions{}};
  for (uint32_t seed = 0; seed < 36; ++seed) {
    const std::string text = AliasingProgram(seed).text;
    const Report before = run_and_report({"program", text}, {"passes", ""}, options);
    ASSERT_TRUE(before.succeeded) << text << before.messages;
    const Report after = run_and_report({"program", text}, {"passes", std::string(build)}, options);
    EXPECT_EQ(after.module, before.module) << text << after.messages;
    EXPECT_EQ(after.messages.find("ill-formed"), std::string::npos) << text << after.messages;
  }
}

}  // namespace
}  // namespace relax

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <string>

#include "core/driver/report.h"
#include "core/driver/run.h"
#include "core/support/text.h"

namespace relax {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view fuse = "LegalizeOps, AnnotateTIROpPattern, FuseOps, FuseTIR";

// The lines of `source`, counted from 1, behind the smallest span of `printed` that holds `needle`
// at its first place after `heading`.
std::set<size_t> lines_behind(std::string_view source, const script::Printed& printed,
                              std::string_view heading, std::string_view needle) {
  const size_t place = printed.text.find(needle, printed.text.find(heading));
  const script::PrintedSpan* smallest = nullptr;
  for (const script::PrintedSpan& span : printed.spans) {
    if (place < span.begin || place >= span.end) continue;
    if (!smallest || span.end - span.begin < smallest->end - smallest->begin) smallest = &span;
  }
  if (!smallest) return {};
  std::set<size_t> lines;
  for (const SourceRange range : smallest->origins.ranges()) {
    lines.insert(1 + std::ranges::count(source.substr(0, range.begin), '\n'));
  }
  return lines;
}

TEST(FusionOrigins, ALineCanBeFollowedToItsBlock) {
  constexpr std::string_view source = R"(@R.function
def main(x: R.Tensor((4, 4), "float32"), w: R.Tensor((4, 4), "float32")):
    with R.dataflow():
        product = R.matmul(x, w)
        shifted = R.add(product, x)
        weights = R.nn.softmax(shifted)
        doubled = R.add(weights, weights)
        result = R.exp(doubled)
        R.output(result)
    return result
)";
  const relax::Run run(source, fuse);
  ASSERT_TRUE(run.succeeded());
  const auto lines = [&](size_t state, std::string_view heading, std::string_view needle) {
    return lines_behind(source, run.print(state), heading, needle);
  };

  EXPECT_THAT(lines(0, "def main(", "R.add(product"), ElementsAre(5));

  // Both additions share one kernel.
  EXPECT_THAT(lines(1, "def main(", "shifted = "), ElementsAre(5));
  EXPECT_THAT(lines(1, "def add(", "T.sblock(\"T_add\")"), ElementsAre(5, 7));

  EXPECT_THAT(lines(3, "def fused_matmul_add(", ".add, "), ElementsAre(5));
  EXPECT_THAT(lines(3, "def main(", ".fused_matmul_add("), ElementsAre(4, 5));

  // Each fused kernel has a copy of its own.
  EXPECT_THAT(lines(4, "def fused_matmul_add(", "T.sblock(\"matmul\")"), ElementsAre(4));
  EXPECT_THAT(lines(4, "def fused_matmul_add(", "T.sblock(\"T_add\")"), ElementsAre(5));
  EXPECT_THAT(lines(4, "def fused_softmax_add_tir_exp(", "T.sblock(\"T_add\")"), ElementsAre(7));
  EXPECT_THAT(lines(4, "def main(", ".fused_matmul_add, "), ElementsAre(4, 5));
}

TEST(FusionOrigins, EqualGroupsShareAKernelBlockByBlock) {
  constexpr std::string_view source = R"(@R.function
def main(x: R.Tensor((4, 4), "float32")):
    with R.dataflow():
        a = R.matmul(x, x)
        b = R.exp(a)
        c = R.matmul(b, b)
        d = R.exp(c)
        R.output(d)
    return d
)";
  const relax::Run run(source, fuse);
  ASSERT_TRUE(run.succeeded());
  const script::Printed fused = run.print(4);
  EXPECT_THAT(lines_behind(source, fused, "def fused_", "T.sblock(\"matmul\")"), ElementsAre(4, 6));
  EXPECT_THAT(lines_behind(source, fused, "def fused_", "T.sblock(\"compute\")"),
              ElementsAre(5, 7));
}

TEST(FusionOrigins, AWrittenBlockKeepsItsOwnPlaceToo) {
  constexpr std::string_view source = R"(@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def clear(x: T.Buffer((4,), "float32"), out: T.Buffer((4,), "float32")):
        for i in range(4):
            with T.sblock("clear"):
                v = T.axis.spatial(4, i)
                out[v] = x[v] - x[v]

    @R.function
    def main(x: R.Tensor((4,), "float32")):
        with R.dataflow():
            a = R.call_tir(Module.clear, (x,), out_sinfo=R.Tensor((4,), "float32"))
            b = R.call_tir(Module.clear, (a,), out_sinfo=R.Tensor((4,), "float32"))
            R.output(b)
        return b
)";
  const relax::Run run(source, fuse);
  ASSERT_TRUE(run.succeeded());
  const script::Printed fused = run.print(4);
  EXPECT_THAT(lines_behind(source, fused, "def fused_", "T.sblock(\"clear\")"), ElementsAre(6, 13));
  EXPECT_THAT(lines_behind(source, fused, "def fused_", "T.sblock(\"clear1\")"),
              ElementsAre(6, 14));
}

TEST(Fusion, ALongChainIsCutIntoEqualGroups) {
  constexpr size_t groups = 40;
  constexpr size_t length = groups * 256;
  std::string source =
      "@R.function\ndef main(v0: R.Tensor((4,), \"float32\")):\n    with R.dataflow():\n";
  for (size_t i = 0; i < length; ++i) source += cat("        v", i + 1, " = R.exp(v", i, ")\n");
  source += cat("        R.output(v", length, ")\n    return v", length, "\n");

  const relax::Run run(source, fuse);
  ASSERT_TRUE(run.succeeded());
  const std::string text = run.print(4).text;
  const auto count = [&](std::string_view needle) {
    size_t found = 0;
    for (size_t at = text.find(needle); at != std::string::npos; at = text.find(needle, at + 1))
      ++found;
    return found;
  };
  EXPECT_EQ(count("@T.prim_func"), 1U);
  EXPECT_EQ(count("R.call_tir("), groups);
  EXPECT_THAT(text, HasSubstr("T.sblock(\"compute255\")"));
}

TEST(Fusion, EveryPairLeftApartHasARemarkAndTheCommandTellsOfRepeatsOnce) {
  std::string source =
      "@R.function\ndef main(v0: R.Tensor((4, 4), \"float32\")):\n"
      "    with R.dataflow():\n";
  for (int i = 1; i <= 50; ++i) source += cat("        v", i, " = R.matmul(v", i - 1, ", v0)\n");
  source += "        R.output(v50)\n    return v50\n";
  const auto messages = [&](bool all_notes) {
    return run_and_report({"input", source},
                          {"passes", "LegalizeOps, AnnotateTIROpPattern, FuseOps"},
                          {.all_notes = all_notes})
        .messages;
  };
  EXPECT_EQ(std::ranges::count(messages(true), '\n'), 49);
  EXPECT_THAT(messages(true), HasSubstr("input:52:9: note: matmul is not fused with matmul"));
  EXPECT_EQ(std::ranges::count(messages(false), '\n'), 2);
  EXPECT_THAT(messages(false), HasSubstr("--all-notes also prints the other 48"));
}

}  // namespace
}  // namespace relax

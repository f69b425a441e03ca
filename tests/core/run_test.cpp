#include "core/driver/run.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/driver/source_text.h"
#include "core/support/limits.h"

namespace relax {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using enum Step::Status;

const std::string twice = R"(@R.function
def main(x: R.Tensor((4,), "float32")):
    a = R.exp(x)
    b = R.exp(x)
    return R.add(a, b)
)";

std::string printed(std::string_view module, std::string_view pipeline = "",
                    bool show_meta = false) {
  const relax::Run run(module, pipeline);
  return run.error() ? run.error()->message : run.print(run.steps().size(), show_meta).text;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string repeat(std::string_view piece, size_t count) {
  return join(std::vector(count, piece), "");
}

std::string function_of(std::string_view body) {
  return cat("@R.function\ndef main(x: R.Tensor((4,), \"float32\")):\n", body);
}

TEST(Run, TheStepsBeforeAFailureStand) {
  const relax::Run run(
      twice,
      "Normalize(); EliminateCommonSubexpr(); DeadCodeElimination(['absent']); ToNonDataflow()");
  EXPECT_THAT(map_each(run.steps(), [](const Step& step) { return step.status; }),
              ElementsAre(Unchanged, Changed, Failed, Skipped));
  EXPECT_FALSE(run.succeeded());
  EXPECT_THAT(run.print(2).text, HasSubstr("R.add(a, a)"));
  EXPECT_EQ(run.print(4).text, run.print(2).text);
}

TEST(Run, AStepThatChangesOnlyTheDevicesHasChangedTheModule) {
  const relax::Run run(R"(@I.ir_module
class Module:
    I.module_global_infos({"vdevice": [I.vdevice("cuda", 0)]})

    @R.function
    def main(x: R.Tensor((4,), "float32")):
        return x
)",
                       R"(UpdateVDevice(tvm.ir.VDevice("cuda", 1), 0)
UpdateVDevice(tvm.ir.VDevice("cuda", 1), 0))");
  EXPECT_THAT(map_each(run.steps(), [](const Step& step) { return step.status; }),
              ElementsAre(Changed, Unchanged));
}

TEST(Run, OnlyAPassThatIsWrittenSaysThatItChangedNothing) {
  const relax::Run run(function_of("    return x\n"),
                       R"(Sequential([FuseTIR(), get_pipeline("zero")]))");
  std::vector<bool> has_note;
  for (const Step& step : run.steps()) {
    if (step.name == "FuseTIR") has_note.push_back(!step.diagnostics.empty());
  }
  EXPECT_THAT(has_note, ElementsAre(true, false));
}

TEST(Run, AMergedBindingHasBothOrigins) {
  const relax::Run run(twice, "EliminateCommonSubexpr(); DeadCodeElimination()");
  const auto sources = map_each(run.print(2).spans.at(0).origins.ranges(), [](SourceRange range) {
    return twice.substr(range.begin, range.end - range.begin);
  });
  EXPECT_THAT(sources, ElementsAre("a = R.exp(x)", "b = R.exp(x)"));
}

TEST(Run, TheLastLineOfEachBranchHasOrigins) {
  const std::string source = R"(@R.function
def main(c: R.Tensor((), "bool"), x: R.Tensor((4,), "float32")):
    if c:
        y = R.exp(x)
    else:
        y = x
    return y
)";
  const relax::Run run(source, "ConvertToDataflow(); Normalize()");
  const script::Printed result = run.print(2);
  const auto sources_of_line_ending = [&](std::string_view end) {
    const auto span = std::ranges::find_if(result.spans, [&](const script::PrintedSpan& span) {
      const std::string text = result.text.substr(span.begin, span.end - span.begin);
      return text.starts_with("y: ") && text.ends_with(end);
    });
    if (span == result.spans.end()) return std::vector<std::string>();
    return map_each(span->origins.ranges(), [&](SourceRange range) {
      return source.substr(range.begin, range.end - range.begin);
    });
  };
  EXPECT_THAT(sources_of_line_ending(" = y_then"), ElementsAre("y = R.exp(x)"));
  EXPECT_THAT(sources_of_line_ending(" = x"), ElementsAre(HasSubstr("if c"), "y = x"));
}

TEST(Run, AConstantHandsItsOriginsToItsUser) {
  const std::string source =
      function_of("    one = R.const(1.0)\n    y = R.add(x, one)\n    return y\n");
  const relax::Run run(source, "CanonicalizeBindings(); DeadCodeElimination()");
  EXPECT_EQ(run.print(2).spans.at(0).origins.ranges().size(), 2U);
}

TEST(Run, TextAsPeopleSaveItGivesTheSameResult) {
  const std::string clean = printed(twice);
  EXPECT_EQ(printed(replace_all(twice, "\n", "\r\n")), clean);
  EXPECT_EQ(printed(replace_all(twice, "\n", "\r")), clean);
  EXPECT_EQ(printed(replace_all(twice, "\n", "  \n\n")), clean);
  EXPECT_EQ(printed(replace_all(twice, "    ", "\t")), clean);
  EXPECT_EQ(printed(replace_all(twice, " ", "\xC2\xA0")), clean);
  EXPECT_EQ(printed("  " + replace_all(twice, "\n", "\n  ")), clean);
  EXPECT_EQ(printed("\xEF\xBB\xBF" + twice), clean);
  EXPECT_EQ(printed(twice.substr(0, twice.size() - 1)), clean);
  EXPECT_EQ(printed("import tvm\nfrom tvm.script import relax as R  # é\n" + twice), clean);
}

TEST(Run, ConstantsSurviveTheMetadata) {
  const std::string shown = printed(function_of("    return R.add(x, R.const([1.5, -2, 1e30, 0.1], "
                                                "\"float32\")), R.const([-1, 63], \"int8\")\n"),
                                    "", true);
  EXPECT_THAT(shown, HasSubstr("load_json"));
  EXPECT_EQ(printed(shown, "", true), shown);
}

TEST(Run, ALongChainDoesNotBecomeDeepRecursion) {
  const std::string chain =
      function_of(repeat("    y = x\n    x = R.exp(y)\n", 10'000) + "    return x\n");
  EXPECT_THAT(
      printed(chain, "EliminateCommonSubexpr(); CanonicalizeBindings(); DeadCodeElimination()"),
      HasSubstr("return x_10000\n"));
}

TEST(Run, NestingIsReadUpToItsLimitAndRefusedPastIt) {
  const auto nested = [](size_t depth) {
    return function_of(cat("    return ", repeat("R.exp(", depth), "x", repeat(")", depth), "\n"));
  };
  EXPECT_THAT(printed(nested(200)), HasSubstr("return gv199\n"));
  EXPECT_THAT(printed(nested(100'000)), HasSubstr("limit of 256"));
  EXPECT_THAT(printed(function_of("    return x" + repeat(" + x", 100'000))),
              HasSubstr("limit of 256"));
  EXPECT_THAT(printed(function_of(repeat("    x = (x, x)\n", 100) + "    return x\n")),
              HasSubstr("past the limit"));
  EXPECT_THAT(printed(twice, "p = Normalize()\n" + repeat("p = Sequential([p, p])\n", 100)),
              HasSubstr("limit of 1000 passes"));
  EXPECT_THAT(printed(twice, "p = Normalize()\n" + repeat("p = Sequential([p])\n", 100)),
              HasSubstr("limit of 32 levels"));
  EXPECT_THAT(printed(function_of("    t = [x]\n" + repeat("    t = [R.exp(t[0])]\n", 1000) +
                                  "    return t[0]\n")),
              HasSubstr("limit of 256"));
  EXPECT_THAT(printed(std::string(limits::input_bytes + 1, ' ')), HasSubstr("limit of 64 MB"));
}

TEST(SourceText, CountsColumnsInUtf16Units) {
  const std::string text = "a\r\n" + repeat("é", 40) + "😀x";
  const SourceText source(text);
  EXPECT_EQ(source.line_of(text.find('x')), 2U);
  EXPECT_EQ(source.column_of(text.find('x')), 43U);
  EXPECT_EQ(source.utf16_offset(text.size()), 46U);
}

}  // namespace
}  // namespace relax

#include "core/driver/reduce.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/driver/reduce/test_command.h"
#include "core/driver/report.h"
#include "core/driver/text_callbacks.h"
#include "core/passes/pipeline/user_passes.h"
#include "core/passes/table.h"
#include "tests/random/structured.h"

namespace relax {
namespace {

using testing::HasSubstr;
using testing::Not;

bool has(const std::string& text, std::string_view piece) {
  return text.find(piece) != std::string::npos;
}

const std::string short_chain = R"(@R.function
def main(x: R.Tensor((8,), "float32")):
    return R.abs(R.exp(R.tanh(x)))
)";

// A chain of 200 calls, of which the 120th and 121st are R.exp and R.sqrt.
std::string long_chain() {
  std::string text = R"(@R.function
def main(y0: R.Tensor((64, 48), "float32"), w: R.Tensor((48,), "float32")):
    with R.dataflow():
)";
  for (int i = 1; i <= 200; ++i) {
    const char* op = "add";
    if (i == 120) op = "exp";
    if (i == 121) op = "sqrt";
    text += cat("        y", i, " = R.", op, "(y", i - 1, *op == 'a' ? ", w)\n" : ")\n");
  }
  return text + "        R.output(y200)\n    return y200\n";
}

TEST(Reduce, ShrinksTheModuleAndThePipelineTogether) {
  const Reduction reduction = reduce({long_chain(), R"(Normalize(); LegalizeOps()
tidy = Sequential([CanonicalizeBindings(), DeadCodeElimination()])
tidy
with PassContext(opt_level=3):
    Sequential([EliminateCommonSubexpr(), AnnotateTIROpPattern(), FoldConstant()])
    FuseOps()  # groups
FuseTIR()
)"},
                                     prints("tir_exp_tir_sqrt"));
  EXPECT_EQ(reduction.bindings, 2);
  EXPECT_EQ(reduction.passes, 3);
  EXPECT_LT(reduction.tests, 100);
  EXPECT_THAT(reduction.smallest.module, HasSubstr("R.Tensor((2, 2), dtype=\"float32\")) ->"));
  EXPECT_THAT(reduction.smallest.pipeline, Not(HasSubstr("tidy")));
}

TEST(Reduce, EveryCandidateIsWellFormedAndOneCallIsLeft) {
  size_t reduced = 0;
  for (uint32_t seed = 0; seed < 30; ++seed) {
    const std::string module = random_programs::generate_trial(seed).program.text;
    if (!has(module, "R.tanh")) continue;
    const Reduction reduction = reduce({module, ""}, [](const Reproducer& candidate) {
      EXPECT_TRUE(relax::Run(candidate.module, "").succeeded()) << candidate.module;
      return has(candidate.module, "R.tanh");
    });
    // In a closure, the `def` is a binding too.
    EXPECT_LE(reduction.bindings, has(reduction.smallest.module, "def local") ? 2 : 1)
        << reduction.smallest.module;
    ++reduced;
  }
  EXPECT_GT(reduced, 10);
}

TEST(Reduce, NoCandidateHasAnImpossibleReshape) {
  const std::string module = R"(@R.function
def main(x: R.Tensor(("n", 4, 6), "float32")):
    n = T.int64()
    return R.reshape(R.exp(x), (n, 24))
)";
  for (const char* passes : {"", "LegalizeOps()"}) {
    const relax::Run run(module, passes);
    const Reduction reduction =
        reduce({run.print(run.steps().size()).text, ""}, [](const Reproducer& candidate) {
          return has(candidate.module, "cls.reshape") || has(candidate.module, "R.reshape");
        });
    EXPECT_EQ(reduction.bindings, 1);
    EXPECT_THAT(reduction.smallest.module, HasSubstr(R"(("n", 4, 6))"));
    EXPECT_THAT(reduction.smallest.module, HasSubstr(R"(("n", 24))"));
  }
}

TEST(Reduce, NoCandidateReadsOutOfBounds) {
  const relax::Run run(R"(@R.function
def main(x: R.Tensor((1, 1, 9), "float32"), w: R.Tensor((1, 1, 3), "float32")):
    return R.nn.conv1d(x, w)
)",
                       "LegalizeOps()");
  const Reduction reduction = reduce({run.print(1).text, ""}, prints("cls.conv1d"));
  EXPECT_FALSE(execute(relax::Run(reduction.smallest.module, "").module(0), {}).error);
}

TEST(Reduce, KeepsThePassesThatALaterOneNeeds) {
  const Reduction reduction =
      reduce({short_chain, "LegalizeOps(); Normalize(); CallTIRRewrite(); LowerAllocTensor()"},
             prints("R.memory.alloc_tensor"));
  EXPECT_THAT(reduction.smallest.pipeline, HasSubstr("CallTIRRewrite"));
  EXPECT_EQ(reduction.passes, 3);
}

TEST(Reduce, KeepsAnErrorAndRefusesWhereThereIsNone) {
  const Reproducer start{long_chain(), R"(Normalize()
UpdateParamStructInfo({"w": R.Tensor((5,), "float32")}))"};
  const Reduction reduction = reduce(start, fails_as(start));
  EXPECT_EQ(reduction.bindings, 1);
  EXPECT_EQ(reduction.passes, 1);
  EXPECT_THROW(fails_as({long_chain(), "Normalize()"}), Diagnostic);
  EXPECT_THROW(reduce(start, prints("R.log")), Diagnostic);
}

TEST(Reduce, KeepsTheValuesThatAProgramsOwnPassChanges) {
  const Pass mistake = text_pass({.name = "Mistake"}, [](std::string text) {
    return has(text, "R.exp") ? text.replace(text.find("R.exp"), 5, "R.cos") : text;
  });
  const Reproducer start{.module = short_chain,
                         .pipeline = "Normalize()\nMistake()\nLegalizeOps()\n",
                         .definitions = {{"Mistake", std::make_shared<PassObject>(mistake)}}};
  const Reduction reduction = reduce(start, differs_as(start, {}));
  EXPECT_EQ(reduction.bindings, 1);
  EXPECT_EQ(reduction.smallest.pipeline, "Mistake()\n");
}

TEST(Reduce, KeepsAnIllFormedResult) {
  const Pass mistake =
      function_pass({.name = "Mistake"}, [](const Function* function, auto&, auto&) {
        return with_attrs(function, function->attrs.with("global_symbol", Name("other")))
            ->as<Function>();
      });
  const Reproducer start{.module = short_chain,
                         .pipeline = "Normalize(); Mistake()",
                         .definitions = {{"Mistake", std::make_shared<PassObject>(mistake)}}};
  const Reduction reduction = reduce(start, goes_wrong_as(start));
  EXPECT_LT(reduction.bindings, 2);
  EXPECT_EQ(reduction.passes, 1);
}

TEST(Reduce, TheCommandSaysWhyThereIsNothingToKeep) {
  const auto refusal = [](const std::string& passes, const ReportOptions& options,
                          const std::string& test = "") {
    const Report report = reduce_and_report({"m", short_chain}, {"passes", passes}, options, test);
    return report.succeeded ? "" : report.messages;
  };
  const ReportOptions check{.check = ExecuteOptions()};
  EXPECT_THAT(refusal("Normalize", {}), HasSubstr("no pass fails or leaves"));
  EXPECT_THAT(refusal("Normalize", check), HasSubstr("no step changes the values"));
  EXPECT_THAT(refusal("FuseOp", check), HasSubstr("passes:1:1: error: there is no pass named"));
  EXPECT_THAT(refusal("Normalize", {.check = ExecuteOptions{.entry = "absent"}}),
              HasSubstr("no function named absent"));
  EXPECT_THAT(refusal("Normalize", {}, "sh -c 'exit 3'"), HasSubstr("it exits 3"));
  EXPECT_THAT(refusal("Normalize", {}, "./no-such-test"), HasSubstr("was not found"));
}

TEST(Reduce, TheCommandNamesAFlagThatItHasNoUseFor) {
  const Report report =
      reduce_and_report({"m", short_chain}, {"passes", ""}, {.time = true}, "grep -qs R.exp");
  EXPECT_TRUE(report.succeeded);
  EXPECT_THAT(report.messages, HasSubstr("# --time has no effect with --reduce\n"));
}

TEST(Reduce, KeepsWhatItHasWhenStopped) {
  size_t tests = 0;
  const Reduction reduction = reduce({long_chain(), ""}, [&](const Reproducer& candidate) {
    if (++tests > 6) throw StopReducing();
    return has(candidate.module, "R.exp");
  });
  EXPECT_THAT(reduction.bindings, testing::AllOf(testing::Gt(1), testing::Lt(200)));
}

TEST(Reduce, ACommandGetsBothFilesAndMayKnowOtherPasses) {
  const Reduction reduction =
      reduce({long_chain(), "Normalize()\nMyOwnPass()\n"},
             passes_test(R"(sh -c 'grep -q R.sqrt "$0" && grep -q MyOwnPass "$1"')"));
  EXPECT_EQ(reduction.bindings, 1);
  EXPECT_EQ(reduction.smallest.pipeline, "MyOwnPass()\n");
}

}  // namespace
}  // namespace relax

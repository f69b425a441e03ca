#include "core/passes/pipeline/user_passes.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/builder/rewriter.h"
#include "core/driver/run.h"
#include "core/driver/text_callbacks.h"
#include "core/ops/registry.h"
#include "core/passes/table.h"

namespace relax {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string model = R"(@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((4,), "float32")):
        with R.dataflow():
            a = R.add(x, x)
            b = R.exp(a)
            R.output(b)
        c = R.add(b, b)
        return c

    @R.function(private=True)
    def unused(x: R.Tensor((4,), "float32")):
        return x
)";

Definitions defining(const Pass& pass) { return {{pass.name, std::make_shared<PassObject>(pass)}}; }

std::string result_of(const relax::Run& run) { return run.print(run.steps().size()).text; }

std::vector<std::string> steps_that_ran(const relax::Run& run) {
  std::vector<std::string> names;
  for (const Step& step : run.steps()) {
    if (step.status != Step::Status::Skipped) names.push_back(step.name);
  }
  return names;
}

Module unchanged(const Module& module, PassContext& /*context*/) { return module; }

// For floats only.
Module double_by_multiplying(const Module& module, PassContext& /*context*/) {
  return rewrite_values(module, [](Expr value, Builder&) -> Expr {
    const Call* sum = as_call_of(op_named("add"), value);
    if (!sum || sum->args[0] != sum->args[1]) return value;
    const Expr two = scalar_constant(float_imm(2, sum->args[0]->sinfo->dtype));
    return call_op(op_named("multiply"), {sum->args[0], two});
  });
}

TEST(UserPasses, AModulePassIsAStepOfThePipeline) {
  const Pass pass = module_pass({.name = "Double"}, double_by_multiplying);
  for (const char* pipeline : {"Double()", "Double", "Sequential([Double()])"}) {
    const relax::Run run(model, pipeline, defining(pass));
    EXPECT_THAT(steps_that_ran(run), ElementsAre("Double"));
    EXPECT_THAT(result_of(run), HasSubstr("R.multiply(b, R.const(2.0, \"float32\"))"));
  }
}

TEST(UserPasses, AnIllFormedResultIsShownWithAWarning) {
  const Pass pass = function_pass({.name = "Rename"}, [](const Function* function, auto&, auto&) {
    return with_attrs(function, function->attrs.with("global_symbol", Name("other")))
        ->as<Function>();
  });
  const relax::Run run(model, "Rename", defining(pass));
  ASSERT_TRUE(run.succeeded());
  ASSERT_EQ(run.steps()[0].diagnostics.size(), 1U);
  EXPECT_EQ(run.steps()[0].diagnostics[0].severity, Severity::Warning);
  EXPECT_THAT(run.steps()[0].diagnostics[0].message, HasSubstr("must be its name"));
}

TEST(UserPasses, AFunctionPassMeetsEachRelaxFunction) {
  const Pass pass = function_pass({.name = "Mark"}, [](const Function* function, auto&, auto&) {
    return with_attrs(function, function->attrs.with("seen", true))->as<Function>();
  });
  const relax::Run run(model, "LegalizeOps(); Mark()", defining(pass));
  for (const Global& global : run.module(2).functions())
    EXPECT_EQ(attrs_of(global.function).has("seen"), global.function->as<Function>() != nullptr);
}

TEST(UserPasses, ABlockPassMeetsOnlyDataflowBlocksAndItsValuesAreInferred) {
  const Pass pass = dataflow_block_pass({.name = "Negate"}, [](BindingBlock block, auto&, auto&) {
    block.bindings = rewrite_each(block.bindings, [](Binding binding) {
      binding.value = call_op(op_named("negative"), {binding.value});
      return binding;
    });
    return block;
  });
  const std::string text = result_of(relax::Run(model, "Negate()", defining(pass)));
  EXPECT_THAT(text, HasSubstr("b: R.Tensor((4,), dtype=\"float32\") = R.negative(lv1)"));
  EXPECT_THAT(text, HasSubstr("c: R.Tensor((4,), dtype=\"float32\") = R.add(b, b)"));
}

TEST(UserPasses, ABlockPassMustKeepTheOutputs) {
  const Pass pass = dataflow_block_pass({.name = "Empty"},
                                        [](auto&, auto&, auto&) { return BindingBlock{true, {}}; });
  const relax::Run run(model, "Empty()", defining(pass));
  EXPECT_THAT(run.steps()[0].diagnostics.at(0).message, HasSubstr("drops b"));
}

TEST(UserPasses, ASequentialHonoursLevelsAndRequiredPasses) {
  const Definitions definitions = defining(module_pass(
      {.name = "Mine", .opt_level = 3, .required = {"relax.transform.DeadCodeElimination"}},
      unchanged));
  const auto steps = [&](std::string_view pipeline) {
    return steps_that_ran(relax::Run(model, pipeline, definitions));
  };
  EXPECT_THAT(steps("Mine()"), ElementsAre("Mine"));
  EXPECT_THAT(steps("Sequential([Mine()])"), ElementsAre());
  for (const char* options : {"opt_level=3", "required_pass=['Mine']"}) {
    EXPECT_THAT(steps(cat("with PassContext(", options, "):\n  Sequential([Mine()])")),
                ElementsAre("DeadCodeElimination", "Mine"));
  }
  EXPECT_THAT(steps("with PassContext(3, disabled_pass=['Mine']):\n  Sequential([Mine()])"),
              ElementsAre());
}

TEST(UserPasses, RequirementsThatGoRoundOrLeadNowhereAreErrors) {
  const Pass stage = module_pass({.name = "Stage", .required = {"Loop"}}, unchanged);
  const relax::Run round(model, "Loop()", defining({.name = "Loop", .stages = {stage}}));
  EXPECT_THAT(round.error().value().message, HasSubstr("nested deeper"));
  const relax::Run nowhere(model, "Sequential([Stage()])", defining(stage));
  EXPECT_THAT(nowhere.error().value().message, HasSubstr("no pass named Loop"));
}

TEST(UserPasses, ATextPassKeepsOriginsByName) {
  const Pass pass = text_pass({.name = "Swap"}, [](std::string text) {
    return text.replace(text.find("R.exp"), 5, "R.tanh");
  });
  const relax::Run run(model, "Swap()", defining(pass));
  const script::Printed printed = run.print(1);
  EXPECT_THAT(printed.text, Not(HasSubstr("R.exp")));
  const auto sources = map_each(printed.spans, [](const script::PrintedSpan& span) {
    const SourceRange range = span.origins.ranges().at(0);
    return model.substr(range.begin, range.end - range.begin);
  });
  EXPECT_THAT(sources, ElementsAre(HasSubstr("R.add(x, x)"), HasSubstr("R.exp(a)"),
                                   HasSubstr("R.add(b, b)")));
}

TEST(UserPasses, UnreadableTextIsQuotedAtThePass) {
  const Pass pass = text_pass({.name = "Break"}, [](std::string text) {
    return text.replace(text.find("R.exp"), 5, "R.epx");
  });
  const relax::Run run(model, "Break()", defining(pass));
  const Diagnostic& error = run.steps()[0].diagnostics.at(0);
  EXPECT_THAT(error.message, HasSubstr("= R.epx(a)"));
  EXPECT_EQ(error.range.value().source, Source::Pipeline);
}

}  // namespace
}  // namespace relax

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/driver/run.h"
#include "core/ops/registry.h"
#include "core/passes/offloading/offloading.h"
#include "core/passes/rewriting/rules.h"
#include "core/script/script.h"

namespace relax {
namespace {

using namespace dpl;
using passes::PatternContext;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string model = R"(@R.function
def main(x: R.Tensor((4,), "float32"), y: R.Tensor((4,), "float32")):
    with R.dataflow():
        a = R.exp(x)
        b = R.log(a)
        c = R.exp(y)
        d = R.log(c)
        e = R.add(c, d)
        R.output(b, e)
    return (b, e)
)";

std::string result_of(const relax::Run& run) { return run.print(run.steps().size()).text; }

std::string first_error(const std::string& passes) {
  const relax::Run run(model, passes);
  for (const Step& step : run.steps()) {
    if (step.status == Step::Status::Failed) return step.diagnostics.back().message;
  }
  return run.error() ? run.error()->message : "";
}

TEST(Rules, ReplaceWhatTheyDoNotDecline) {
  const Pattern operand = wildcard();
  const Rule cancel{is_op("log")(is_op("exp")(operand)), [&](const MatchSite& match) -> Expr {
                      return match[operand]->as<Var>()->name == "x" ? match[operand] : nullptr;
                    }};
  const std::string text =
      script::print_module(apply_rules(script::read_module(model), {cancel})).text;
  EXPECT_THAT(text, HasSubstr("R.log(c)"));
  EXPECT_THAT(text, Not(HasSubstr("R.exp(x)")));
}

TEST(Rules, UnorderedTuplesTryEveryArrangement) {
  const Pattern any = wildcard();
  const Pattern pair({.kind = PatternKind::UnorderedTuple, .parts = {any, is_var("x")}});
  const Expr x = make_var("x", object_sinfo());
  const Expr y = make_var("y", object_sinfo());
  const KnownValues none;
  const Analyzer analyzer;
  Matcher matcher(none, analyzer);
  EXPECT_EQ(matcher.match(pair, tuple_expr({x, y})).value()[any], y);
  EXPECT_FALSE(matcher.match(pair, tuple_expr({y, y})));
}

TEST(FusionPatterns, CallbacksSeeTheMatch) {
  std::vector<std::string> seen;
  const auto inner_is_private = [&](const PatternContext& match) {
    const Var* inner = match.matched_bindings[0].var;
    seen.push_back(cat(match.matched_expr->op->name, " ", inner->name, " ",
                       match.annotated_expr[0].first, "=",
                       match.annotated_expr[0].second->as<Var>()->name));
    return match.var_usages.at(inner).size() == 1;
  };
  const auto count_steps = [](const PatternContext& match) {
    return Attrs{{"steps", static_cast<int64_t>(match.matched_bindings.size())}};
  };
  const Definitions definitions{
      {"check", std::make_shared<passes::PatternCheck>(inner_is_private)},
      {"count", std::make_shared<passes::PatternAttrsGetter>(count_steps)}};
  const relax::Run run(model, R"(v = wildcard()
p = is_op("relax.log")(is_op("relax.exp")(v))
FuseOpsByPattern([FusionPattern("lib.p", p, {"input": v}, check, count)]))",
                       definitions);
  EXPECT_THAT(seen, ElementsAre("log a input=x", "log c input=y"));
  EXPECT_THAT(result_of(run), HasSubstr(R"("steps": 2)"));
  EXPECT_THAT(result_of(run), HasSubstr("R.log(c)"));
  EXPECT_THAT(run.steps()[0].diagnostics.at(0).message, HasSubstr("its check said no"));
}

TEST(RunCodegen, CallsTheBackEndOfThatName) {
  const auto compile = [](const Module& regions, Attrs options) {
    return cat(join(regions.names()), " at ", options.at("level").to_int());
  };
  const relax::Run run(model, R"(p = is_op("relax.exp")(wildcard())
FuseOpsByPattern([("lib.exp", p)], annotate_codegen=True)
RunCodegen({"lib": {"level": 3}}))",
                       {{"relax.ext.lib", std::make_shared<passes::Backend>(compile)}});
  EXPECT_EQ(run.steps().at(1).printed, "fused_relax_exp_lib at 3");
}

TEST(Patterns, HaveLimits) {
  const auto doubled = [](int times) {
    std::string text = "p = is_const()\n";
    for (int i = 0; i < times; ++i) text += "p = p | p\n";
    return text + R"(FuseOpsByPattern([("lib.p", p)]))";
  };
  EXPECT_THAT(first_error(doubled(40)), HasSubstr("limit of 100000 steps"));
  EXPECT_THAT(first_error(doubled(300)), HasSubstr("limit of 256 levels"));
}

}  // namespace
}  // namespace relax

#include <gmock/gmock.h>
#include <pthread.h>

#include "core/driver/run.h"
#include "core/passes/relay/relay.h"

namespace relax {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

// Half of what a browser's worker has, and too little for one call for each link of a chain.
void on_small_stack(std::function<void()> action) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{256} << 10);
  pthread_t thread{};
  const auto start = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &action), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

// The browser's tests take chains of 100,000.
constexpr int chain_length = 10'000;

// Links are named by `prefix` and their number. One in a thousand calls a Compiler function.
std::string chain(std::string_view keyword, std::string_view prefix) {
  std::string text = cat(R"(def @main(%x: float32) {
    let %f = fn (%a: float32, Compiler="npu", global_symbol="f") { abs(%a) };
    let %g = fn (%b: float32, Compiler="dsp") { tanh(%b) };
    )",
                         keyword, prefix, "0 = %g(%x);\n");
  for (int i = 1; i < chain_length; ++i)
    text += cat(keyword, prefix, i, i % 1000 == 1 ? " = %f(" : " = exp(", prefix, i - 1, ");\n");
  return cat(text, prefix, chain_length - 1, "}");
}

std::string through_every_pass(const std::string& module) {
  std::string printed;
  on_small_stack([&] {
    const relax::Run run(module, R"(OutlineCompilerFunctionsWithExistingGlobalSymbols("npu")
OutlineCompilerFunctions()
MarkCompilerFunctionsAsExtern("dsp")
InlineCompilerFunctionsBoundTo(["f"]))");
    ASSERT_TRUE(run.succeeded());
    for (const Step& step : run.steps()) EXPECT_EQ(step.status, Step::Status::Changed) << step.name;
    printed = run.print(run.steps().size()).text;
  });
  EXPECT_TRUE(printed.find("@f") == std::string::npos);
  return printed.substr(printed.size() - std::min<size_t>(printed.size(), 100));
}

TEST(Relay, TakesALongChainOfLets) {
  EXPECT_THAT(through_every_pass(chain("let ", "%v")),
              EndsWith("exp(%v9998) /* ty=float32 */;\n  %v9999\n}\n"));
}

TEST(Relay, TakesALongChainOfGraphBindings) {
  EXPECT_THAT(through_every_pass(chain("", "%")), EndsWith("exp(%9998) /* ty=float32 */\n}\n"));
}

std::string nested(std::string_view opening, std::string_view closing, int depth) {
  std::string text = "def @main(%x: bool) {";
  for (int i = 0; i < depth; ++i) text += opening;
  text += "%x";
  for (int i = 0; i < depth; ++i) text += closing;
  return text + "}";
}

TEST(Relay, TakesNestingUpToTheLimitAndRefusesMore) {
  for (const auto& [opening, closing] :
       {std::pair("copy(", ")"), std::pair("(", ",)"), std::pair("if (%x) {", "} else { %x }"),
        std::pair("fn () {", "}"), std::pair("let %y = ", "; %y")}) {
    const relax::Run deep(nested(opening, closing, 250), "");
    ASSERT_TRUE(deep.succeeded()) << opening;
    EXPECT_THAT(deep.print(0).text, HasSubstr("def @main"));
    const relax::Run deeper(nested(opening, closing, 5000), "");
    ASSERT_TRUE(deeper.error()) << opening;
    EXPECT_THAT(deeper.error()->message, HasSubstr("limit of 256"));
  }
}

constexpr std::string_view partitioned = R"(type Option[A] { Some(A), Nothing }
def @main(%x: Tensor[(2, 3), float32], %o: Option[int32]) {
  let %f = fn (%a, Compiler="npu") { nn.softmax(%a, axis=0) };
  %0 = (%f(%x), meta[relay.Constant][0] /* ty=Tensor[(3), float32] */);
  match (%o) { Some(_) => %0.0 * -1.5f, Nothing => %0.0 + %0.1 }
})";

TEST(Relay, PlacesTheErrorInEachTextThatIsCutShort) {
  for (size_t length = partitioned.find("def") + 1; length < partitioned.size(); ++length) {
    const relax::Run run(partitioned.substr(0, length), "");
    ASSERT_TRUE(run.error()) << length;
    EXPECT_EQ(run.language(), Language::Relay);
    EXPECT_LE(run.error()->range->end, length);
    EXPECT_THAT(run.error()->message, Not(HasSubstr("internal")));
  }
}

TEST(Relay, ReadsWhatItPrints) {
  const std::string printed = relax::Run(partitioned, "").print(0).text;
  EXPECT_EQ(relax::Run(printed, "").print(0).text, printed);
}

TEST(Relay, AsksTheCacheForNames) {
  const auto cache = std::make_shared<passes::RelayNameCache>(
      [](relay::Expr function) { return cat("by_", function->attribute("Compiler")->string); });
  const relax::Run run(partitioned, "OutlineCompilerFunctions(namer)", {{"namer", cache}});
  ASSERT_TRUE(run.succeeded());
  EXPECT_THAT(run.print(1).text, HasSubstr("= @by_npu(%x)"));
  EXPECT_THAT(run.print(1).text, HasSubstr(R"(Compiler="npu", global_symbol="by_npu")"));
}

TEST(Relay, TracesAnInlinedLineToItsBodyAndItsCall) {
  const std::string pasted = cat("```\n", partitioned, "\n```\n");
  const relax::Run run(pasted,
                       R"(OutlineCompilerFunctions(); InlineCompilerFunctionsBoundTo(["npu"]))");
  const script::Printed printed = run.print(2);
  std::vector<std::string> sources;
  for (const auto& [begin, end, origins] : printed.spans) {
    if (!printed.text.substr(begin, end - begin).starts_with("%0 = nn.softmax")) continue;
    for (const SourceRange range : origins.ranges())
      sources.push_back(pasted.substr(range.begin, range.end - range.begin));
  }
  EXPECT_THAT(sources, testing::ElementsAre("nn.softmax(%a, axis=0)", "%f(%x)"));
}

}  // namespace
}  // namespace relax

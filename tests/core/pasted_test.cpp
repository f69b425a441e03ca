// Text as people really paste it gives what the clean text gives.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <regex>
#include <sstream>

#include "core/driver/run.h"

namespace relax {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string replaced(const std::string& text, const char* pattern, const char* replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

std::string with_prefix(const std::string& text, const std::string& prefix) {
  return replaced(prefix + text, "\n(?=[^])", ("\n" + prefix).c_str());
}

using Way = std::string (*)(const std::string&);
const std::map<std::string, Way> ways{
    {"CRLF", [](const std::string& text) { return replaced(text, "\n", "\r\n"); }},
    {"CR", [](const std::string& text) { return replaced(text, "\n", "\r"); }},
    {"blanks", [](const std::string& text) { return replaced(text, "\n", " \t\n  \n\n"); }},
    {"no last line end", [](const std::string& text) { return text.substr(0, text.size() - 1); }},
    {"tabs", [](const std::string& text) { return replaced(text, "    ", "\t"); }},
    {"indented", [](const std::string& text) { return with_prefix(text, "      "); }},
    {"byte-order mark", [](const std::string& text) { return "\uFEFF" + text; }},
    {"non-breaking spaces",
     [](const std::string& text) { return replaced(text, "  ", "\u00A0 "); }},
    {"curly quotes", [](const std::string& text) { return replaced(text, R"("(.*?)\")", "“$1”"); }},
    {"prompts",
     [](const std::string& text) { return ">>> 1 + 1\n2\n" + with_prefix(text, "... "); }},
    {"printed at a prompt",
     [](const std::string& text) { return ">>> print(mod)\n" + text + ">>> "; }},
    {"colours",
     [](const std::string& text) { return replaced(text, "def|R\\b", "\x1b[1;32m$&\x1b[39;00m"); }},
    {"Markdown",
     [](const std::string& text) {
       return "It's broken (see:\n\n```python\n" + text + "```\nThanks!\n```\npip list\n```\n";
     }},
    {"prose",
     [](const std::string& text) {
       return "It's this (sorry:\n\n" + with_prefix(text, "    ") + "\nAny ideas?";
     }},
    {"aliases",
     [](const std::string& text) {
       return "import tvm.script.relax as rx\nfrom tvm.script import (\n  ir_module as m,\n  "
              "tirx,\n)\n" +
              replaced(replaced(replaced(text, "\\bR\\.", "rx."), "\\bT\\.", "tirx."),
                       "I.ir_module", "m");
     }},
    {"class name", [](const std::string& text) { return replaced(text, "\\bModule\\b", "Net"); }},
    {"in a test",
     [](const std::string& text) {
       return "import numpy as np\ndef test_it(target):\n    x = np.ones(3)\n" +
              with_prefix(text, "    ") + "    print(f'{x!r}', *{1, 2})\n";
     }},
};

std::string block_of(const std::string& markdown, const std::string& label) {
  const size_t begin = markdown.find('\n', markdown.find(label + "\n")) + 1;
  return markdown.substr(begin, markdown.find("```", begin) - begin);
}

std::string result_of(const std::string& module, const std::string& passes = "") {
  const relax::Run run(module, passes);
  return run.error() ? run.error()->message : run.print(run.steps().size()).text;
}

TEST(Pasted, EveryExampleGivesTheSameResultHoweverItWasSaved) {
  size_t examples = 0;
  for (const auto& file : std::filesystem::directory_iterator(RELAX_TESTS_DIR "/../web/examples")) {
    const std::string markdown = (std::stringstream() << std::ifstream(file.path()).rdbuf()).str();
    if (markdown.find("```python module") == std::string::npos) continue;
    const std::string module = block_of(markdown, " module");
    const std::string passes = block_of(markdown, " passes");
    const std::string clean = result_of(module, passes);
    EXPECT_THAT(clean, HasSubstr("@I.ir_module")) << file.path();
    for (const auto& [name, way] : ways)
      EXPECT_EQ(result_of(way(module), passes), clean) << file.path() << ", " << name;
    ++examples;
  }
  EXPECT_GT(examples, 10);
}

std::string module_named(std::string_view name, std::string_view op = "exp") {
  return cat("@I.ir_module\nclass ", name, R"(:
    @R.function
    def main(x: R.Tensor((4,), "float32")):
        y = R.)",
             op, "(x)\n        return y\n");
}

std::string pipeline_of(const std::string& lines) {
  return relax::Run(module_named("M") + lines, "").findings().pipeline;
}

TEST(Pasted, ThePipelineIsTakenFromTheScript) {
  EXPECT_EQ(pipeline_of("from tvm.relax.transform import FuseOps as F\n"
                        "mod = relax.transform.LegalizeOps()(M)\nF()(mod).show()"),
            "relax.transform.LegalizeOps()\nrelax.transform.FuseOps()\n");
  EXPECT_EQ(pipeline_of("unused = 1\nlevel = 3\nseq = Sequential([FuseOps(level)])\n"
                        "with target, PassContext(opt_level=0):\n  a = seq(M)\n  b = FuseTIR()(a)"),
            "level = 3\nseq = Sequential([FuseOps(level)])\n"
            "with PassContext(opt_level=0):\n    seq\n    FuseTIR()\n");
  EXPECT_EQ(pipeline_of("mod = M\nfor p in [FuseOps(), FuseTIR()]:\n  mod = p(mod)"),
            "FuseOps()\nFuseTIR()\n");
  EXPECT_EQ(pipeline_of("def main():\n  print(FuseTIR()(FuseOps()(M.clone())))"),
            "FuseOps()\nFuseTIR()\n");
  EXPECT_EQ(pipeline_of("ex = tvm.compile(M, target='llvm')"), "get_pipeline(\"default_build\")\n");
  EXPECT_EQ(pipeline_of("ex = relax.build(FuseOps()(M))"), "FuseOps()\n");
}

TEST(Pasted, AGivenPipelineWinsOverTheScripts) {
  const relax::Run run(module_named("M") + "FuseOps()(M)", "Normalize()");
  EXPECT_EQ(run.steps().at(0).name, "Normalize");
  EXPECT_FALSE(run.findings().runs_pipeline);
}

TEST(Pasted, TheModuleIsTheOneThatIsTransformedUnlessAnotherIsChosen) {
  const std::string script = module_named("Expected", "tanh") + module_named("Before") +
                             "assert_structural_equal(Expected, Normalize()(Before))";
  const relax::Run run(script, "");
  EXPECT_THAT(run.findings().modules, ElementsAre("Expected", "Before"));
  EXPECT_THAT(run.print(0).text, HasSubstr("R.exp"));
  EXPECT_THAT(relax::Run(script, "", {}, "Expected").print(0).text, HasSubstr("R.tanh"));
  EXPECT_THAT(relax::Run(script, "", {}, "After").error().value().message,
              HasSubstr("the script has Expected, Before"));
}

TEST(Pasted, PlacesAreThoseOfThePastedText) {
  for (const auto& [name, way] : ways) {
    const std::string wrong = way(module_named("M", "epx"));
    const SourceRange error = relax::Run(wrong, "").error().value().range.value();
    EXPECT_THAT(wrong.substr(error.begin, error.end - error.begin), testing::EndsWith(".epx(x)"))
        << name;
    const std::string right = way(module_named("M"));
    const SourceRange origin = relax::Run(right, "").print(0).spans.at(0).origins.ranges().at(0);
    EXPECT_THAT(right.substr(origin.begin, origin.end - origin.begin),
                testing::MatchesRegex("y = .*exp\\(x\\)"))
        << name;
  }
}

}  // namespace
}  // namespace relax

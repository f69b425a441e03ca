// What must hold of every program. `npm run compare` asks TVM about the same programs.

#include <gtest/gtest.h>

#include <set>
#include <sstream>

#include "core/driver/report.h"
#include "core/ops/tensor_ops.h"
#include "tests/random/generator.h"
#include "tests/random/recipes.h"

namespace relax {
namespace {

using namespace random_programs;

const std::vector<Program>& programs() {
  static const std::vector<Program> all = [] {
    std::vector<Program> made(operator_count());
    for (uint32_t seed = 0; seed < made.size(); ++seed) made[seed] = generate(seed);
    return made;
  }();
  return all;
}

Report report_on(const std::string& text, const std::string& passes, const ReportOptions& options) {
  return run_and_report({"program", text}, {"passes", passes}, options);
}

bool mentions(std::string_view text, std::string_view words) {
  return text.find(words) != std::string_view::npos;
}

// As TVM's does, LegalizeOps refuses one operator.
bool is_refused(const Report& report) {
  return !report.succeeded && mentions(report.messages, "R.nn.attention_var_len has no kernel");
}

// Python reads `(a, b)[0]` as `a`, and attention_var_len prints its operands in another order than
// it takes them.
bool can_be_read_back(std::string_view printed) {
  return !mentions(printed, ")[0]") && !mentions(printed, "attention_var_len");
}

TEST(RandomPrograms, EveryOperatorHasARecipe) {
  std::set<std::string, std::less<>> covered;
  for (const Recipe& recipe : recipes()) {
    std::istringstream names{std::string(recipe.operators)};
    for (std::string name; names >> name;) covered.insert(name);
  }
  for (const Op* op : tensor_ops()) EXPECT_TRUE(covered.contains(op->name)) << op->name;
}

TEST(RandomPrograms, PrintThenParseIsTheIdentity) {
  size_t checked = 0;
  for (const Program& program : programs()) {
    for (const char* passes : {"", "LegalizeOps"}) {
      const Report printed = report_on(program.text, passes, {.show_meta = true});
      if (is_refused(printed) || !can_be_read_back(printed.module)) continue;
      ++checked;
      EXPECT_TRUE(printed.succeeded) << program.text << printed.messages;
      const Report again = report_on(printed.module, "", {.show_meta = true});
      EXPECT_EQ(again.module, printed.module) << again.messages;
    }
  }
  EXPECT_GT(checked, programs().size() * 3 / 2);
}

TEST(RandomPrograms, LegalizingAndFusingKeepTheValues) {
  size_t checked = 0;
  for (const Program& program : programs()) {
    const ReportOptions options{.execute = ExecuteOptions{.inputs = {.sizes = program.sizes}}};
    const Report before = report_on(program.text, "", options);
    EXPECT_TRUE(before.succeeded) << program.text << before.messages;
    for (const char* passes :
         {"LegalizeOps", "LegalizeOps, AnnotateTIROpPattern, FoldConstant, FuseOps, FuseTIR"}) {
      const Report after = report_on(program.text, passes, options);
      if (is_refused(after)) continue;
      ++checked;
      EXPECT_EQ(after.module, before.module) << program.text << passes << after.messages;
      EXPECT_FALSE(mentions(after.messages, "ill-formed")) << program.text << after.messages;
    }
  }
  EXPECT_GT(checked, programs().size() * 3 / 2);
}

}  // namespace
}  // namespace relax

// The manual's table of operators is written from their records.

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/ops/registry.h"

namespace relax {
namespace {

std::string operator_table() {
  std::vector<const Op*> ops = all_ops();
  std::ranges::sort(ops, {}, &Op::name);
  std::string page =
      "# Operators\n\n"
      "Each has TVM's attributes and type inference. LegalizeOps lowers those that are marked,\n"
      "except that for `R.vision` and `R.nn.attention_var_len` it says why it does not.\n"
      "`npm test -- core --update-expected` writes this page from the records in `core/ops/`.\n\n"
      "| Operator | Operands | Attributes | LegalizeOps | Summary |\n"
      "| --- | --- | --- | --- | --- |\n";
  for (const Op* op : ops) {
    const auto inputs = map_each(op->inputs, [](const Input& input) { return input.name; });
    const auto attrs = map_each(op->attrs, [](const AttrSpec& attr) { return attr.name; });
    page +=
        cat("| `R.", op->name, "` | ", join(inputs), op->is_variadic ? ", …" : "", " | ",
            join(attrs), " | ", op->lower || op->expand ? "yes" : "", " | ", op->summary, " |\n");
  }
  return page;
}

TEST(Manual, ListsEveryOperator) {
  const auto path = std::filesystem::path(RELAX_TESTS_DIR).parent_path() / "docs" / "operators.md";
  if (std::getenv("UPDATE_EXPECTED")) std::ofstream(path) << operator_table();
  std::ostringstream written;
  written << std::ifstream(path).rdbuf();
  EXPECT_EQ(written.str(), operator_table());
}

}  // namespace
}  // namespace relax

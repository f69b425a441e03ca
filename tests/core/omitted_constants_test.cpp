// A module that is printed without its metadata goes through the passes as it would with it.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/driver/run.h"

namespace relax {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string weight(std::string_view shape, std::string_view dtype = "float32") {
  return cat("R.const(np.ones((", shape, ",)), '", dtype, "')");
}

std::string model(std::string_view input, const std::vector<std::string>& lines) {
  return cat("@R.function\ndef main(", input, "):\n  with R.dataflow():\n    ",
             join(lines, "\n    "), "\n    R.output(y)\n  return y\n");
}

std::string without_metadata(const std::string& module, const std::string& passes = "") {
  const relax::Run run(module, passes);
  EXPECT_TRUE(run.succeeded()) << (run.error() ? run.error()->message : module);
  return run.print(run.steps().size()).text;
}

std::string notes_on(const std::string& module) {
  return join(map_each(relax::Run(module, "").notes(),
                       [](const Diagnostic& note) { return note.message; }));
}

void expect_as_with_metadata(const std::string& module) {
  for (const char* passes : {"get_pipeline('zero')", "get_pipeline('default_build')"})
    EXPECT_EQ(without_metadata(without_metadata(module), passes), without_metadata(module, passes));
}

TEST(OmittedConstants, OfAConvolutionalNetworkAreSolved) {
  const std::string channels = weight("8");
  expect_as_with_metadata(model(
      "x: R.Tensor((1, 3, 'h', 32), 'float32')",
      {cat("a = R.nn.conv2d(x, ", weight("8, 3, 5, 3"), ", padding=1)"),
       cat("b = R.add(a, ", weight("1, 8, 1, 1"), ")"),
       cat("c = R.nn.batch_norm(b, ", join(std::vector(4, channels)), ", axis=1, training=False)"),
       cat("d = R.nn.conv2d(c[0], ", weight("6, 4, 4, 4"), ", strides=4, groups=2)"),
       cat("e = R.nn.conv2d_transpose(d, ", weight("6, 5, 2, 2"), ", strides=2)"),
       cat("y = R.nn.prelu(e, ", weight("5"), ")")}));
}

TEST(OmittedConstants, OfATransformerAreSolved) {
  // Only its second use says how many rows the table has.
  expect_as_with_metadata(
      cat("table = ", weight("50, 8"), "\n",
          model("ids: R.Tensor((1, 'n'), 'int32')",
                {"a = R.take(table, ids, axis=0)",
                 cat("b = R.concat((", weight("1, 3, 8"), ", a), axis=1)"),
                 cat("c = R.nn.layer_norm(b, ", weight("8"), ", ", weight("8"), ", axes=-1)"),
                 cat("d = R.linear(c, ", weight("24, 8"), ", ", weight("24"), ")"),
                 cat("e = R.matmul(d, ", weight("24, 8"), ")"), "y = R.linear(e, table)"})));
}

TEST(OmittedConstants, OfALoweredModuleComeFromItsSignatures) {
  const std::string lowered = without_metadata(
      model("x: R.Tensor(('n', 4), 'float32')", {cat("y = R.matmul(x, ", weight("4, 6"), ")")}),
      "LegalizeOps()");
  EXPECT_EQ(notes_on(lowered), "");
  EXPECT_THAT(without_metadata(lowered, "get_pipeline('default_build')"), HasSubstr("cls.matmul("));
}

TEST(OmittedConstants, OfOtherDtypesGetAValidType) {
  const std::string text = without_metadata(model(
      "x: R.Tensor((4, 6), 'bfloat16')",
      {cat("a = R.take(x, ", weight("3", "int64"), ", axis=0)"),
       cat("b = R.where(", weight("3, 6", "bool"), ", a, R.full((3, 6), R.const(1, 'bfloat16')))"),
       cat("c = R.dequantize(", weight("6, 2", "int8"), ", ", weight("2"), ", ",
           weight("2", "int8"), ", out_dtype='float32')"),
       "y = R.matmul(R.astype(b, 'float32'), c)"}));
  const std::string lowered = without_metadata(text, "LegalizeOps()");
  for (const char* op : {"R.take", "R.where", "R.full", "R.dequantize"})
    EXPECT_THAT(lowered, Not(HasSubstr(op)));
}

TEST(OmittedConstants, ThatAreGuessedAreListedInOneNote) {
  const std::string text = without_metadata(model(
      "x: R.Tensor((2, 4), 'float32')",
      {cat("a = R.matmul(x, ", weight("4, 6"), ")"), cat("b = R.add(a, ", weight("2, 6"), ")"),
       cat("y = R.multiply(b, ", weight("1"), ")")}));
  EXPECT_EQ(relax::Run(text, "").notes().size(), 1);
  EXPECT_THAT(notes_on(text), HasSubstr("taken: (6,) float32 for constants 1, 2."));
}

TEST(OmittedConstants, WithoutAShapeLeaveTheirCallsTypesAsAnnotated) {
  const std::string text =
      without_metadata(model("x: R.Tensor((2, 4), 'float32')",
                             {"a = R.exp(R.negative(x))", cat("b = R.add(a, ", weight("4"), ")"),
                              "y = R.tanh(R.add(b, x))"}));
  EXPECT_THAT(notes_on(text), HasSubstr("the shape of this constant is not known"));
  EXPECT_THAT(without_metadata(text, "get_pipeline('zero')"), HasSubstr("def fused_add_tir_tanh"));
}

}  // namespace
}  // namespace relax

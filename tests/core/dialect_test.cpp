#include <gtest/gtest.h>

#include "core/driver/run.h"

namespace relax {
namespace {

using script::Dialect;
using enum Dialect;

Dialect dialect_of(std::string_view header, std::string_view line) {
  return script::read_script(cat(header,
                                 "\n@R.function\ndef main(x: R.Tensor((2, 2), 'float32')):\n    ",
                                 line, "\n    return y\n"))
      .dialect;
}

TEST(Dialect, IsToldByTheLatestMarker) {
  EXPECT_EQ(dialect_of("", "y = x"), V0_25);
  EXPECT_EQ(dialect_of("# from tvm.script import tir as T", "y = x"), V0_22);
  EXPECT_EQ(dialect_of("from tvm.script import tir as T",
                       "y = R.builtin.alloc_tensor(R.shape([2]), 'int8', 0, sinfo_args=R.Tensor)"),
            V0_23);
  EXPECT_EQ(dialect_of("# from tvm.script import tirx as T", "y = x"), V0_24);
  EXPECT_EQ(dialect_of("from tvm.script import tirx as T", "y: R.Any = x"), V0_27);
  EXPECT_EQ(dialect_of("n = TypeVar('n')", "y: R.Any = x"), V0_27);
}

TEST(Dialect, IsNotToldByCommentsOrByWhatAnyoneMayWrite) {
  EXPECT_EQ(dialect_of("", "y = x  # out_ty=R.Any"), V0_25);
  EXPECT_EQ(dialect_of("", "y = R.matmul(x, x, out_dtype=None)"), V0_25);
  EXPECT_EQ(dialect_of("", "y: R.Tensor = R.matmul(x, x, out_dtype=None)"), V0_27);
}

TEST(Dialect, IsTheLatestThatTheTextFits) {
  EXPECT_EQ(dialect_of("", "y: R.Any = x"), V0_27);
  EXPECT_EQ(dialect_of("", "y = R.match_cast(x, ty=R.Tensor(('n', 2)))\n    z: R.Any = y"), V0_26);
  EXPECT_EQ(dialect_of("", "y: R.Any = metadata['relax.expr.Constant'][0]"), V0_26);
  EXPECT_EQ(dialect_of("", "y: R.Any = R.bitwise_and(R.const(1), R.const(2))"), V0_27);
}

TEST(Dialect, EveryStateComesBackFromEveryDialect) {
  const relax::Run run(R"py(
@R.function
def main(x: R.Tensor(("n", 2), "int32"), y: R.Tensor(("n * 2", 2), "int32")):
    with R.dataflow():
        shifted = R.left_shift(y, R.const([1, 2], "int32"))
        total = R.sum(R.clip(shifted, 0, 6))
        z = R.matmul(x, R.const([[1], [2]], "int32")) + total
        R.output(z)
    return z
)py",
                       "LegalizeOps(); ToNonDataflow(); RemovePurityChecking(); CallTIRRewrite()");
  ASSERT_TRUE(run.succeeded());
  for (size_t state = 0; state <= run.steps().size(); ++state) {
    // 0.22 has no place for the type that the last step gives each allocation.
    for (const Dialect dialect : {V0_22, V0_23, V0_24, V0_26, V0_27}) {
      if (dialect == V0_22 && state == run.steps().size()) continue;
      const script::Printed there = run.print(state, true, dialect);
      EXPECT_FALSE(there.error);
      const relax::Run back(there.text, "");
      ASSERT_TRUE(back.succeeded()) << there.text;
      EXPECT_EQ(back.print(0, true, V0_25).text, run.print(state, true).text) << there.text;
    }
  }
}

TEST(Dialect, IsNamedByAnyVersionOfItsRelease) {
  EXPECT_EQ(script::dialect_named("0.27.0.post1"), V0_27);
  EXPECT_EQ(script::dialect_named("v0.20.dev0"), V0_22);
  EXPECT_EQ(script::dialect_named("0.2"), std::nullopt);
}

TEST(Dialect, KeepsTheScalarTypeThatTvmReadsInsideACallable) {
  const relax::Run run(
      "@R.function\ndef main(n: T.int64, f: R.Callable((T.int64,), T.int64)):\n  return n", "");
  EXPECT_NE(run.print(0, false, V0_27)
                .text.find(R"(n: T.int64, f: R.Callable((R.Prim("int64"),), R.Prim("int64"), )"),
            std::string::npos);
}

TEST(Dialect, ReadsTheOlderMetadata) {
  const relax::Run run(R"py(
metadata = tvm.ir.load_json("""{"root": 1, "nodes": [{"type_key": ""},
  {"type_key": "Map", "keys": ["relax.expr.Constant"], "data": [2]}, {"type_key": "Array", "data": [3]},
  {"type_key": "relax.expr.Constant", "attrs": {"data": "0"}}],
  "b64ndarrays": ["P6G0lvBAXt0AAAAAAAAAAAEAAAAAAAAAAQAAAAIgAQACAAAAAAAAAAgAAAAAAAAAAACAPwAAAEA="]}""")
@R.function
def main():
    with R.dataflow():
        y = R.sum(metadata["relax.expr.Constant"][0])
        R.output(y)
    return y
)py",
                       "FoldConstant()");
  ASSERT_TRUE(run.succeeded());
  EXPECT_NE(run.print(1).text.find("R.const(3.0, "), std::string::npos) << run.print(1).text;
}

}  // namespace
}  // namespace relax

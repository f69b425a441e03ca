// What scripts that use the library print and are told.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/driver/run.h"

namespace relax {
namespace {

using testing::HasSubstr;

const std::string module = R"(
@I.ir_module
class M:
    @R.function
    def main(x: R.Tensor((4,), "float32")):
        return R.exp(x)
)";

std::string printed_by(const std::string& script) {
  const relax::Run run(script, "");
  return join(map_each(run.outputs(), [](const auto& output) { return output.text; }), "");
}

std::string warnings_of(const std::string& script) {
  const relax::Run run(script, "");
  std::string all;
  for (const Diagnostic& note : run.notes()) {
    if (note.severity == Severity::Warning) all += note.message + "\n";
  }
  return all;
}

TEST(Library, ForgetsSettingsThatSkippedCodeMayChange) {
  EXPECT_EQ(printed_by(R"(
import torch
from tvm.relax.backend import get_patterns_with_prefix, register_patterns
from tvm.relax.dpl import wildcard
from tvm.relax.frontend import nn

if torch.cuda.is_available():
    nn.set_default_dtype("float16")
    register_patterns([("own.any", wildcard())])
print(nn.get_default_dtype(), get_patterns_with_prefix("own") )
)"),
            "? ?\n");
}

TEST(Library, NumPyAtItsEdges) {
  EXPECT_EQ(printed_by(R"py(
import numpy as np
import torch

small = np.array([1, 2], "uint8")
print((small < 256).tolist(), (small == 257).tolist(), (-small).tolist(), small.sum())
print(np.full(1000, 100, "float16").mean().item())
np.ascontiguousarray(small)[0] = 7
np.clip(small, None, None)[1] = 7
print(small.tolist())
try:
    small + 256
except OverflowError:
    print("does not fit")
try:
    small += 0.5
except TypeError:
    print("not an integer")
np.add(small, torch.one, out=small)
other = np.zeros(2)
if torch.one:
    np.add(other, 1, out=other)
first, third = np.ones(1), np.zeros(1)
np.add(first, torch.one, third)
print(small.tolist(), other.tolist(), first.tolist(), third.tolist())
)py"),
            "[True, True] [False, False] [255, 254] 3\n100.0\n[7, 2]\ndoes not fit\n"
            "not an integer\n? ? [1.0] ?\n");
}

TEST(Library, RunsThePythonInsideACommandOfIPython) {
  EXPECT_EQ(printed_by("# %%\n%%time\na = 1\n# %%\n%time b = a + 1\n# %%\n%%bash\nb = 5\n"
                       "# %%\nprint(b)\n"),
            "2\n");
}

TEST(Library, WarnsWherePythonOrTvmWouldStop) {
  EXPECT_THAT(warnings_of(module + "print(fussed)"), HasSubstr("fussed is not defined"));
  EXPECT_THAT(warnings_of(module + "fussed.show()"), HasSubstr("fussed is not defined"));
  EXPECT_EQ(warnings_of(module + "tvm.ir.assert_structural_equal(M, Normalize()(M))"), "");
  EXPECT_THAT(warnings_of(module + "tvm.ir.assert_structural_equal(M, LegalizeOps()(M))"),
              HasSubstr("not structurally equal"));
  EXPECT_THAT(warnings_of(module + "class Own(relax.PyExprMutator): pass\nOwn(M)"),
              HasSubstr("without @relax.expr_functor.mutator"));
}

TEST(Library, WarnsOfAnOptionThatPrintingLacks) {
  EXPECT_EQ(warnings_of(module + "M.show(black_format=False, style='dark')"), "");
  EXPECT_THAT(warnings_of(module + "M.script(print_line_numbers=True)"),
              HasSubstr("print_line_numbers is not supported"));
}

TEST(Library, WarnsOfABuilderThatLeftAnOutputOut) {
  EXPECT_THAT(warnings_of(R"(
x = relax.Var("x", R.Tensor((2,), "float32"))
bb = relax.BlockBuilder()
with bb.function("main", [x]):
    with bb.dataflow():
        y = bb.emit(relax.op.exp(x))
    bb.emit_func_output(y)
bb.get()
)"),
              HasSubstr("ill-formed"));
}

}  // namespace
}  // namespace relax

// What `relax-opt --run` prints. The values agree with TVM's, except that its new memory is not
// zeroed and that it does not read the recursive local function.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "core/driver/report.h"

namespace relax {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string outcome(const std::string& module, const ExecuteOptions& options = {}) {
  const Report report = run_and_report({"m", module}, {"passes", ""}, {.execute = options});
  EXPECT_EQ(report.succeeded, report.messages.find("error: ") == std::string::npos);
  return report.module + (report.succeeded ? "" : report.messages);
}

// Without the lines that give the outputs' types.
std::string values(const std::string& module, const ExecuteOptions& options = {}) {
  std::istringstream text(outcome(module, options));
  std::string kept;
  for (std::string line; std::getline(text, line);) {
    if (line.find(": R.Tensor") == std::string::npos) kept += line + "\n";
  }
  return kept;
}

std::string main_of(std::string_view params, std::string_view body) {
  return cat("@R.function(pure=False)\ndef main(", params, "):", body, "\n");
}

std::string with_kernels(std::string_view body) {
  return cat(R"(@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def double(a: T.Buffer((2,), "int32"), b: T.Buffer((2,), "int32")):
        for i in range(2):
            b[i] = a[i] * 2

    @T.prim_func(s_tir=True)
    def bump(a: T.Buffer((2,), "int32"), old: T.Buffer((2,), "int32")):
        for i in range(2):
            old[i] = a[i]
            a[i] = a[i] + 1

    @T.prim_func(s_tir=True)
    def shift(a: T.Buffer((2,), "int32"), b: T.Buffer((2,), "int32"), by: T.int64):
        for i in range(2):
            b[i] = a[i + by]

    @R.function
    def minus(a: R.Tensor((2,), "int32"), b: R.Tensor((2,), "int32")):
        return R.subtract(a, b)

    @R.function(pure=False)
    def main():
        cls = Module
        x = R.add(R.const([1, 2], "int32"), R.const([2, 3], "int32")))",
             body, "\n");
}

const std::string identity = main_of(R"(x: R.Tensor(("n", 2), "float32"))", "\n    return x");

TEST(RunFunction, PrintsEachOutputWithItsType) {
  EXPECT_EQ(outcome(main_of("", R"(
    x = R.const([[0.1, -2], [100, 1e-9]], "float32")
    return (x, (R.astype(x, "float16"), R.shape_of(x)), R.prim_value(7)))")),
            R"(result[0]: R.Tensor((2, 2), "float32")
[[  0.1,  -2.0],
 [100.0, 1e-09]]
result[1][0]: R.Tensor((2, 2), "float16")
[[  0.1,  -2.0],
 [100.0,   0.0]]
result[1][1]: R.shape([2, 2])
result[2]: 7
)");
}

TEST(RunFunction, ShowsTheCornersOfALargeTensor) {
  EXPECT_EQ(values(main_of("", "\n    return R.arange(0, 2000, 1, \"int32\")")),
            "[   0,    1,    2, ..., 1997, 1998, 1999]\n");
}

TEST(RunFunction, InputsFollowTheSeedAndTheSizes) {
  EXPECT_EQ(values(identity, {.inputs = {.sizes = {{"n", 1}}}}), "[[0.09762701, 0.18568923]]\n");
  EXPECT_NE(values(identity), values(identity, {.inputs = {.seed = 1}}));
  EXPECT_THAT(outcome(identity), StartsWith("result: R.Tensor((4, 2)"));
  EXPECT_THAT(outcome(identity, {.inputs = {.sizes = {{"k", 1}}}}),
              HasSubstr("no symbolic size named k; they have n"));
  EXPECT_THAT(outcome(main_of("x: R.Tensor", "\n    return x")),
              HasSubstr("no input can be made up for x"));
}

TEST(RunFunction, GivenIntegersMustFit) {
  const auto given = [](std::string_view dtype, double number) {
    return values(main_of(cat("x: R.Tensor((1,), \"", dtype, "\")"), "\n    return x"),
                  {.inputs = {.values = {{"x", {number}}}}});
  };
  EXPECT_EQ(given("int8", -128), "[-128]\n");
  EXPECT_EQ(given("uint8", 255), "[255]\n");
  EXPECT_THAT(given("int8", 128), HasSubstr("whole numbers from -128 to 127"));
  EXPECT_THAT(given("uint8", -1), HasSubstr("whole numbers from 0 to 255"));
  EXPECT_THAT(given("int32", 1.5), HasSubstr("whole numbers"));
  EXPECT_THAT(given("bool", 2), HasSubstr("whole numbers from 0 to 1"));
  EXPECT_THAT(given("int64", 0x1p53), HasSubstr("to 9007199254740991"));
}

std::string with_loop(std::string_view range) {
  return cat(R"(
@I.ir_module
class Module:
    @T.prim_func
    def mark(B: T.Buffer((6,), "int32")):
        for i in )",
             range, R"(:
            B[i] = 1

    @R.function
    def main():
        return R.call_tir(Module.mark, (), R.Tensor((6,), "int32"))
)");
}

TEST(RunFunction, LoopsCountDown) {
  EXPECT_EQ(values(with_loop("range(3, -1, -1)")), "[1, 1, 1, 1, 0, 0]\n");
  EXPECT_EQ(values(with_loop("range(5, 0, -2)")), "[0, 1, 0, 1, 0, 1]\n");
  EXPECT_EQ(values(with_loop("range(5, 1, -2)")), "[0, 0, 0, 1, 0, 1]\n");
  EXPECT_EQ(values(with_loop("range(2, 3, -1)")), "[0, 0, 0, 0, 0, 0]\n");
}

TEST(RunFunction, AnErrorInAKernelNamesItOrItsOperator) {
  EXPECT_THAT(outcome(with_loop("range(7)")), HasSubstr("the kernel mark indexes axis 0 of B"));
  EXPECT_THAT(outcome(main_of(R"(x: R.Tensor((2,), "int32"))", "\n    return x / (x - x)")),
              HasSubstr("the kernel of R.divide divides by zero"));
}

TEST(RunFunction, ChoosesTheEntry) {
  const std::string module = with_kernels("\n        return x");
  EXPECT_EQ(values(module), "[3, 5]\n");
  EXPECT_EQ(values(module, {.entry = "minus"}), "[ 0, -1]\n");
  EXPECT_THAT(outcome(module, {.entry = "triple"}), HasSubstr("it has main, minus"));
}

TEST(RunFunction, MatchCastDefinesAndChecksSizes) {
  const std::string module = main_of(R"(x: R.Tensor(("n", "m"), "float32"))", R"(
    k = T.int64()
    y = R.match_cast(x, R.Tensor((k, k), "float32"))
    return R.shape([k * k + 1, T.min(k, 2)]))");
  EXPECT_EQ(outcome(module), "result: R.shape([17, 2])\n");
  EXPECT_THAT(outcome(module, {.inputs = {.sizes = {{"m", 3}}}}),
              StartsWith("m:4:5: error: the value of R.match_cast must be R.Tensor((k, k), "
                         "\"float32\") with k = 4, but is R.Tensor((4, 3), \"float32\")"));
}

TEST(RunFunction, OperatorsRunWhereTheShapeIsKnownOnlyNow) {
  EXPECT_EQ(values(main_of("", R"(
    u = R.unique(R.const([3, 1, 3, 0], "int32"))
    return R.add(u, u))")),
            "[0, 2, 6]\n");
}

TEST(RunFunction, ScansSortsAndSearches) {
  const auto result_of = [](std::string_view call) {
    return values(main_of(
        "", cat("\n    x = R.const([[3, 1, 3], [0, 2, 0]], \"int32\")\n    return ", call)));
  };
  EXPECT_EQ(result_of("R.cumsum(x)"), "[3, 4, 7, 7, 9, 9]\n");
  EXPECT_EQ(result_of("R.cumprod(x, axis=0, exclusive=True)"), "[[1, 1, 1],\n [3, 1, 3]]\n");
  EXPECT_EQ(result_of("R.argsort(x, descending=True)"), "[[0, 2, 1],\n [1, 0, 2]]\n");
  EXPECT_EQ(result_of("R.topk(x, 2)"), "[[3, 3],\n [2, 0]]\n[[0, 2],\n [1, 0]]\n");
  EXPECT_EQ(result_of("R.nonzero(x)"), "[[0, 0, 0, 1],\n [0, 1, 2, 1]]\n");
  EXPECT_EQ(result_of("R.unique(x, False, True, False, True)"),
            "[3, 1, 0, 2]\n[0, 1, 3, 4]\n[2, 1, 2, 1]\n");
  EXPECT_EQ(result_of("R.unique(x, True, False, True, False, 1)"),
            "[[1, 3],\n [2, 0]]\n[1, 0, 1]\n");
  EXPECT_EQ(result_of("R.median(x, axis=1)"), "[3, 0]\n[0, 2]\n");
  EXPECT_EQ(result_of("R.median(x)"), "1\n");
}

// TVM cannot lower this on floats. The values are those of the kernel that we write.
TEST(RunFunction, BucketsANaNAsItsKernelDoes) {
  EXPECT_EQ(values(main_of("", R"(
    x = R.const([1.0, float("nan"), 5.0], "float32")
    return R.bucketize(x, R.const([0.5, 2.0], "float32")))")),
            "[1, 0, 2]\n");
}

TEST(RunFunction, SamplesWhereTheRunningSumPassesEachNumber) {
  EXPECT_EQ(values(main_of("", R"(
    p = R.const([[0.5, 0.25, 0.25], [0.1, 0.1, 0.1]], "float32")
    u = R.const([[0.25], [0.5], [0.9]], "float32")
    return R.multinomial_from_uniform(p, u, R.const([[0], [0], [1]], "int64")))")),
            "[[0],\n [1],\n [2]]\n");
}

TEST(RunFunction, PoolsASymbolicAxisAsItsKernelDoes) {
  EXPECT_EQ(values(main_of("", R"(
    n = T.int64()
    x = R.match_cast(R.const([[[[1, 3, 5, 7]]]], "float32"), R.Tensor((1, 1, 1, n), "float32"))
    return R.astype(R.flatten(R.nn.adaptive_avg_pool2d(x, [2, 2])), "int32"))")),
            "[2, 6, 2, 6]\n");
}

std::string countdown(int from) {
  return main_of("", cat(R"(
    step = R.const(1, "int32")
    @R.function
    def total(i: R.Tensor((), "int32")) -> R.Tensor((), "int32"):
        if R.equal(i, R.const(0, "int32")):
            r = i
        else:
            r = R.add(i, total(R.subtract(i, step)))
        return r
    return total(R.const()",
                         from, ", \"int32\"))"));
}

TEST(RunFunction, LocalFunctionsCaptureAndRecurse) { EXPECT_EQ(values(countdown(10)), "55\n"); }

TEST(RunFunction, EndlessRecursionIsAnError) {
  EXPECT_THAT(outcome(R"(@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((), "int32")) -> R.Tensor((), "int32"):
        y = Module.main(x)
        return y
)"),
              StartsWith("m:5:9: error: calls and branches are nested past the limit of 10000"));
}

TEST(RunFunction, APassedBudgetIsAnError) {
  EXPECT_THAT(outcome(countdown(1000), {.budget = {.steps = 1'000'000}}),
              HasSubstr("more steps than are left in the budget"));
  EXPECT_THAT(outcome(main_of("", "\n    y = R.zeros((100000, 100000), \"int8\")\n    return y")),
              StartsWith("m:3:5: error: this needs 10000000000 bytes of memory"));
}

TEST(RunFunction, ClosuresPassWhatTheyCapturedLast) {
  EXPECT_EQ(values(with_kernels(R"(
        f = R.make_closure(cls.minus, (x,))
        return R.invoke_closure(f, (R.add(x, x),), sinfo_args=R.Tensor((2,), "int32")))")),
            "[3, 5]\n");
}

TEST(RunFunction, CallsKernelsInEachForm) {
  EXPECT_EQ(values(with_kernels(R"(
        a = R.call_tir(cls.double, (x,), R.Tensor((2,), "int32"))
        b = R.call_tir(cls.shift, (a,), R.Tensor((2,), "int32"), tir_vars=R.shape([0]))
        c = R.call_dps_packed("double", (b,), R.Tensor((2,), "int32"))
        d = R.call_tir_inplace(cls.bump, (x,), [0, -1], [R.Tensor((2,), "int32"), R.Tensor((2,), "int32")])
        return (c, d))")),
            "[12, 20]\n[4, 6]\n[3, 5]\n");
}

TEST(RunFunction, AKernelsFaultIsAtItsCall) {
  EXPECT_THAT(outcome(with_kernels(R"(
        b = R.call_tir(cls.shift, (x,), R.Tensor((2,), "int32"), tir_vars=R.shape([1]))
        return b)")),
              StartsWith("m:27:9: error: "));
}

TEST(RunFunction, AConditionGuardsTheLoadsOnItsRight) {
  EXPECT_EQ(values(R"(@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def rises(a: T.Buffer((3,), "int32"), b: T.Buffer((3, 2), "bool")):
        for i in range(3):
            b[i, 0] = i > 0 and a[i - 1] < a[i]
            b[i, 1] = i == 2 or a[i] < a[i + 1]

    @R.function
    def main():
        return R.call_tir(Module.rises, (R.const([1, 5, 2], "int32"),), R.Tensor((3, 2), "bool"))
)"),
            "[[False,  True],\n [ True, False],\n [False,  True]]\n");
}

TEST(RunFunction, TensorsShareTheirStorage) {
  EXPECT_EQ(values(with_kernels(R"(
        s = R.memory.alloc_storage(R.shape([72]), 0, "global", "uint8")
        a = R.memory.alloc_tensor(s, 0, R.shape([2]), "int32")
        b = R.memory.alloc_tensor(s, 0, R.shape([3]), "int32")
        _ = cls.double(x, a)
        return (b, R.memory.view(b, R.shape([4]), "uint8")))")),
            "[ 6, 10,  0]\n[6, 0, 0, 0]\n");
  EXPECT_THAT(outcome(with_kernels(R"(
        s = R.memory.alloc_storage(R.shape([8]), 0, "global", "uint8")
        return R.memory.alloc_tensor(s, 4, R.shape([2]), "int32"))")),
              HasSubstr("needs 8 bytes from offset 4, but its storage holds 8"));
}

TEST(RunFunction, AKernelSeesItsOwnWritesThroughSharedStorage) {
  EXPECT_EQ(values(R"(@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def mirror(a: T.Buffer((2,), "int32"), b: T.Buffer((2,), "int32")):
        for i in range(2):
            b[i] = a[1 - i]

    @R.function(pure=False)
    def main():
        x = R.add(R.const([6, 10], "int32"), R.const(0, "int32"))
        y = R.memory.view(x, R.shape([2]))
        _ = Module.mirror(x, y)
        return y
)"),
            "[10, 10]\n");
}

TEST(RunFunction, AKilledVariableCannotBeUsed) {
  EXPECT_EQ(values(with_kernels(R"(
        y = x
        R.vm.kill_object(x)
        return y)")),
            "[3, 5]\n");
  EXPECT_THAT(outcome(with_kernels(R"(
        R.memory.kill_tensor(x)
        return R.add(x, x))")),
              HasSubstr("x is used after it was killed"));
}

TEST(RunFunction, MatchesAndMakesShapesThroughTheHeap) {
  const auto lowered = [](std::string_view second_size) {
    return main_of(R"(x: R.Tensor((2, 3), "int32"))", cat(R"(
    heap = R.call_builtin_with_ctx("vm.builtin.alloc_shape_heap", (R.prim_value(2),), sinfo_args=R.Tensor(dtype="int64", ndim=1))
    _ = R.call_packed("vm.builtin.match_shape", x, heap, 2, 1, 0, )",
                                                          second_size, R"(, "x: ")
    return R.call_packed("vm.builtin.make_shape", heap, 3, 1, 1, 0, 7, 1, 0))"));
  };
  EXPECT_THAT(outcome(lowered("1, 1")), HasSubstr("R.shape([3, 7, 2])"));
  EXPECT_THAT(outcome(lowered("3, 0")), HasSubstr("m:4:5: error: x: expected 2 in place of 3"));
  EXPECT_THAT(outcome(lowered("1, 2")), HasSubstr("has no slot 2"));
}

TEST(RunFunction, CallsThroughTheVirtualMachinesBuiltins) {
  EXPECT_EQ(values(with_kernels(R"(
        one = R.const([1, 1], "int32")
        less_one = R.call_packed("vm.builtin.make_closure", cls.minus, one)
        y = R.call_builtin_with_ctx("vm.builtin.invoke_closure", (less_one, x), sinfo_args=R.Object)
        z = R.call_builtin_with_ctx("vm.builtin.cuda_graph.run_or_capture", (cls.minus, (one, x), R.prim_value(0)), sinfo_args=R.Object)
        return (y, z))")),
            "[2, 4]\n[-2, -4]\n");
}

TEST(RunFunction, AKernelMayReturnANumber) {
  EXPECT_THAT(outcome(R"(@I.ir_module
class Module:
    @T.prim_func(s_tir=True)
    def odd(n: T.int64) -> T.int64:
        return n * 2 + 1

    @R.function(pure=False)
    def main():
        return Module.odd(R.prim_value(20))
)"),
              HasSubstr("41"));
}

TEST(RunFunction, AParameterMayBeGivenItsValues) {
  const auto given = [](const std::vector<double>& numbers) {
    return values(identity, {.inputs = {.sizes = {{"n", 1}}, .values = {{"x", numbers}}}});
  };
  EXPECT_EQ(given({1, 2}), "[[1.0, 2.0]]\n");
  EXPECT_EQ(given({7}), "[[7.0, 7.0]]\n");
  EXPECT_THAT(given({1, 2, 3}), HasSubstr("cannot be given 3 numbers"));
}

TEST(RunFunction, PrintsUntilAnAssertFails) {
  EXPECT_THAT(
      outcome(main_of("", R"(
    x = R.const([1, 2], "int32")
    R.print(x, R.shape_of(x), format="{{x}} is {} of {}")
    R.assert_op(R.const(False), [x], format="bad {0}")
    return x)")),
      StartsWith("{x} is [1, 2] of R.shape([2])\nm:5:5: error: R.assert_op fails: bad [1, 2]"));
}

TEST(RunFunction, AnUnknownExternalFunctionIsAnError) {
  EXPECT_THAT(outcome(main_of("", "\n    y = R.call_packed(\"mine\")\n    return y")),
              StartsWith("m:3:5: error: running the external function \"mine\" is not supported"));
}

}  // namespace
}  // namespace relax

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "core/interp/run_kernel.h"
#include "core/ir/scalar_ops.h"
#include "core/script/script.h"

namespace relax {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

using Numbers = std::vector<double>;

KernelArgument input(List<int64_t> shape, const Numbers& values, DType dtype = dtypes::float32) {
  return {TensorData::of(dtype, shape,
                         map_each(values, [&](double value) { return literal(value, dtype); }))};
}

KernelArgument output(List<int64_t> shape, DType dtype = dtypes::float32) {
  return {.tensor = {dtype, shape, {}}, .is_output = true};
}

// The first output of the kernel with these parameters and this body.
Numbers run(std::string_view params, std::string_view body,
            const std::vector<KernelArgument>& arguments, Budget budget = {}) {
  const Module module =
      script::read_module(cat("@T.prim_func(s_tir=True)\ndef kernel(", params, "):", body, "\n"));
  const TensorData result =
      run_kernel(module.functions()[0].function->as<PrimFunc>(), arguments, budget)[0];
  Numbers values;
  while (values.size() < result.size())
    values.push_back(cast(result.element(values.size()), dtypes::float64)->float_value);
  return values;
}

// `B[i] = formula`, for each element of A.
Numbers each(std::string_view formula, const Numbers& values, DType dtype = dtypes::float32) {
  const auto size = static_cast<int64_t>(values.size());
  const std::string type = cat("T.Buffer((", size, ",), \"", dtype, "\")");
  return run(cat("A: ", type, ", B: ", type),
             cat("\n  for i in range(", size, "):\n    B[i] = ", formula),
             {input({size}, values, dtype), output({size}, dtype)});
}

auto fails_with(std::string_view words) {
  return ThrowsMessage<Diagnostic>(HasSubstr(std::string(words)));
}

TEST(Interp, MultipliesMatricesOfAnySize) {
  constexpr std::string_view body = R"(
  m, n, k = T.int64(), T.int64(), T.int64()
  A = T.match_buffer(a, (m, k))
  B = T.match_buffer(b, (k, n))
  C = T.match_buffer(c, (m, n))
  for i, j, r in T.grid(m, n, k):
    with T.sblock("product"):
      vi, vj, vr = T.axis.remap("SSR", [i, j, r])
      with T.init():
        C[vi, vj] = 1.0
      C[vi, vj] = C[vi, vj] + A[vi, vr] * B[vr, vj])";
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same cases each time.
  const auto noise = [&](int64_t count) {
    Numbers values(count);
    for (double& value : values) value = static_cast<float>(random() % 1000) / 7.0F;
    return values;
  };
  // Sizes that fit one batch, that split evenly, and that are prime.
  for (const auto& [m, n, k] : {std::array<int64_t, 3>{2, 3, 4},
                                {5, 6, 200},
                                {2, 1, 1024},
                                {1, 2, 521},
                                {3, 256, 5},
                                {2, 521, 3},
                                {0, 2, 2}}) {
    const Numbers a = noise(m * k);
    const Numbers b = noise(k * n);
    Numbers expected(m * n, 1);
    for (int64_t i = 0; i < m * n * k; ++i) {
      const auto product = static_cast<float>(a[i / k / n * k + i % k] * b[i % k * n + i / k % n]);
      expected[i / k] = static_cast<float>(expected[i / k] + product);
    }
    EXPECT_EQ(run("a: T.handle, b: T.handle, c: T.handle", body,
                  {input({m, k}, a), input({k, n}, b), output({m, n})}),
              expected);
  }
}

TEST(Interp, KeepsTheOrderOfIterationsThatDependOnEachOther) {
  EXPECT_THAT(each("A[i] + T.if_then_else(i > 0, B[i - 1], T.float32(0))", {1, 2, 3, 4}),
              ElementsAre(1, 3, 6, 10));
}

TEST(Interp, LoadsOnlyInTheBranchThatIsTaken) {
  EXPECT_THAT(each("T.if_then_else(i >= 1, A[i - 1], T.float32(9))", {1, 2, 3}),
              ElementsAre(9, 1, 2));
  EXPECT_THAT(each("T.if_then_else(A[i] != 0, 6 // A[i], -1)", {0, 2}, dtypes::int32),
              ElementsAre(-1, 3));
}

TEST(Interp, RoundsAndWrapsAsEachDTypeDoes) {
  EXPECT_THAT(each("A[i] + T.float32(1)", {16777216}), ElementsAre(16777216));
  EXPECT_THAT(each("A[i] + A[1] + A[1]", {2048, 1}, dtypes::float16), ElementsAre(2048, 3));
  EXPECT_THAT(each("A[i] + A[1] + A[1]", {256, 1}, dtypes::bfloat16), ElementsAre(258, 3));
  EXPECT_THAT(each("A[i] + A[1]", {256, 1}, dtypes::bfloat16), ElementsAre(256, 2));
  EXPECT_THAT(each("A[i] + A[i]", {200}, dtypes::uint8), ElementsAre(144));
  EXPECT_THAT(each("A[i] // 2", {-7, 7}, dtypes::int32), ElementsAre(-4, 3));
  EXPECT_THAT(each("T.truncmod(A[i], 2)", {-7, 7}, dtypes::int32), ElementsAre(-1, 1));
  EXPECT_THAT(each("A[0] // A[i]", {-0x1p63, -1}, dtypes::int64), ElementsAre(1, -0x1p63));
}

TEST(Interp, KnowsTheUsualIntrinsics) {
  EXPECT_THAT(each("T.round(A[i])", {0.5, 1.5, 2.5}), ElementsAre(0, 2, 2));
  EXPECT_THAT(each("T.tanh(A[i])", {-200, 0, 200}), ElementsAre(-1, 0, 1));
  EXPECT_THAT(each("T.rsqrt(A[i]) + T.pow(A[i], T.float32(2))", {4}), ElementsAre(16.5));
  EXPECT_THAT(each("T.shift_right(A[i], 1)", {-4}, dtypes::int32), ElementsAre(-2));
  EXPECT_THAT(each(R"(T.reinterpret("float32", T.reinterpret("int32", A[i]) + 8388608))", {3}),
              ElementsAre(6));
}

TEST(Interp, RunsViewsPredicatesAndOpenLoops) {
  constexpr std::string_view body = R"(
  for i in range(4):
    with T.sblock("row"):
      vi = T.axis.spatial(2, i)
      T.where(i < 2)
      Row = T.match_buffer(A[vi, 1:3], (2,), "int32")
      B[vi] = Row[0]
      while B[vi] < 100:
        B[vi] = B[vi] * Row[1])";
  EXPECT_THAT(run(R"(A: T.Buffer((2, 3), "int32"), B: T.Buffer((2,), "int32"))", body,
                  {input({2, 3}, {0, 1, 2, 0, 5, 3}, dtypes::int32), output({2}, dtypes::int32)}),
              ElementsAre(128, 135));
}

TEST(Interp, KnowsTheIntrinsicsOnBits) {
  EXPECT_THAT(each("T.popcount(A[i])", {0, 11, -1}, dtypes::int32), ElementsAre(0, 3, 32));
  EXPECT_THAT(each("T.ldexp(A[i], 3)", {1.5}), ElementsAre(12));
  EXPECT_THAT(each("T.nextafter(A[i], T.float32(2))", {1, 2, 4, 0, -1}),
              ElementsAre(1 + 0x1p-23, 2, 4 - 0x1p-22, 0x1p-149, -1 + 0x1p-24));
  EXPECT_THAT(each("T.nextafter(A[i], T.float16(2))", {1}, dtypes::float16),
              ElementsAre(1 + 0x1p-10));
}

// What `body` leaves in `A`, which starts as 1 to 6.
Numbers updated(std::string_view body) {
  KernelArgument numbers = input({6}, {1, 2, 3, 4, 5, 6}, dtypes::int32);
  numbers.is_output = true;
  return run(R"(A: T.Buffer((6,), "int32"))", body, {numbers});
}

TEST(Interp, UpdatesInPlace) {
  EXPECT_THAT(updated("\n  for i in range(6):\n    A[i] = 10 - A[i]"),
              ElementsAre(9, 8, 7, 6, 5, 4));
  EXPECT_THAT(updated("\n  for i, j in T.grid(6, 2):\n    A[i] = 2 * A[i]"),
              ElementsAre(4, 8, 12, 16, 20, 24));
}

TEST(Interp, KeepsTheOrderOfSumsWhoseElementsOverlap) {
  // Exact only if the large terms, of i = 0 and 1, cancel before the small one comes.
  constexpr std::string_view body = R"(
  for i, j in T.grid(3, 3):
    B[i + j] = B[i + j] + A[i])";
  EXPECT_EQ(run(R"(A: T.Buffer((3,), "float32"), B: T.Buffer((5,), "float32"))", body,
                {input({3}, {0x1p30, -0x1p30, 1}), output({5})})[2],
            1);
}

TEST(Interp, TakesALoopsSteps) {
  EXPECT_THAT(updated("\n  for i in range(1, 6, 2):\n    A[i] = -i"),
              ElementsAre(1, -1, 3, -3, 5, -5));
}

TEST(Interp, ReadsAWholeVectorBeforeItWrites) {
  EXPECT_THAT(updated("\n  A[1:5] = A[0:4] * T.Broadcast(10, 4) + T.Ramp(0, 2, 4)"),
              ElementsAre(1, 10, 22, 34, 46, 6));
  EXPECT_THAT([] { updated("\n  A[4:8] = A[0:4]"); }, fails_with("axis 0 of A with 6"));
}

TEST(Interp, RunsBuffersOfVectorsAndPredicates) {
  EXPECT_THAT(updated(R"(
  V = T.decl_buffer((3,), "int32x2", data=A.data)
  V[0] = V[1] + V[2])"),
              ElementsAre(8, 10, 3, 4, 5, 6));
  EXPECT_THAT(updated(R"(
  A.vstore([T.Ramp(0, 1, 4)], A.vload([T.Ramp(4, 1, 4)], predicate=T.Ramp(0, 1, 4) < T.Broadcast(2, 4)),
           predicate=T.Ramp(0, 1, 4) < T.Broadcast(2, 4)))"),
              ElementsAre(5, 6, 3, 4, 5, 6));
}

TEST(Interp, RunsThreads) {
  constexpr std::string_view launches = R"(
  block = T.launch_thread("blockIdx.x", 2)
  thread = T.launch_thread("threadIdx.x", 3))";
  EXPECT_THAT(updated(cat(launches, "\n  A[block * 3 + thread] = block * 10 + thread")),
              ElementsAre(0, 1, 2, 10, 11, 12));
}

TEST(Interp, SaysWhyItCannotGoOn) {
  EXPECT_THAT([] { each("A[i + 1]", {1, 2}); },
              fails_with("axis 0 of A with 2, but its size is 2"));
  EXPECT_THAT([] { each("A[A[i]]", {-1}, dtypes::int32); }, fails_with("axis 0 of A with -1"));
  EXPECT_THAT([] { each("1 // A[i]", {1, 0}, dtypes::int32); }, fails_with("divides by zero"));
  EXPECT_THAT([] { each(R"(T.call_extern("float32", "mystery", A[i]))", {1}); },
              fails_with("mystery is not supported"));
  EXPECT_THAT([] { run(R"(B: T.Buffer((2,), "float32"))", "\n  B[0] = 1.0", {output({3})}); },
              fails_with("must have size 2, but has 3"));
}

TEST(Interp, StopsAtItsBudget) {
  EXPECT_THAT(
      [] {
        run(R"(B: T.Buffer((1,), "float32"))", "\n  while B[0] < 1.0:\n    B[0] = 0.0",
            {output({1})}, {.steps = 10'000});
      },
      fails_with("more steps"));
  EXPECT_THAT(
      [] {
        run(R"(B: T.Buffer((2000000000, 2000000000, 9), "float32"))", "\n  B[0, 0, 0] = 0.0",
            {output({2'000'000'000, 2'000'000'000, 9})});
      },
      fails_with("MiB of memory"));
}

}  // namespace
}  // namespace relax

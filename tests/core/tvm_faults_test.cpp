// Which calls get the note that TVM differs, and which are refused as having no meaning. Their values
// are tested in tests/operators.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/driver/run.h"

namespace relax {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view parameters =
    "v: R.Tensor((4,), 'float32'), w: R.Tensor((3,), 'float32'), m: R.Tensor((3, 4), 'float32'), "
    "square: R.Tensor((4, 4), 'float32'), image: R.Tensor((1, 2, 4, 6), 'float32'), "
    "volume: R.Tensor((1, 1, 2, 2, 2), 'float32'), long: R.Tensor(('n',), 'float32'), "
    "one: R.Tensor((), 'float32'), empty: R.Tensor((0, 2), 'float32'), "
    "vague: R.Tensor(dtype='float32', ndim=2), at: R.Tensor((3,), 'int64'), "
    "any: R.Prim(value='k')";

std::string module_of(std::string_view lines) {
  return cat("@R.function\ndef main(", parameters, "):\n  n, k = T.int64(), T.int64()\n",
             "  with R.dataflow():\n    ", lines, "\n    R.output(y)\n  return y\n");
}

std::vector<std::string> notes_on(std::string_view lines, std::string_view passes) {
  const Run run(module_of(lines), passes);
  std::vector<Diagnostic> all = run.notes();
  for (const Step& step : run.steps())
    all.insert(all.end(), step.diagnostics.begin(), step.diagnostics.end());
  if (run.error()) all.push_back(*run.error());
  std::vector<std::string> notes;
  for (const Diagnostic& said : all) {
    EXPECT_EQ(said.severity, Severity::Note) << said.message;
    if (said.code == codes::tvm_differs) notes.push_back(said.message);
  }
  return notes;
}

// A call that TVM gets wrong, words of its note, and a near one that TVM gets right.
struct Fault {
  std::string_view wrong;
  std::string_view words;
  std::string_view right;
};

void expect_notes(const std::vector<Fault>& faults, std::string_view passes,
                  std::string_view last_line = {}) {
  for (const auto& [wrong, words, right] : faults) {
    EXPECT_THAT(notes_on(cat("y = ", wrong, last_line), passes), ElementsAre(HasSubstr(words)))
        << wrong;
    EXPECT_THAT(notes_on(cat("y = ", right, last_line), passes), IsEmpty()) << right;
  }
}

// clang-format off
TEST(TvmFaults, InInference) {
  expect_notes({
    {"R.arange(9, 0, -3)", "step is negative", "R.arange(0, 9, 3)"},
    {"R.strided_slice(v, [0], [3], [1])", "negative size", "R.strided_slice(v, [0], [1], [3])"},
    {"R.strided_slice(long, [0], [2], [-2])", "negative size", "R.strided_slice(long, [0], [0], [-2])"},
    {"R.strided_slice(v, [0], [1], [-1], assume_inbound=True)", "assume_inbound",
     "R.strided_slice(v, [0], [-3], [-1], assume_inbound=True)"},
    {"R.meshgrid((v, w), 'xy')", "first two sizes", "R.meshgrid((v, v), 'xy')"},
    {"R.cumsum(vague)", "gives a vector", "R.cumsum(vague, 1)"},
    {"R.image.grid_sample(image, R.ones((1, 2, 3, 3), 'float32'))", "height of 2",
     "R.image.grid_sample(image, R.ones((1, 3, 3, 2), 'float32'))"},
  }, "");
}

TEST(TvmFaults, InKernels) {
  expect_notes({
    {"R.nn.adaptive_avg_pool2d(image, [2, 5])", "starts each sum again", "R.nn.adaptive_avg_pool2d(image, [4, 5])"},
    {"R.nn.adaptive_avg_pool2d(image, [4, 4])", "too many elements", "R.nn.adaptive_avg_pool2d(image, [2, 3])"},
    {"R.nn.attention(image, R.ones((1, 2, 2, 6), 'float32'), image)", "wrong heads", "R.nn.attention(image, image, image)"},
    {"R.nn.attention(image, image, image, causal_mask='TopLeft')", "NaN", "R.nn.attention(image, image, image, scale=0.5)"},
    {"R.nn.conv2d(image, image, strides=[1, 2], data_layout='NCWH', kernel_layout='OIWH')", "mixes up",
     "R.nn.conv2d(image, image, strides=2, data_layout='NCWH', kernel_layout='OIWH')"},
    {"R.nn.layer_norm(m, v, v, [1], center=False)", "whatever scale and center", "R.nn.layer_norm(m, v, v, [1])"},
    {"R.nn.rms_norm(square, square, [1, 0])", "order given", "R.nn.rms_norm(square, square, [0, 1])"},
    {"R.strided_slice(long, [0], [-2], [n])", "out of bounds", "R.strided_slice(long, [0], [n - 1], [n])"},
    {"R.strided_slice(long, [0], [k], [n])", "out of bounds", "R.strided_slice(v, [0], [-2], [4])"},
    {"R.dynamic_strided_slice(v, R.const([-2], 'int64'), R.const([4], 'int64'), R.const([1], 'int64'))", "negative begin",
     "R.dynamic_strided_slice(v, R.const([2], 'int64'), R.const([4], 'int64'), R.const([1], 'int64'))"},
    {"R.slice_scatter(v, w, -4, -1, 1)", "negative start", "R.slice_scatter(v, w, 1, 4, 1)"},
    {"R.slice_scatter(v, w, 0, 3, 1)", "past the end of src", "R.slice_scatter(v, v, 0, 4, 1)"},
    {"R.split(long, [2])", "out of bounds", "R.split(long, 2)"},
    {"R.index_tensor(v, (at,))", "negative index", "R.index_tensor(v, (R.const([3, 0], 'int64'),))"},
    {"R.index_put(v, (at,), w, accumulate=True)", "parallel", "R.index_put(v, (at,), w)"},
    {"R.scatter_elements(image, R.ones((1, 1, 4, 6), 'int64'), R.ones((1, 1, 4, 6), 'float32'), 3)", "wrong places",
     "R.scatter_elements(image, R.ones((1, 1, 4, 6), 'int64'), R.ones((1, 1, 4, 6), 'float32'), 1)"},
    {"R.nn.pad(v, [4, 0], 'reflect')", "out of bounds", "R.nn.pad(v, [3, 0], 'reflect')"},
    {"R.prod(empty, 0)", "no elements", "R.nn.softmax(empty, 0)"},
    {"R.argmax(R.astype(v, 'uint8'))", "position -1", "R.argmax(at)"},
    {"R.mean(R.astype(v, 'int8'))", "overflows", "R.mean(at)"},
    {"R.mean(R.astype(v, 'int32'))", "gives int64 where the call's type says int32", "R.mean(v)"},
    {"R.median(m, keepdims=True)", "keeps one axis", "R.median(v, keepdims=True)"},
    {"R.bucketize(at, at, out_int32=True)", "gives int64", "R.bucketize(at, at)"},
    {"R.eye_like(m, dtype='int32')", "ignores dtype", "R.eye_like(m, dtype='float32')"},
    {"R.image.resize2d(image, [2, 2], out_dtype='float16')", "out_dtype", "R.image.resize2d(image, [2, 2])"},
    {"R.image.resize3d(volume, 3, roi=[0, 0, 0.5, 1, 1, 1], coordinate_transformation_mode='tf_crop_and_resize')", "depth and the width",
     "R.image.resize3d(volume, 3, roi=[0, 0.5, 0, 1, 1, 1], coordinate_transformation_mode='tf_crop_and_resize')"},
    {"R.image.grid_sample(image, R.ones((1, 3, 3, 2), 'float32'))", "reads a grid", "R.image.affine_grid(R.ones((1, 2, 3), 'float32'), 3)"},
    {"R.nn.softplus(R.astype(v, 'float16'))", "overflows in float16", "R.nn.softplus(v)"},
    {"R.log_add_exp(v, v)", "overflows", "R.add(v, v)"},
    {"R.logical_xor(at, at)", "each bit", "R.logical_xor(v < one, v > one)"},
  }, "LegalizeOps");
}

TEST(TvmFaults, InGradients) {
  expect_notes({
    {"R.where(m < one, v, m)", "not summed", "R.where(m < one, m, one)"},
    {"R.cumsum(v, 0, exclusive=True)", "not exclusive", "R.cumsum(w, 0, exclusive=True)"},
    {"R.take(v, at, mode='wrap')", "ignores mode", "R.take(v, R.const([3, 0], 'int64'), mode='wrap')"},
    {"R.full((2,), R.sum(v))", "is zero", "R.full_like(v, one)"},
    {"R.nn.nll_loss(m, at, v, ignore_index=0)", "is zero", "R.nn.nll_loss(m, at, ignore_index=0)"},
    {"R.nn.nll_loss(m, at)", "ignore_index", "R.nn.nll_loss(m, R.const([0, 3, 1], 'int64'))"},
    {"R.astype(R.astype(v, 'int32'), 'float32')", "no slope", "R.astype(v, 'float16')"},
    {"R.split(v, [4, 0])[0]", "overlap", "R.split(v, [1, 3])[0]"},
    {"R.nn.conv2d(image, R.ones((1, 2, 1, 1), 'float32'), out_dtype='float64')", "is of float64", "R.nn.conv2d(image, image)"},
    {"R.nn.max_pool2d(image, 3)", "overlap", "R.nn.max_pool2d(image, 2, strides=2)"},
    {"R.nn.avg_pool2d(image, 2, dilation=2)", "dilation", "R.nn.avg_pool2d(image, 3)"},
    {"R.nn.avg_pool2d(image, 3, strides=2, ceil_mode=True, count_include_pad=True)", "whole window",
     "R.nn.avg_pool2d(image, 2, strides=2, ceil_mode=True, count_include_pad=True)"},
  }, "Gradient('main', ['v', 'm', 'image']); LegalizeOps", "; y = R.sum(y)");
}

TEST(TvmFaults, InOtherPassesThatLower) {
  expect_notes({{"R.nn.layer_norm(square, v, v, [0])", "last axes", "R.nn.layer_norm(square, v, v, [1])"}},
               "DecomposeOpsForTraining");
  expect_notes({{"R.argmax(R.const([0, 0], 'uint8'))", "position -1", "R.argmax(R.astype(v, 'uint8'))"}},
               "FoldConstant");
}

TEST(TvmFaults, ACallWithoutMeaningIsRefused) {
  const std::pair<std::string_view, std::string_view> calls[] = {
    {"R.nn.max_pool2d(image, 7)", "no size can be negative; its window must fit"},
    {"R.nn.avg_pool2d(image, 0)", "pool_size of at least 1"},
    {"R.nn.adaptive_avg_pool2d(image, -1)", "no size can be negative"},
    {"R.zeros((2, -3), 'float32')", "no size can be negative"},
    {"R.nn.pad(v, [-3, -3])", "no size can be negative"},
    {"R.split(R.ones((5,), 'float32'), 4)", "no size can be negative"},
    {"R.squeeze(m, 1)", "only an axis of size 1"},
    {"R.sort(m, 2)", "axis 2"},
    {"R.argsort(m, -3)", "axis -3"},
    {"R.cumprod(m, 2)", "axis 2"},
    {"R.topk(vague, 0, 2)", "axis 2"},
    {"R.max(empty, 0)", "no element to choose"},
    {"R.argmin(empty)", "no element to choose"},
    {"R.nn.pad(empty, [1, 0, 0, 0], 'replicate')", "no element to repeat"},
    {"R.gather_elements(m, R.ones((4, 1), 'int64'), 1)", "reach past axis 0"},
    {"R.nn.attention(image, image, image, R.ones((2, 4, 2, 2), 'float32'))", "cannot broadcast a bias"},
    {"R.image.grid_sample(image, R.ones((1, 3, 3, 3), 'float32'))", "(batch, height, width, 2)"},
  };
  // clang-format on
  for (const auto& [call, words] : calls) {
    const relax::Run run(module_of(cat("y = ", call)), "LegalizeOps");
    ASSERT_FALSE(run.succeeded()) << call;
    const Diagnostic& error = run.error() ? *run.error() : run.steps()[0].diagnostics.back();
    EXPECT_THAT(error.message, HasSubstr(words));
    EXPECT_TRUE(error.range) << call;
  }
}

TEST(TvmFaults, CallsThatShareAKernelGetAFewNotesAndACount) {
  std::string lines = "y = v";
  for (int i = 0; i < 10; ++i) lines += "; y = R.log_add_exp(y, v)";
  const std::vector<std::string> notes = notes_on(lines, "LegalizeOps");
  ASSERT_EQ(notes.size(), 3);
  EXPECT_EQ(notes[2], notes[0] + " (and so for 7 more calls)");
}

TEST(TvmFaults, ConstantIndicesDoNotShareAKernelWithOthers) {
  EXPECT_THAT(notes_on("g = R.grad.nll_loss_backward(one, m, R.const([0, 1, 2], 'int64')); "
                       "y = R.grad.nll_loss_backward(one, g, R.const([0, 1, -100], 'int64'))",
                       "LegalizeOps"),
              ElementsAre(HasSubstr("ignore_index")));
}

}  // namespace
}  // namespace relax

#include "core/script/read/unknown_names.h"

#include <array>

#include "core/ops/registry.h"
#include "core/script/intrinsics.h"

namespace relax::script {
namespace {

// The public operators of TVM 0.25, between spaces.
constexpr std::string_view operators_of_tvm =
    " "
    "abs acos acosh add arange argmax argmin argsort asin asinh assert_op astype atan atan2 "
    "atanh bitwise_and bitwise_not bitwise_or bitwise_xor broadcast_to bucketize "
    "call_builtin_with_ctx call_dps_packed call_inplace_packed call_pure_packed call_py_func "
    "call_tir call_tir_inplace call_tir_with_grad ccl.allgather ccl.allreduce "
    "ccl.broadcast_from_worker0 ccl.scatter_from_worker0 ceil clip collapse_sum_like "
    "collapse_sum_to concat cos cosh cumprod cumsum dequantize divide dynamic_strided_slice "
    "einsum equal erf ewise_fma exp expand_dims eye eye_like flatten flip floor floor_divide "
    "floor_mod full full_like gather_elements gather_nd grad.avg_pool2d_backward "
    "grad.end_checkpoint grad.max_pool2d_backward grad.nll_loss_backward grad.no_grad "
    "grad.start_checkpoint grad.take_backward greater greater_equal hamming_window "
    "hint_on_device image.affine_grid image.grid_sample image.resize2d image.resize3d index_put "
    "index_tensor invoke_closure invoke_pure_closure isfinite isinf isnan layout_transform "
    "left_shift less less_equal log log_add_exp logical_and logical_not logical_or logical_xor "
    "make_closure matmul max maximum mean median meshgrid min minimum mod "
    "multinomial_from_uniform multiply negative nn.adaptive_avg_pool1d nn.adaptive_avg_pool2d "
    "nn.adaptive_avg_pool3d nn.attention nn.attention_bias nn.attention_var_len nn.avg_pool1d "
    "nn.avg_pool2d nn.avg_pool3d nn.batch_flatten nn.batch_norm nn.conv1d nn.conv1d_transpose "
    "nn.conv2d nn.conv2d_transpose nn.conv3d nn.conv3d_transpose nn.cross_entropy_with_logits "
    "nn.dropout nn.gelu nn.gelu_tanh nn.group_norm nn.instance_norm nn.layer_norm nn.leakyrelu "
    "nn.log_softmax nn.max_pool1d nn.max_pool2d nn.max_pool3d nn.nll_loss nn.pad "
    "nn.pixel_shuffle nn.prelu nn.relu nn.relu6 nn.rms_norm nn.selu nn.silu nn.softmax "
    "nn.softplus nonzero not_equal null_value one_hot ones ones_like outer permute_dims power "
    "print prod quantize repeat reshape right_shift round rsqrt scatter_elements scatter_nd "
    "shape_of shape_to_tensor sigmoid sign sin sinh size slice_scatter sort split sqrt square "
    "squeeze stack std strided_slice subtract sum take tan tanh tensor_to_shape tile to_vdevice "
    "topk tril triu trunc unique variance vision.all_class_non_max_suppression "
    "vision.get_valid_counts vision.multibox_transform_loc vision.non_max_suppression "
    "vision.roi_align vision.roi_pool where wrap_param zeros zeros_like ";

constexpr std::array<std::string_view, 15> relax_forms{
    "Tensor",      "Tuple",    "Shape",  "Prim",       "Object",
    "Callable",    "const",    "shape",  "prim_value", "match_cast",
    "call_packed", "dataflow", "output", "func_attr",  "function"};

// What NumPy, PyTorch, ONNX and Relay call an operator, and what Relax does.
constexpr std::array<std::pair<std::string_view, std::string_view>, 23> other_names{{
    {"batch_matmul", "matmul"},
    {"cast", "astype"},
    {"cat", "concat"},
    {"clamp", "clip"},
    {"concatenate", "concat"},
    {"dense", "linear"},
    {"div", "divide"},
    {"dot", "matmul"},
    {"embedding", "take"},
    {"gather", "take"},
    {"leaky_relu", "nn.leakyrelu"},
    {"linear", "linear"},
    {"mul", "multiply"},
    {"neg", "negative"},
    {"permute", "permute_dims"},
    {"pow", "power"},
    {"reduce_mean", "mean"},
    {"reduce_sum", "sum"},
    {"slice", "strided_slice"},
    {"sub", "subtract"},
    {"transpose", "permute_dims"},
    {"unsqueeze", "expand_dims"},
    {"var", "variance"},
}};

// The operator that is meant by its last word in another namespace, or by another library's name.
std::string_view operator_meant_by(std::string_view path) {
  const auto last_word = [](std::string_view name) { return name.substr(name.rfind('.') + 1); };
  for (const auto& [other, ours] : other_names) {
    if (other == last_word(path)) return ours;
  }
  for (const Op* op : all_ops()) {
    if (last_word(op->name) == last_word(path)) return op->name;
  }
  return {};
}

}  // namespace

void fail_on_unknown_name(std::string_view name, const std::vector<std::string_view>& in_scope) {
  if (name == "metadata") {
    fail(
        "this comes from the omitted metadata, and doing without it is not supported; print the "
        "module "
        "with mod.script(show_meta=True), relax-opt --show-meta, or the page's {} button on");
  }
  if (name == "cls")
    fail("cls is not defined; start the function with `cls = Module`, using the name of its class");
  const std::string hint = did_you_mean(name, in_scope);
  fail(name, " is not defined",
       hint.empty() && name.size() <= 2
           ? cat("; if it is a symbolic size, write it as \"", name,
                 "\" in the signature and declare `", name, " = T.int64()` in the body")
           : hint);
}

void reject_unknown_operator(std::string_view path) {
  if (path == "R.emit_te")
    fail("R.emit_te runs Python, which is not supported; paste the module as TVM prints it");
  if (!path.starts_with("R.") || find_op(path.substr(2))) return;
  if (operators_of_tvm.find(cat(" ", path.substr(2), " ")) != std::string_view::npos) {
    fail("the operator ", path, " is not supported");
  }
}

void fail_on_unknown_function(std::string_view path) {
  std::vector<std::string> known;
  for (const Op* op : all_ops()) known.push_back(cat("R.", op->name));
  for (const std::string_view form : relax_forms) known.push_back(cat("R.", form));
  for (const std::string_view name : intrinsic_names()) known.push_back(cat("T.", name));
  if (contains(known, path)) fail(path, " cannot be used here");
  if (const std::string_view meant = operator_meant_by(path);
      path.starts_with("R.") && !meant.empty())
    fail("there is no ", path, "; did you mean R.", meant, "?");
  fail(path, " is unknown or not supported", did_you_mean(path, {known.begin(), known.end()}));
}

}  // namespace relax::script

// Moves a batch normalisation into the weights of the convolution before it.
//
//   c = R.nn.conv2d(x, w)                               s = gamma / R.sqrt(variance + epsilon)
//   t = R.nn.batch_norm(c, gamma, beta,          =>     c = R.nn.conv2d(x, w * s)
//           mean, variance, training=False)             y = c + (beta - mean * s)
//   y = t[0]
//
// All but x must be constants, so FoldConstant then leaves one convolution and one addition.
#include "core/ir/scalar_ops.h"
#include "core/passes/algebra/algebra.h"
#include "core/passes/algebra/identities.h"

namespace relax::passes {
namespace {

using namespace algebra;
using namespace dpl;

// A vector as a tensor of rank 4 that runs along `axis`.
Expr along(size_t axis, Expr vector, Scalar length) {
  std::vector<Scalar> shape(4, int_imm(1));
  shape[axis] = length;
  return op("reshape", {vector, shape_expr(shape)});
}

size_t channel_axis(const Call* conv) { return conv->attrs.at("out_layout").to_string().find('C'); }

// Why folding would compute something else; empty where it would not.
std::string_view obstacle(const Call* conv, const Call* norm) {
  if (norm->attrs.is_set("training"))
    return "it normalises by each batch's own statistics; for inference, write training=False";
  if (conv->sinfo->ndim != 4 ||
      static_cast<size_t>(norm->attrs.at("axis").to_int() + 4) % 4 != channel_axis(conv))
    return "its axis is not that of the convolution's channels";
  return {};
}

}  // namespace

Module fold_batchnorm_to_conv2d(const Module& module, PassContext& context) {
  Refusals decline(context, "this batch normalisation is not folded");
  const Pattern x = wildcard();
  const Pattern w = wildcard();
  const Pattern gamma = wildcard();
  const Pattern beta = wildcard();
  const Pattern mean = wildcard();
  const Pattern variance = wildcard();
  const Pattern convolved = is_op("nn.conv2d")(x, w);
  const Pattern normalized = is_op("nn.batch_norm")(convolved, gamma, beta, mean, variance);

  const auto fold = [&](const MatchSite& match) -> Expr {
    const Call* conv = match.call(convolved);
    const Call* norm = match.call(normalized);
    const auto is_constant = [&](Pattern part) { return match[part]->as<Constant>() != nullptr; };
    if (!std::ranges::all_of(std::array{w, gamma, beta, mean, variance}, is_constant))
      return decline(
          match.origins,
          "the weights and statistics are not all constants; BindParams can make them so");
    const Name kernel_layout = conv->attrs.at("kernel_layout").to_string();
    if (kernel_layout != "OIHW" && kernel_layout != "IOHW")
      return decline(match.origins, "the kernel's layout is neither OIHW nor IOHW");
    if (match[w]->sinfo->dtype != match[gamma]->sinfo->dtype)
      return decline(match.origins, "the weights and the statistics have different dtypes");
    if (const std::string_view reason = obstacle(conv, norm); !reason.empty())
      return decline.unlike_tvm(match.origins, reason);
    if (!norm->attrs.is_set("center") || !norm->attrs.is_set("scale"))
      context.tvm_differs(match.origins, "folds gamma and beta in, whatever center and scale say");
    if (channel_axis(conv) != 1)
      context.tvm_differs(match.origins, "adds the shift along axis 1, which is not the channels'");

    const DType dtype = match[variance]->sinfo->dtype;
    const Scalar channels = match[variance]->sinfo->dims->front();
    const auto or_else = [&](std::string_view flag, Pattern given, double neutral) -> Expr {
      return norm->attrs.is_set(flag) ? match[given] : scalar_constant(literal(neutral, dtype));
    };
    const Expr epsilon = prim_value(literal(norm->attrs.at("epsilon").to_float(), dtype));
    const Expr deviation = op("sqrt", {op("add", {match[variance], epsilon})});
    const Expr scale = op("divide", {or_else("scale", gamma, 1), deviation});
    const Expr shift =
        op("subtract", {or_else("center", beta, 0), op("multiply", {match[mean], scale})});
    const size_t filters = kernel_layout.find('O');
    const Expr weights = op("multiply", {match[w], along(filters, scale, channels)});
    return op("add", {op("nn.conv2d", {operand(match, x), weights}, conv->attrs),
                      along(channel_axis(conv), shift, channels)});
  };
  return apply_outside_groups(module, {{normalized.item(0), fold}}, context);
}

}  // namespace relax::passes

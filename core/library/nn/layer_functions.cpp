// The functions of `nn.op` that layers are made of, which take PyTorch's arguments.

#include <cmath>
#include <tuple>

#include "core/ir/scalar_ops.h"
#include "core/library/building/block_builder.h"
#include "core/library/building/signature.h"
#include "core/library/nn/tensor.h"
#include "core/python/operators.h"
#include "core/script/read/constants.h"

namespace relax::library::nn {
namespace {

Value named(Arguments& a, Expr value) {
  return emit(Host::of(a), value, a.get("name", function_name(a)).to_text());
}

// From `first` up to `end`.
Value axes_between(int64_t first, int64_t end) {
  Values axes;
  for (int64_t axis = first; axis < end; ++axis) axes.emplace_back(axis);
  return Value::list(axes);
}

Value convolve(Arguments& a) {
  const std::string_view op = function_name(a);
  const Value x = a.required("x");
  const Value weight = a.required("weight");
  const auto bias = a.optional("bias");
  Keywords options{{"strides", a.get("stride", 1)}, {"padding", a.get("padding", 0)}};
  if (op.ends_with("transpose")) options.push_back({"output_padding", a.get("output_padding", 0)});
  options.push_back({"dilation", a.get("dilation", 1)});
  options.push_back({"groups", a.get("groups", 1)});
  if (const auto layout = op.starts_with("conv1d") ? std::nullopt : a.optional("data_layout"))
    options.push_back({"data_layout", *layout});
  const Expr sums = call(a, cat("nn.", op), {x, weight}, options);
  if (!bias) return named(a, sums);
  const Name layout = sums->as<Call>()->attrs.at("data_layout").to_string();
  const Value along_channels =
      Value::list(map_each(layout, [](char axis) { return Value(axis == 'C' ? -1 : 1); }));
  const Expr bound = BlockBuilder::current(Host::of(a), a.callee).emit(Host::of(a), sums);
  return named(a, call(a, "add", {bound, call(a, "reshape", {*bias, along_channels})}));
}

Value layer_norm(Arguments& a) {
  const Value x = a.required("x");
  const List<Value> shape = a.required("normalized_shape").to_items();
  const auto given_or = [&](std::string_view name, double fill) -> Value {
    if (const auto given = a.optional(name)) return *given;
    const DType dtype = tensor_in(x).dtype();
    return script::filled(map_each(shape, [](const Value& size) { return size.to_int(); }), dtype,
                          [element = literal(fill, dtype)](size_t /*index*/) { return element; });
  };
  return named(a, call(a, "nn.layer_norm",
                       {x, given_or("weight", 1), given_or("bias", 0),
                        axes_between(-std::ssize(shape), 0), a.get("eps", 1e-5)}));
}

Value group_norm(Arguments& a) {
  const Value x = a.required("x");
  const Value groups = a.required("num_groups");
  const Value weight = a.required("weight");
  const Value bias = a.required("bias");
  if (weight.is_none() || bias.is_none())
    unsupported("group_norm without a weight and a bias is not supported");
  const Value epsilon = a.get("eps", 1e-5);
  return named(a,
               call(a, "nn.group_norm",
                    {x, weight, bias, groups, a.get("channel_axis", 1),
                     a.get("axes", axes_between(2, std::ssize(tensor_in(x).shape()))), epsilon}));
}

Value attention(Arguments& a) {
  const Values operands{a.required("query"), a.required("key"), a.required("value")};
  if (const auto mask = a.optional("attn_mask"))
    fail_at(mask->range, "TVM takes no attn_mask here; give is_causal=True");
  Keywords options;
  if (a.get("is_causal", false).to_bool()) options.push_back({"causal_mask", "TopLeft"});
  if (const auto scale = a.optional("scale"))
    options.push_back({"scale", float_imm(script::float_from(*scale))});
  return named(a, call(a, "nn.attention", operands, options));
}

// One value stands for both the height and the width.
List<Value> pair_in(const Value& value) {
  const List<Value> items = script::has_items(value) ? value.to_items() : List<Value>{value, value};
  if (items.size() != 2)
    value.fail_expecting("one number, or one for the height and one for the width");
  return items;
}

Value interpolate(Arguments& a) {
  const Value x = a.required("x");
  const auto size = a.optional("size");
  const auto scale = a.optional("scale_factor");
  std::string_view method = a.get("mode", "nearest").to_text();
  const bool aligns_corners = a.get("align_corners", false).to_bool();
  for (const std::string_view option : {"recompute_scale_factor", "antialias"}) {
    if (const auto given = a.optional(option))
      fail_at(given->range, "TVM takes no ", option, " here");
  }
  const Value layout = a.get("data_layout", "NCHW");
  if (size.has_value() == scale.has_value()) fail("give either size or scale_factor");
  Values sizes = pair_in(size ? *size : *scale).to_vector();
  for (size_t i = 0; scale && i < sizes.size(); ++i) {
    const size_t axis = layout.to_text().find("HW"[i]);
    if (axis >= tensor_in(x).shape().size())
      fail("the layout ", layout.to_text(), " does not fit this tensor");
    const auto extent = as_int(tensor_in(x).shape()[axis]);
    if (!extent) fail("scale_factor needs a tensor of static height and width; give size");
    sizes[i] = python::integer_from(static_cast<double>(*extent) * sizes[i].to_float());
  }
  std::string_view coordinates = aligns_corners ? "align_corners" : "half_pixel";
  if (method == "nearest")
    std::tie(method, coordinates) = std::pair("nearest_neighbor", "asymmetric");
  if (method.starts_with("bi")) method.remove_prefix(2);
  return named(a, call(a, "image.resize2d", {x, Value::list(sizes)},
                       {{"layout", layout},
                        {"method", method},
                        {"coordinate_transformation_mode", coordinates}}));
}

// Sines and cosines of each step, at frequencies that fall from 1 towards 1 / max_period.
Value timestep_embedding(Arguments& a) {
  Host& host = Host::of(a);
  const auto step = [&](std::string_view op, Values operands) -> Value {
    return BlockBuilder::current(host, a.callee).emit(host, call(a, op, std::move(operands)));
  };
  const auto real = [](double value) -> Value { return scalar_constant(float_imm(value)); };
  const Value x = a.required("x");
  const int64_t width = a.required("embedding_dim").to_int();
  const int64_t half = width / 2;
  const bool has_cosines_first = a.get("flip_sin_to_cos", false).to_bool();
  const double shift = a.get("downscale_freq_shift", 1).to_float();
  const double scale = a.get("scale", 1).to_float();
  const double period = a.get("max_period", 10'000).to_float();

  const Value times = step("expand_dims", {step("astype", {x, "float32"}), 1});
  const Value ramp =
      step("multiply", {real(-std::log(period)), step("arange", {0, half, 1, "float32"})});
  const Value frequencies =
      step("exp", {step("divide", {ramp, real(static_cast<double>(half) - shift)})});
  Value angles = step("multiply", {times, step("expand_dims", {frequencies, 0})});
  if (scale != 1) angles = step("multiply", {real(scale), angles});
  const Value halves = Value::tuple({step(has_cosines_first ? "cos" : "sin", {angles}),
                                     step(has_cosines_first ? "sin" : "cos", {angles})});
  Value waves = step("concat", {halves, -1});
  if (width % 2 != 0) {
    host.warn(tvm_differs(
        host.place, "pads a timestep embedding of odd width with a row, where it needs a column"));
    waves = step("nn.pad", {waves, Value::list({0, 0, 0, 1})});
  }
  return named(a, call(a, "astype", {waves, cat(default_dtype(host))}));
}

constexpr int builds = Member::BuildsIr;
constexpr Member members[] = {
    {"conv1d", convolve, builds},
    {"conv2d", convolve, builds},
    {"conv3d", convolve, builds},
    {"conv1d_transpose", convolve, builds},
    {"layer_norm", layer_norm, builds},
    {"group_norm", group_norm, builds},
    {"scaled_dot_product_attention", attention, builds},
    {"interpolate", interpolate, builds},
    {"get_timestep_embedding", timestep_embedding, builds},
};
constexpr python::Namespace namespaces[] = {python::module("tvm.relax.frontend.nn", members)};

}  // namespace

python::Namespaces layer_functions() { return namespaces; }

}  // namespace relax::library::nn

// The layers of `nn`. Each keeps its arguments as attributes and makes its parameters; its `forward`
// is a few calls of `nn.op`.

#include "core/library/nn/modules.h"
#include "core/python/operators.h"

namespace relax::library::nn {
namespace {

Value keep_given(Arguments& a, std::string_view name) { return keep(a, name, a.required(name)); }
Value keep_given(Arguments& a, std::string_view name, const Value& fallback) {
  return keep(a, name, a.get(name, fallback));
}

void keep_parameter(Arguments& a, std::string_view name, const Values& shape, const Value& dtype,
                    bool is_wanted = true) {
  keep(a, name, is_wanted ? make_parameter(Host::of(a), Value::list(shape), dtype) : Value());
}

bool flag(Arguments& a, std::string_view name, bool fallback) {
  return is_true(a.python, a.given(name).value_or(fallback));
}

// `x`, and then these attributes.
Values input_and(Arguments& a, std::initializer_list<std::string_view> names) {
  Values values{a.required("x")};
  for (const std::string_view name : names) values.push_back(own(a, name));
  return values;
}

Value with_bias(Arguments& a, const Value& x) {
  const Value bias = own(a, "bias");
  return bias.is_none() ? x : apply(a, "add", {x, bias});
}

Value make_linear(Arguments& a) {
  const Value inputs = keep_given(a, "in_features");
  const Value outputs = keep_given(a, "out_features");
  const bool has_bias = flag(a, "bias", true);
  const Value dtype = a.get("dtype", {});
  const Value out_dtype = keep_given(a, "out_dtype", {});
  keep_parameter(a, "weight", {outputs, inputs}, dtype);
  keep_parameter(a, "bias", {outputs}, out_dtype.is_none() ? dtype : out_dtype, has_bias);
  return {};
}

Value linear(Arguments& a) {
  const Value x = a.required("x");
  return with_bias(
      a,
      apply(a, "matmul", {x, apply(a, "permute_dims", {own(a, "weight")}), own(a, "out_dtype")}));
}

// The bias is added to the product, so it keeps a dtype that is asked of that.
Value convert_linear(Arguments& a) {
  const Value dtype = a.get("dtype", {});
  a.python.call_method(own(a, "weight"), "to", {dtype});
  if (own(a, "out_dtype").is_none() && !own(a, "bias").is_none())
    a.python.call_method(own(a, "bias"), "to", {dtype});
  return {};
}

template <size_t rank, bool is_transposed = false>
Value make_convolution(Arguments& a) {
  const Value inputs = keep_given(a, "in_channels");
  const Value outputs = keep_given(a, "out_channels");
  const Value size = keep_given(a, "kernel_size");
  const Values window = script::has_items(size) ? size.to_items().to_vector() : Values(rank, size);
  if (rank > 1) keep(a, "kernel_size", Value::list(window));
  keep_given(a, "stride", 1);
  keep_given(a, "padding", 0);
  if (is_transposed) keep_given(a, "output_padding", 0);
  keep_given(a, "dilation", 1);
  const Value groups = keep_given(a, "groups", 1);
  const bool has_bias = flag(a, "bias", true);
  const Value dtype = a.get("dtype", {});
  if (rank > 1) keep_given(a, "data_layout", rank == 2 ? "NCHW" : "NCDHW");
  Values shape{is_transposed ? inputs : outputs,
               binary(a.python, "//", is_transposed ? outputs : inputs, groups)};
  shape.insert(shape.end(), window.begin(), window.end());
  keep_parameter(a, "weight", shape, dtype);
  keep_parameter(a, "bias", {outputs}, dtype, has_bias);
  return {};
}

template <size_t rank>
Value convolution(Arguments& a) {
  Values arguments = input_and(a, {"weight", "bias", "stride", "padding", "dilation", "groups"});
  if (rank > 1) arguments.push_back(own(a, "data_layout"));
  return apply(a, cat("conv", rank, "d"), arguments);
}

Value transposed_convolution(Arguments& a) {
  return apply(a, "conv1d_transpose",
               input_and(a, {"weight", "bias", "stride", "padding", "output_padding", "dilation",
                             "groups"}));
}

Value make_layer_norm(Arguments& a) {
  const Values shape = keep_given(a, "normalized_shape").to_items().to_vector();
  keep_given(a, "eps", 1e-5);
  const bool is_affine = is_true(a.python, keep_given(a, "elementwise_affine", true));
  const Value dtype = a.get("dtype", {});
  for (const std::string_view name : {"weight", "bias"})
    keep_parameter(a, name, shape, dtype, is_affine);
  return {};
}

Value layer_norm(Arguments& a) {
  return apply(a, "layer_norm", input_and(a, {"normalized_shape", "weight", "bias", "eps"}));
}

Value make_rms_norm(Arguments& a) {
  const Value size = a.required("hidden_size");
  keep_given(a, "axes");
  keep_given(a, "epsilon", 1e-5);
  const bool has_bias = flag(a, "bias", true);
  const Value dtype = a.get("dtype", {});
  keep_parameter(a, "weight", {size}, dtype);
  keep_parameter(a, "bias", {size}, dtype, has_bias);
  return {};
}

Value rms_norm(Arguments& a) {
  return with_bias(a, apply(a, "rms_norm", input_and(a, {"weight", "axes", "epsilon"})));
}

Value make_group_norm(Arguments& a) {
  keep_given(a, "num_groups");
  const Value channels = keep_given(a, "num_channels");
  keep_given(a, "eps", 1e-5);
  const bool is_affine = flag(a, "affine", true);
  const Value dtype = a.get("dtype", {});
  for (const std::string_view name : {"weight", "bias"})
    keep_parameter(a, name, {channels}, dtype, is_affine);
  return {};
}

Value group_norm(Arguments& a) {
  Values arguments = input_and(a, {"num_groups", "weight", "bias", "eps"});
  arguments.insert(arguments.end(), {a.get("channel_axis", 1), a.get("axes", {})});
  return apply(a, "group_norm", arguments);
}

Value make_embedding(Arguments& a) {
  const Values shape{keep_given(a, "num"), keep_given(a, "dim")};
  keep_parameter(a, "weight", shape, a.get("dtype", {}));
  return {};
}

Value embedding(Arguments& a) {
  const Value x = a.required("x");
  const Value table = own(a, "weight");
  std::vector<Scalar> shape = tensor_in(x).shape().to_vector();
  if (shape.size() == 1) return apply(a, "take", {table, x, 0});
  const Value rows = apply(a, "take", {table, apply(a, "reshape", {x, Value::list({-1})}), 0});
  shape.push_back(tensor_in(rows).shape().back());
  return apply(a, "reshape", {rows, script::tuple_of(shape)});
}

Value make_timesteps(Arguments& a) {
  keep_given(a, "num_channels");
  keep_given(a, "flip_sin_to_cos", false);
  keep_given(a, "downscale_freq_shift", 1);
  return {};
}

Value timesteps(Arguments& a) {
  return apply(a, "get_timestep_embedding",
               input_and(a, {"num_channels", "flip_sin_to_cos", "downscale_freq_shift"}));
}

Value make_timestep_embedding(Arguments& a) {
  const Value inputs = a.required("in_channels");
  const Value width = a.required("time_embed_dim");
  const Value activation = a.get("act_fn", "silu");
  const Value outputs = a.get("out_dim", width);
  if (activation.to_text() != "silu" || a.optional("post_act_fn"))
    unsupported("an activation other than one silu is not supported");
  const auto conditions = a.optional("cond_proj_dim");
  keep(a, "linear_1", apply(a, "Linear", {inputs, width}));
  keep(a, "cond_proj", conditions ? apply(a, "Linear", {*conditions, inputs, false}) : Value());
  keep(a, "act", apply(a, "SiLU", {}));
  keep(a, "linear_2", apply(a, "Linear", {width, outputs}));
  return {};
}

Value through(Arguments& a, std::string_view layer, const Value& x) {
  return a.python.call(own(a, layer), {x});
}

Value timestep_embedding(Arguments& a) {
  Value x = a.required("sample");
  if (const auto condition = a.optional("condition"))
    x = apply(a, "add", {x, through(a, "cond_proj", *condition)});
  for (const std::string_view layer : {"linear_1", "act", "linear_2"}) x = through(a, layer, x);
  return x;
}

Value make_attention(Arguments& a) {
  const Value width = keep_given(a, "query_dim");
  const Value context_width = keep_given(a, "cross_attention_dim", width);
  const Value heads = keep_given(a, "heads", 8);
  const Value inner =
      keep(a, "inner_dim", binary(a.python, "*", heads, keep_given(a, "dim_head", 64)));
  const Value has_bias = keep_given(a, "bias", false);
  const Value groups = keep_given(a, "norm_num_groups", {});
  const Value has_last_bias = keep_given(a, "out_bias", true);
  if (!flag(a, "scale_qk", true)) unsupported("scale_qk=False is not supported");
  keep(a, "to_q", apply(a, "Linear", {width, inner, has_bias}));
  keep(a, "to_k", apply(a, "Linear", {context_width, inner, has_bias}));
  keep(a, "to_v", apply(a, "Linear", {context_width, inner, has_bias}));
  keep(a, "group_norm", groups.is_none() ? Value() : apply(a, "GroupNorm", {groups, width}));
  keep(a, "to_out",
       apply(a, "ModuleList", {Value::list({apply(a, "Linear", {inner, width, has_last_bias})})}));
  return {};
}

Value attention(Arguments& a) {
  Value x = a.required("hidden_states");
  if (const Value norm = own(a, "group_norm"); !norm.is_none())
    x = a.python.call(norm, {x, 2, Value::list({1})});
  const Value context = a.get("encoder_hidden_states", x);
  Values operands{through(a, "to_q", x), through(a, "to_k", context), through(a, "to_v", context)};
  // A size of 0 stays what it was.
  for (Value& operand : operands)
    operand =
        apply(a, "reshape", {operand, Value::list({0, -1, own(a, "heads"), own(a, "dim_head")})});
  operands.push_back(a.get("attention_mask", {}));
  const Value mixed = apply(a, "scaled_dot_product_attention", operands);
  return through(a, "to_out",
                 apply(a, "reshape", {mixed, Value::list({0, -1, own(a, "inner_dim")})}));
}

Value nothing_to_make(Arguments& /*a*/) { return {}; }
Value relu(Arguments& a) { return apply(a, "relu", input_and(a, {})); }
Value silu(Arguments& a) { return apply(a, "silu", input_and(a, {})); }
Value gelu(Arguments& a) { return apply(a, "gelu", input_and(a, {})); }
Value identity(Arguments& a) { return a.required("x"); }

using Method = Value (*)(Arguments&);
template <Method make, Method forward>
constexpr Member methods[] = {{"__init__", make, Member::Mutates | Member::BuildsIr},
                              {"forward", forward, Member::BuildsIr}};
constexpr Member of_linear[] = {{"to", convert_linear, Member::Mutates}};

constexpr python::Namespace layer(std::string_view path, std::span<const Member> members) {
  return python::type(path, members, "tvm.relax.frontend.nn.Module");
}

constexpr python::Namespace namespaces[] = {
    layer("tvm.relax.frontend.nn.Linear", methods<make_linear, linear>),
    layer("tvm.relax.frontend.nn.Linear", of_linear),
    layer("tvm.relax.frontend.nn.Conv1D", methods<make_convolution<1>, convolution<1>>),
    layer("tvm.relax.frontend.nn.Conv2D", methods<make_convolution<2>, convolution<2>>),
    layer("tvm.relax.frontend.nn.Conv3D", methods<make_convolution<3>, convolution<3>>),
    layer("tvm.relax.frontend.nn.ConvTranspose1D",
          methods<make_convolution<1, true>, transposed_convolution>),
    layer("tvm.relax.frontend.nn.LayerNorm", methods<make_layer_norm, layer_norm>),
    layer("tvm.relax.frontend.nn.RMSNorm", methods<make_rms_norm, rms_norm>),
    layer("tvm.relax.frontend.nn.GroupNorm", methods<make_group_norm, group_norm>),
    layer("tvm.relax.frontend.nn.Embedding", methods<make_embedding, embedding>),
    layer("tvm.relax.frontend.nn.Timesteps", methods<make_timesteps, timesteps>),
    layer("tvm.relax.frontend.nn.TimestepEmbedding",
          methods<make_timestep_embedding, timestep_embedding>),
    layer("tvm.relax.frontend.nn.Attention", methods<make_attention, attention>),
    layer("tvm.relax.frontend.nn.ReLU", methods<nothing_to_make, relu>),
    layer("tvm.relax.frontend.nn.SiLU", methods<nothing_to_make, silu>),
    layer("tvm.relax.frontend.nn.GELU", methods<nothing_to_make, gelu>),
    layer("tvm.relax.frontend.nn.Identity", methods<nothing_to_make, identity>),
};

}  // namespace

python::Namespaces layers() { return namespaces; }

}  // namespace relax::library::nn

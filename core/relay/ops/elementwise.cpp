// Operators that treat each element alone, and those that reduce axes.

#include "core/relay/ops/op.h"

namespace relax::relay {
namespace {

Type broadcasting(const OpCall& call) {
  if (call.dtype(0) != call.dtype(1))
    fail("the dtypes ", call.dtype(0), " and ", call.dtype(1), " differ; cast one of them");
  return tensor_type(broadcast(call.shape(0), call.shape(1)), call.dtype(0));
}

Type unchanged(const OpCall& call) { return call.input(0); }
Type as_bool(Type tensor) { return tensor_type(tensor->shape.to_vector(), dtypes::boolean); }
Type comparison(const OpCall& call) { return as_bool(broadcasting(call)); }
Type test(const OpCall& call) { return as_bool(call.tensor(0)); }
Type cast(const OpCall& call) { return tensor_type(call.shape(0), call.dtype("dtype")); }

Type where(const OpCall& call) {
  if (call.dtype(1) != call.dtype(2))
    fail("the dtypes ", call.dtype(1), " and ", call.dtype(2), " differ; cast one of them");
  return tensor_type(broadcast(call.shape(0), broadcast(call.shape(1), call.shape(2))),
                     call.dtype(1));
}

Shape reduced_shape(const OpCall& call) {
  const Shape shape = call.shape(0);
  const bool is_all = !call.has("axis") || call.integers("axis").empty();
  std::vector<bool> is_reduced(shape.size(), is_all || call.flag("exclude"));
  if (!is_all) {
    for (const int64_t axis : call.integers("axis"))
      is_reduced[axis_from_front(axis, shape.size())] = !call.flag("exclude");
  }
  Shape result;
  for (size_t i = 0; i < shape.size(); ++i) {
    if (!is_reduced[i] || call.flag("keepdims")) result.push_back(is_reduced[i] ? 1 : shape[i]);
  }
  return result;
}

Type reduction(const OpCall& call) { return tensor_type(reduced_shape(call), call.dtype(0)); }
Type position(const OpCall& call) { return tensor_type(reduced_shape(call), dtypes::int32); }

Type scan(const OpCall& call) {
  if (call.has("axis")) call.axis(call.shape(0).size());
  return tensor_type(call.has("axis") ? call.shape(0) : Shape{product(call.shape(0))},
                     call.dtype_or("dtype", call.dtype(0)));
}

// The scale at `first` and the zero point after it: scalars, or one for each place along `axis`.
void require_quantization(const OpCall& call, size_t first, std::string_view axis = "") {
  for (const size_t input : {first, first + 1}) {
    Shape shape = call.shape(input);
    if (!axis.empty() && product(shape) != 1)
      shape = {call.shape(0)[axis_from_front(call.integer(axis), call.shape(0).size())]};
    call.require(input, shape, input == first ? dtypes::float32 : dtypes::int32);
  }
}

void require_integers(const OpCall& call) {
  if (!call.dtype(0).is_integer()) fail("the data must be integers, but is ", call.tensor(0));
}

Type quantize(const OpCall& call) {
  if (!call.dtype(0).is_float()) fail("the data must be floats, but is ", call.tensor(0));
  if (!call.dtype("out_dtype").is_integer()) fail("out_dtype must be an integer dtype");
  require_quantization(call, 1, "axis");
  return tensor_type(call.shape(0), call.dtype("out_dtype"));
}

Type dequantize(const OpCall& call) {
  require_integers(call);
  require_quantization(call, 1, "axis");
  return tensor_type(call.shape(0), call.dtype_or("out_dtype", dtypes::float32));
}

Type requantize(const OpCall& call) {
  require_integers(call);
  require_quantization(call, 1, "axis");
  require_quantization(call, 3);
  return tensor_type(call.shape(0), call.dtype("out_dtype"));
}

Type quantized_unary(const OpCall& call) {
  require_integers(call);
  for (const size_t first : {1, 3}) require_quantization(call, first);
  return call.tensor(0);
}

Type quantized_binary(const OpCall& call) {
  for (const size_t first : {2, 4, 6}) require_quantization(call, first);
  return broadcasting(call);
}

}  // namespace

std::vector<Op> elementwise_ops() {
  std::vector<Op> ops{
      {"clip", 1, "a_min: float, a_max: float", same_as_input},
      {"nn.leaky_relu", 1, "alpha=0.25f", same_as_input},
      {"fixed_point_multiply", 1, "multiplier, shift", same_as_input},
      {"cast", 1, "dtype", cast},
      {"reinterpret", 1, "dtype", cast},
      {"cast_like", 2, "",
       [](const OpCall& call) { return tensor_type(call.shape(0), call.dtype(1)); }},
      {"full_like", 2, "", same_as_input},
      {"on_device", 1, "virtual_device=None, constrain_result=False, constrain_body=True",
       unchanged},
      {"device_copy", 1, "src_virtual_device, dst_virtual_device", unchanged},
      {"where", 3, "", where},
      {"variance", 2, "axis=None, keepdims=False, exclude=False, unbiased=False", reduction},
      {"qnn.quantize", 3, "out_dtype, axis=-1", quantize},
      {"qnn.dequantize", 3, "out_dtype, axis=-1", dequantize},
      {"qnn.requantize", 5, R"(axis=-1, rounding="None", compute_dtype="None", out_dtype="")",
       requantize},
      {"qnn.leaky_relu", 5, "alpha=0.25f", quantized_unary},
      {"qnn.softmax", 5, "axis=-1", quantized_unary},
  };
  const auto add = [&](const Op& model, std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) ops.emplace_back(model).name = name;
  };
  add({"", 1, "", same_as_input},
      {"abs",       "acos",        "acosh",    "asin",        "asinh",     "atan",
       "atanh",     "bitwise_not", "ceil",     "copy",        "cos",       "cosh",
       "erf",       "exp",         "fast_erf", "fast_exp",    "fast_tanh", "floor",
       "log",       "log10",       "log2",     "logical_not", "negative",  "nn.relu",
       "ones_like", "round",       "rsqrt",    "sigmoid",     "sign",      "sin",
       "sinh",      "sqrt",        "tan",      "tanh",        "trunc",     "zeros_like"});
  add({"", 1, "", unchanged}, {"annotation.stop_fusion", "annotation.checkpoint"});
  add({"", 1, R"(compiler="")", unchanged},
      {"annotation.compiler_begin", "annotation.compiler_end"});
  add({"", 1, "", test}, {"isfinite", "isinf", "isnan"});
  add({"", 2, "", broadcasting},
      {"add",          "bitwise_and", "bitwise_or", "bitwise_xor",  "divide",
       "floor_divide", "floor_mod",   "left_shift", "logical_and",  "logical_or",
       "logical_xor",  "maximum",     "minimum",    "mod",          "multiply",
       "power",        "right_shift", "subtract",   "trunc_divide", "trunc_mod"});
  add({"", 2, "", comparison},
      {"equal", "greater", "greater_equal", "less", "less_equal", "not_equal"});
  add({"", 1, "axis=None, keepdims=False, exclude=False", reduction},
      {"all", "any", "max", "mean", "min", "prod", "sum"});
  add({"", 1, "axis=None, keepdims=False, select_last_index=False, exclude=False", position},
      {"argmax", "argmin"});
  add({"", 1, R"(axis=None, dtype="", exclusive=None)", scan}, {"cumprod", "cumsum"});
  add({"", 5, "", quantized_unary}, {"qnn.abs", "qnn.erf", "qnn.exp", "qnn.hardswish", "qnn.log",
                                     "qnn.rsqrt", "qnn.sigmoid", "qnn.sqrt", "qnn.tanh"});
  add({"", 8, "lhs_axis=-1, rhs_axis=-1", quantized_binary},
      {"qnn.add", "qnn.mul", "qnn.subtract"});
  return ops;
}

}  // namespace relax::relay

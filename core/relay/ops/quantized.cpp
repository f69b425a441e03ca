// Elementwise operators on integers that stand for `scale * (integer - zero_point)`. The quantized
// convolutions and products share the rules of their float forms.

#include "core/relay/ops/op.h"

namespace relax::relay {
namespace {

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

std::vector<Op> quantized_ops() {
  std::vector<Op> ops{
      {"qnn.quantize", 3, "out_dtype, axis=-1", quantize},
      {"qnn.dequantize", 3, "out_dtype, axis=-1", dequantize},
      {"qnn.requantize", 5, R"(axis=-1, rounding="None", compute_dtype="None", out_dtype="")",
       requantize},
      {"qnn.leaky_relu", 5, "alpha=0.25f", quantized_unary},
      {"qnn.softmax", 5, "axis=-1", quantized_unary},
  };
  add_alike(ops, {"", 5, "", quantized_unary},
            {"qnn.abs", "qnn.erf", "qnn.exp", "qnn.hardswish", "qnn.log", "qnn.rsqrt",
             "qnn.sigmoid", "qnn.sqrt", "qnn.tanh"});
  add_alike(ops, {"", 8, "lhs_axis=-1, rhs_axis=-1", quantized_binary},
            {"qnn.add", "qnn.mul", "qnn.subtract"});
  return ops;
}

}  // namespace relax::relay

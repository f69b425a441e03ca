// Operators that treat each element alone.

#include "core/relay/ops/op.h"

namespace relax::relay {
namespace {

Type unchanged(const OpCall& call) { return call.input(0); }
Type as_bool(Type tensor) { return tensor_type(tensor->shape.to_vector(), dtypes::boolean); }
Type comparison(const OpCall& call) { return as_bool(broadcasting(call)); }
Type predicate(const OpCall& call) { return as_bool(call.tensor(0)); }
Type cast(const OpCall& call) { return tensor_type(call.shape(0), call.dtype("dtype")); }

Type where(const OpCall& call) {
  if (call.dtype(1) != call.dtype(2))
    fail("the dtypes ", call.dtype(1), " and ", call.dtype(2), " differ; cast one of them");
  return tensor_type(broadcast(call.shape(0), broadcast(call.shape(1), call.shape(2))),
                     call.dtype(1));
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
  };
  add_alike(ops, {"", 1, "", same_as_input},
            {"abs",       "acos",        "acosh",    "asin",        "asinh",     "atan",
             "atanh",     "bitwise_not", "ceil",     "copy",        "cos",       "cosh",
             "erf",       "exp",         "fast_erf", "fast_exp",    "fast_tanh", "floor",
             "log",       "log10",       "log2",     "logical_not", "negative",  "nn.relu",
             "ones_like", "round",       "rsqrt",    "sigmoid",     "sign",      "sin",
             "sinh",      "sqrt",        "tan",      "tanh",        "trunc",     "zeros_like"});
  add_alike(ops, {"", 1, "", unchanged}, {"annotation.stop_fusion", "annotation.checkpoint"});
  add_alike(ops, {"", 1, R"(compiler="")", unchanged},
            {"annotation.compiler_begin", "annotation.compiler_end"});
  add_alike(ops, {"", 1, "", predicate}, {"isfinite", "isinf", "isnan"});
  add_alike(ops, {"", 2, "", broadcasting},
            {"add",          "bitwise_and", "bitwise_or", "bitwise_xor",  "divide",
             "floor_divide", "floor_mod",   "left_shift", "logical_and",  "logical_or",
             "logical_xor",  "maximum",     "minimum",    "mod",          "multiply",
             "power",        "right_shift", "subtract",   "trunc_divide", "trunc_mod"});
  add_alike(ops, {"", 2, "", comparison},
            {"equal", "greater", "greater_equal", "less", "less_equal", "not_equal"});
  return ops;
}

}  // namespace relax::relay

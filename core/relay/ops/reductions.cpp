// Operators that combine the elements along axes: reductions and scans.

#include "core/relay/ops/op.h"

namespace relax::relay {
namespace {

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
Type arg_reduction(const OpCall& call) { return tensor_type(reduced_shape(call), dtypes::int32); }

Type scan(const OpCall& call) {
  if (call.has("axis")) call.axis(call.shape(0).size());
  return tensor_type(call.has("axis") ? call.shape(0) : Shape{product(call.shape(0))},
                     call.dtype_or("dtype", call.dtype(0)));
}

}  // namespace

std::vector<Op> reduction_ops() {
  std::vector<Op> ops{
      {"variance", 2, "axis=None, keepdims=False, exclude=False, unbiased=False", reduction},
  };
  add_alike(ops, {"", 1, "axis=None, keepdims=False, exclude=False", reduction},
            {"all", "any", "max", "mean", "min", "prod", "sum"});
  add_alike(
      ops,
      {"", 1, "axis=None, keepdims=False, select_last_index=False, exclude=False", arg_reduction},
      {"argmax", "argmin"});
  add_alike(ops, {"", 1, R"(axis=None, dtype="", exclusive=None)", scan}, {"cumprod", "cumsum"});
  return ops;
}

}  // namespace relax::relay

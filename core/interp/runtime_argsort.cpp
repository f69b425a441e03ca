// An element's place in the sorted order is the number of elements that come before it:
//
//   for i in range(n):
//       place = 0
//       for j in range(n): place += x[j] < x[i] or x[j] == x[i] and j < i
//       order[place] = i

#include "core/interp/runtime_argsort.h"

#include "core/ir/scalar_ops.h"
#include "core/support/scoped_map.h"

namespace relax {
namespace {

// Null unless `argument` hands over a whole buffer.
Buffer buffer_in(Scalar argument, const BuffersByData& buffers) {
  const bool is_array = argument->name == "tvm_stack_make_array" && !argument->operands.empty();
  return is_array ? value_or(buffers, argument->operands[0]) : nullptr;
}

Stmt loop(Scalar var, Scalar extent, Stmt body) {
  return make(For{{}, var, {int_imm(0), cast(extent, dtypes::int64)}, body});
}

}  // namespace

Stmt argsort_as_loops(Scalar call, const BuffersByData& buffers) {
  // The function's name, the data, the result, the axis, and whether it ascends.
  const Scalars args = call->operands;
  if (call->name != "call_packed" || args.size() != 5 ||
      args[0]->name != "tvm.contrib.sort.argsort")
    return nullptr;
  const Buffer x = buffer_in(args[1], buffers);
  const Buffer order = buffer_in(args[2], buffers);
  if (!x || !order || !is_int(args[4], 1)) return nullptr;
  const int64_t rank = std::ssize(x->shape);
  const int64_t given_axis = as_int(args[3]).value_or(rank);
  if (given_axis < -rank || given_axis >= rank || std::ssize(order->shape) != rank) return nullptr;
  const auto axis = static_cast<size_t>((given_axis + rank) % rank);

  const auto index = map_each(x->shape, [](Scalar) { return scalar_var("i"); });
  const auto along_line = [&](Scalar step) {
    std::vector<Scalar> moved = index;
    moved[axis] = step;
    return moved;
  };
  const Scalar i = index[axis];
  const Scalar j = scalar_var("j");
  const Scalar own = load(x, index);
  const Scalar other = load(x, along_line(j));
  const Scalar comes_before = logical_or(other < own, logical_and(equal(other, own), j < i));

  const Buffer counter = make_buffer({.name = "place", .dtype = dtypes::int64});
  const Scalar place = load(counter, {});
  Stmt nest =
      sequence({make(Store{{}, counter, {}, int_imm(0)}),
                loop(j, x->shape[axis],
                     make(Store{{}, counter, {}, place + cast(comes_before, dtypes::int64)})),
                make(Store{{}, order, along_line(place), cast(i, order->dtype)})});
  for (size_t n = index.size(); n-- > 0;) nest = loop(index[n], x->shape[n], nest);
  return sequence({make(Declare{{}, counter, Declare::Form::Allocation}), nest});
}

}  // namespace relax

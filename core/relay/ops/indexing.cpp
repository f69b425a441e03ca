// Operators that pick elements by their place or by their order.

#include "core/relay/ops/op.h"

namespace relax::relay {
namespace {

void require_indices(const OpCall& call, size_t input) {
  if (!call.dtype(input).is_integer())
    fail("the indices must be integers, not ", call.dtype(input));
}

// As Python's `begin:end:stride`. With no end, to the last element in the stride's direction.
Size slice_length(Size size, std::optional<int64_t> begin, std::optional<int64_t> end,
                  int64_t stride) {
  if (stride == 0) fail("a stride cannot be 0");
  if (size.is_any()) return size;
  const int64_t lowest = stride < 0 ? -1 : 0;
  const int64_t highest = size.value + lowest;
  const auto place = [&](int64_t index) {
    return std::clamp(index < 0 ? index + size.value : index, lowest, highest);
  };
  const auto [start, stop] = stride < 0 ? std::pair(highest, lowest) : std::pair(lowest, highest);
  const Size distance = Size(begin ? place(*begin) : start) - (end ? place(*end) : stop);
  const Size length = Size(0) - distance / stride;
  if (length.value < 0) fail("a slice ends before it begins");
  return length;
}

Type strided_slice(const OpCall& call) {
  Shape shape = call.shape(0);
  const auto list = [&](std::string_view name) {
    return call.has(name) ? call.integers(name) : std::vector<int64_t>();
  };
  const auto entry = [](const std::vector<int64_t>& values, size_t i) {
    return i < values.size() ? std::optional(values[i]) : std::nullopt;
  };
  const auto begins = list("begin");
  const auto ends = list("end");
  const auto strides = list("strides");
  const auto axes = list("axes");
  for (size_t i = 0; i < (call.has("axes") ? axes.size() : shape.size()); ++i) {
    Size& size = shape[call.has("axes") ? axis_from_front(axes[i], shape.size()) : i];
    const std::optional<int64_t> begin = entry(begins, i);
    std::optional<int64_t> end = entry(ends, i);
    int64_t stride = entry(strides, i).value_or(1);
    if (call.string("slice_mode") == "size") {
      stride = 1;
      end = end.value_or(-1) < 0 ? std::nullopt
                                 : std::optional((Size(*end) + begin.value_or(0)).value);
    }
    size = slice_length(size, begin, end, stride);
  }
  return tensor_type(shape, call.dtype(0));
}

Type slice_like(const OpCall& call) {
  Shape shape = call.shape(0);
  const Shape model = call.shape(1);
  if (!call.has("axes")) {
    std::copy_n(model.begin(), std::min(shape.size(), model.size()), shape.begin());
    return tensor_type(shape, call.dtype(0));
  }
  for (const int64_t written : call.integers("axes")) {
    const size_t axis = axis_from_front(written, shape.size());
    shape[axis] = model[axis_from_front(axis, model.size())];
  }
  return tensor_type(shape, call.dtype(0));
}

Type take(const OpCall& call) {
  require_indices(call, 1);
  const Shape indices = call.shape(1);
  if (!call.has("axis")) return tensor_type(indices, call.dtype(0));
  Shape shape = call.shape(0);
  const size_t axis = call.axis(shape.size());
  const int64_t batch = call.integer("batch_dims");
  const size_t shared =
      batch == 0 ? 0 : axis_from_front(batch, indices.size() + (batch > 0 ? 1 : 0));
  if (shared > axis) fail("batch_dims cannot be past axis");
  shape.insert(shape.erase(shape.begin() + axis), indices.begin() + shared, indices.end());
  return tensor_type(shape, call.dtype(0));
}

Type gather(const OpCall& call) {
  require_indices(call, 1);
  call.axis(call.shape(0).size());
  if (call.shape(0).size() != call.shape(1).size())
    fail("the data ", call.shape(0), " and the indices ", call.shape(1), " differ in rank");
  return tensor_type(call.shape(1), call.dtype(0));
}

// The indices' first axis runs over the coordinates of one element.
Type gather_nd(const OpCall& call) {
  require_indices(call, 1);
  const Shape data = call.shape(0);
  Shape shape = call.shape(1);
  const Size used = shape.empty() ? Size::any() : shape[0] + call.integer("batch_dims");
  if (used.value < 0 || std::cmp_greater(used.value, data.size()))
    fail("indices of shape ", shape, " do not fit the data ", data);
  shape.erase(shape.begin());
  shape.insert(shape.end(), data.begin() + used.value, data.end());
  return tensor_type(shape, call.dtype(0));
}

Type adv_index(const OpCall& call) {
  const List<Type> tensors = call.tensors(0);
  const List<Size> data = tensors[0]->shape;
  if (tensors.size() - 1 > data.size())
    fail("there are more indices than ", tensors[0], " has axes");
  Shape shape;
  for (const Type index : tensors.slice(1, tensors.size()))
    shape = broadcast(shape, index->shape.to_vector());
  shape.insert(shape.end(), data.begin() + tensors.size() - 1, data.end());
  return tensor_type(shape, tensors[0]->dtype);
}

Type one_hot(const OpCall& call) {
  Shape shape = call.shape(0);
  shape.insert(shape.begin() + call.axis(shape.size() + 1), call.integer("depth"));
  return tensor_type(shape, call.dtype("dtype"));
}

Type topk(const OpCall& call) {
  Shape shape = call.shape(0);
  Size& size = shape[call.axis(shape.size())];
  if (call.integer("k") >= 1) size = call.integer("k");
  const Type values = tensor_type(shape, call.dtype(0));
  const std::string_view wanted = call.string("ret_type");
  if (wanted == "values") return values;
  const Type indices = tensor_type(shape, call.dtype("dtype"));
  if (wanted == "indices") return indices;
  if (wanted != "both") fail(R"(ret_type must be "both", "values" or "indices")");
  return tuple_type({values, indices});
}

Type argsort(const OpCall& call) { return tensor_type(call.shape(0), call.dtype("dtype")); }

Type argwhere(const OpCall& call) {
  return tensor_type({Size::any(), static_cast<int64_t>(call.shape(0).size())}, dtypes::int32);
}

}  // namespace

std::vector<Op> indexing_ops() {
  constexpr std::string_view sorting = R"(axis=-1, is_ascend=True, dtype="")";
  return {
      {"strided_slice", 1, R"(begin, end, strides, slice_mode="end", axes)", strided_slice},
      {"slice_like", 2, "axes", slice_like},
      {"take", 2, R"(batch_dims=0, axis=None, mode="clip")", take},
      {"gather", 2, "axis=None", gather},
      {"gather_nd", 2, "batch_dims=0, index_rank=None", gather_nd},
      {"adv_index", 1, "", adv_index},
      {"scatter_elements", 3, R"(axis=0, reduction="update")", same_as_input},
      {"scatter_nd", 3, R"(mode="update")", same_as_input},
      {"trilu", 2, "upper=True", same_as_input},
      {"one_hot", 3, R"(depth=1, axis=-1, dtype="")", one_hot},
      {"topk", 1, R"(k, axis=-1, ret_type="both", is_ascend=False, dtype="")", topk},
      {"sort", 1, sorting, same_as_input},
      {"argsort", 1, sorting, argsort},
      {"argwhere", 1, "", argwhere},
  };
}

}  // namespace relax::relay

// Operators that make a tensor, or give its elements another shape.

#include "core/relay/ops/op.h"
#include "core/support/limits.h"

namespace relax::relay {
namespace {

void require_same_count(const Shape& from, const Shape& to) {
  if (!may_equal(product(from), product(to)))
    fail(from, " has ", product(from), " elements, but ", to, " has ", product(to));
}

// In newshape, 0 copies a size, -1 is whatever is left, -2 copies the rest, -3 merges two sizes
// and -4 splits one into the two that follow.
Type reshape(const OpCall& call) {
  const Shape input = call.shape(0);
  const Shape codes = call.sizes_as_written("newshape");
  Shape result;
  Shape unused;  // The input's sizes that the result does not copy.
  Shape given;
  std::optional<size_t> open;
  size_t next = 0;
  const auto take = [&] {
    if (next >= input.size()) fail("newshape refers to more axes than ", input, " has");
    return input[next++];
  };
  for (size_t i = 0; i < codes.size(); ++i) {
    const int64_t code = codes[i].value;
    if (code == 0 && !call.flag("allowzero")) {
      result.push_back(take());
    } else if (code == -2) {
      while (next < input.size()) result.push_back(take());
    } else if (code == -3) {
      const Size first = take();
      result.push_back(first * take());
    } else if (code == -4 && i + 2 < codes.size()) {
      const Size whole = take();
      result.push_back(codes[i + 1] == -1 ? whole / codes[i + 2] : codes[i + 1]);
      result.push_back(codes[i + 2] == -1 ? whole / codes[i + 1] : codes[i + 2]);
      i += 2;
    } else if (code >= 0 || (code == -1 && !open)) {
      if (code == -1) open = result.size();
      if (code != -1) given.push_back(codes[i]);
      if (next < input.size()) unused.push_back(take());
      result.push_back(codes[i]);
    } else {
      fail("newshape cannot have ", code, " at place ", i);
    }
  }
  while (next < input.size()) unused.push_back(take());
  if (open) result[*open] = product(unused) / product(given);
  require_same_count(input, result);
  return tensor_type(result, call.dtype(0));
}

Type reshape_like(const OpCall& call) {
  const auto bounds = [&](const Shape& shape, std::string_view begin, std::string_view end) {
    const auto rank = static_cast<int64_t>(shape.size());
    const auto place = [&](int64_t index) { return index < 0 ? index + rank : index; };
    const int64_t first = place(call.integer(begin));
    const int64_t last = call.has(end) ? place(call.integer(end)) : rank;
    if (first < 0 || first > last || last > rank) fail(begin, " and ", end, " do not fit ", shape);
    return std::pair(shape.begin() + first, shape.begin() + last);
  };
  const Shape input = call.shape(0);
  const Shape model = call.shape(1);
  const auto [cut, resume] = bounds(input, "lhs_begin", "lhs_end");
  const auto [first, last] = bounds(model, "rhs_begin", "rhs_end");
  Shape result(input.begin(), cut);
  result.insert(result.end(), first, last);
  result.insert(result.end(), resume, input.end());
  require_same_count(input, result);
  return tensor_type(result, call.dtype(0));
}

Type transpose(const OpCall& call) {
  const Shape input = call.shape(0);
  if (!call.has("axes")) return tensor_type({input.rbegin(), input.rend()}, call.dtype(0));
  std::vector<size_t> axes;
  for (const int64_t axis : call.integers("axes")) {
    if (contains(axes, axis_from_front(axis, input.size()))) fail("axes has ", axis, " twice");
    axes.push_back(axis_from_front(axis, input.size()));
  }
  if (axes.size() != input.size()) fail("axes must list all ", input.size(), " axes of ", input);
  return tensor_type(map_each(axes, [&](size_t axis) { return input[axis]; }), call.dtype(0));
}

Type squeeze(const OpCall& call) {
  const Shape input = call.shape(0);
  std::vector<size_t> axes;
  if (call.has("axis"))
    axes = map_each(call.integers("axis"),
                    [&](int64_t axis) { return axis_from_front(axis, input.size()); });
  Shape result;
  for (size_t i = 0; i < input.size(); ++i) {
    if (!call.has("axis") && input[i].is_any()) fail("axis is needed, as ", input, " has a ?");
    if (contains(axes, i) && !may_equal(input[i], 1)) fail("axis ", i, " of ", input, " is not 1");
    if (call.has("axis") ? !contains(axes, i) : input[i] != 1) result.push_back(input[i]);
  }
  return tensor_type(result, call.dtype(0));
}

Type expand_dims(const OpCall& call) {
  Shape shape = call.shape(0);
  const int64_t count = call.integer("num_newaxis");
  if (count < 0 || count > limits::tensor_rank)
    fail("num_newaxis must be from 0 to ", limits::tensor_rank);
  shape.insert(shape.begin() + call.axis(shape.size() + 1), count, 1);
  return tensor_type(shape, call.dtype(0));
}

Type batch_flatten(const OpCall& call) {
  const Shape shape = call.shape(0);
  if (shape.empty()) fail("the data must have a batch axis");
  return tensor_type({shape[0], product({shape.begin() + 1, shape.end()})}, call.dtype(0));
}

// The shape that all the tensors have, but for the axis `apart`, along which they are summed.
Shape common_shape(List<Type> tensors, std::optional<size_t> apart) {
  Shape result = tensors[0]->shape.to_vector();
  for (const Type tensor : tensors.slice(1, tensors.size())) {
    bool fits = tensor->dtype == tensors[0]->dtype && tensor->shape.size() == result.size();
    for (size_t i = 0; fits && i < result.size(); ++i) {
      const Size size = tensor->shape[i];
      fits = i == apart || may_equal(result[i], size);
      if (i == apart || result[i].is_any()) result[i] = i == apart ? result[i] + size : size;
    }
    if (!fits) fail("cannot join ", tensors[0], " with ", tensor);
  }
  return result;
}

Type concatenate(const OpCall& call) {
  const List<Type> tensors = call.tensors(0);
  return tensor_type(common_shape(tensors, call.axis(tensors[0]->shape.size())), tensors[0]->dtype);
}

Type stack(const OpCall& call) {
  const List<Type> tensors = call.tensors(0);
  Shape shape = common_shape(tensors, std::nullopt);
  shape.insert(shape.begin() + call.axis(shape.size() + 1), static_cast<int64_t>(tensors.size()));
  return tensor_type(shape, tensors[0]->dtype);
}

Type split(const OpCall& call) {
  Shape shape = call.shape(0);
  const size_t axis = call.axis(shape.size());
  const Size whole = shape[axis];
  Shape lengths;
  if (call.attribute("indices_or_sections").kind == AttributeValue::Kind::List) {
    Size start = 0;
    for (const Size end : call.sizes("indices_or_sections"))
      lengths.push_back(end - std::exchange(start, end));
    lengths.push_back(whole - start);
  } else {
    const int64_t count = call.integer("indices_or_sections");
    if (count < 1 || count > limits::split_sections)
      fail("there must be 1 to ", limits::split_sections, " sections");
    if (!may_equal(whole / count * count, whole))
      fail("a size of ", whole, " does not split into ", count, " equal sections");
    lengths.assign(count, whole / count);
  }
  return tuple_type(map_each(lengths, [&](Size length) {
    shape[axis] = length;
    return tensor_type(shape, call.dtype(0));
  }));
}

Type tile(const OpCall& call) {
  Shape shape = call.shape(0);
  const Shape repeats = call.sizes("reps");
  if (repeats.size() > shape.size()) shape.insert(shape.begin(), repeats.size() - shape.size(), 1);
  for (size_t i = 1; i <= repeats.size(); ++i)
    shape[shape.size() - i] = shape[shape.size() - i] * repeats[repeats.size() - i];
  return tensor_type(shape, call.dtype(0));
}

Type repeat(const OpCall& call) {
  Shape shape = call.shape(0);
  Size& size = shape[call.axis(shape.size())];
  size = size * call.integer("repeats");
  return tensor_type(shape, call.dtype(0));
}

void require_broadcast(const Shape& from, const Shape& to) {
  if (!std::ranges::equal(broadcast(from, to), to, may_equal))
    fail("cannot broadcast ", from, " to ", to);
}

Type broadcast_to(const OpCall& call) {
  const Shape shape = call.sizes_as_written("shape");
  require_broadcast(call.shape(0), shape);
  return tensor_type(shape, call.dtype(0));
}

Type broadcast_to_like(const OpCall& call) {
  require_broadcast(call.shape(0), call.shape(1));
  return call.tensor(1);
}

Type collapse_sum_like(const OpCall& call) {
  require_broadcast(call.shape(1), call.shape(0));
  return call.tensor(1);
}

// Of `[[before, after], ...]`, each pair's sum.
Shape margins(const OpCall& call, std::string_view name, size_t count) {
  const List<AttributeValue> pairs = call.attribute(name).items;
  if (pairs.size() != count) fail(name, " needs ", counted(count, "pair"));
  return map_each(pairs, [&](const AttributeValue& pair) {
    if (pair.items.size() != 2 || !is_integer_list(pair))
      fail(name, " has ", pair.spelling, " where a pair of integers is needed");
    return Size(pair.items[0].integer) + pair.items[1].integer;
  });
}

Type pad(const OpCall& call) {
  Shape shape = call.shape(0);
  const Shape added = margins(call, "pad_width", shape.size());
  for (size_t i = 0; i < shape.size(); ++i) shape[i] = shape[i] + added[i];
  return tensor_type(shape, call.dtype(0));
}

// Moves blocks of the axes after the first into the batch, or back out of it.
Type move_blocks(const OpCall& call) {
  const bool into_batch = call.has("paddings");
  Shape shape = call.shape(0);
  const Shape block = call.sizes("block_shape");
  const Shape margin = margins(call, into_batch ? "paddings" : "crops", block.size());
  if (block.size() >= shape.size()) fail("block_shape has too many axes for ", shape);
  shape[0] = into_batch ? shape[0] * product(block) : shape[0] / product(block);
  for (size_t i = 0; i < block.size(); ++i) {
    Size& size = shape[i + 1];
    size = into_batch ? (size + margin[i]) / block[i] : size * block[i] - margin[i];
  }
  return tensor_type(shape, call.dtype(0));
}

Type filled(const OpCall& call) {
  return tensor_type(call.sizes_as_written("shape"), call.dtype("dtype"));
}

Type full(const OpCall& call) {
  call.require(0, {}, call.dtype(0));
  return tensor_type(call.sizes_as_written("shape"), call.dtype_or("dtype", call.dtype(0)));
}

Type shape_of(const OpCall& call) {
  return tensor_type({static_cast<int64_t>(call.shape(0).size())}, call.dtype("dtype"));
}

}  // namespace

std::vector<Op> reshaping_ops() {
  return {
      {"reshape", 1, "newshape, allowzero=False", reshape},
      {"reshape_like", 2, "lhs_begin=0, lhs_end=None, rhs_begin=0, rhs_end=None", reshape_like},
      {"transpose", 1, "axes", transpose},
      {"squeeze", 1, "axis=None", squeeze},
      {"expand_dims", 1, "axis, num_newaxis=1", expand_dims},
      {"nn.batch_flatten", 1, "", batch_flatten},
      {"concatenate", 1, "axis=0", concatenate},
      {"qnn.concatenate", 5, "axis=0", concatenate},
      {"stack", 1, "axis=0", stack},
      {"split", 1, "indices_or_sections, axis=0", split},
      {"tile", 1, "reps", tile},
      {"repeat", 1, "repeats, axis=None", repeat},
      {"reverse", 1, "axis=None", same_as_input},
      {"nn.pad", 2, R"(pad_width, pad_mode="constant")", pad},
      {"nn.mirror_pad", 1, R"(mode="SYMMETRIC", pad_width)", pad},
      {"broadcast_to", 1, R"(shape, dtype="")", broadcast_to},
      {"broadcast_to_like", 2, "", broadcast_to_like},
      {"collapse_sum_like", 2, "", collapse_sum_like},
      {"nn.space_to_batch_nd", 1, "block_shape=[1, 1], paddings, pad_value=0f", move_blocks},
      {"nn.batch_to_space_nd", 1, "block_shape=[1, 1], crops", move_blocks},
      {"zeros", 0, R"(shape, dtype="")", filled},
      {"ones", 0, R"(shape, dtype="")", filled},
      {"full", 1, R"(shape, dtype="")", full},
      {"shape_of", 1, R"(dtype="")", shape_of},
      {"ndarray_size", 1, R"(dtype="")",
       [](const OpCall& call) { return tensor_type({}, call.dtype("dtype")); }},
  };
}

}  // namespace relax::relay

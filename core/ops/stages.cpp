#include "core/ops/stages.h"

#include <algorithm>
#include <numeric>

#include "core/ops/shapes.h"

namespace relax::ops {

Tensor full(Kernel& k, Scalars shape, Scalar value) {
  return k.map("T_full", axes_over(shape), [&](const Index&) { return value; });
}

Tensor each_element(Kernel& k, Tensor x, FunctionRef<Scalar(Scalar)> formula) {
  return k.map("compute", axes_over(x.shape(), "i"), [&](const Index& i) { return formula(x[i]); });
}

Tensor each_element(Kernel& k, Name stage, Tensor x, FunctionRef<Scalar(Scalar)> formula) {
  return k.map(stage, axes_over(x.shape()), [&](const Index& i) { return formula(x[i]); });
}

Tensor apply(Kernel& k, Name function, Tensor x) {
  return each_element(k, x, [&](Scalar element) { return math(function, element); });
}

Tensor error_function(Kernel& k, Tensor x) {
  if (x.dtype() != dtypes::float16) return apply(k, "erf", x);
  const Tensor wide =
      each_element(k, x, [](Scalar element) { return cast(element, dtypes::float32); });
  return each_element(k, apply(k, "erf", wide),
                      [](Scalar element) { return cast(element, dtypes::float16); });
}

Tensor converted(Kernel& k, Tensor x, DType dtype) {
  return each_element(k, "T_cast", x, [&](Scalar element) { return cast(element, dtype); });
}

Tensor wide_enough_to_average(Kernel& k, Tensor x) {
  if (!x.dtype().is_integer() || x.dtype().bits >= 32) return x;
  k.tvm_differs("sums in ", x.dtype(), ", which overflows, and gives a wider dtype");
  return converted(k, x, dtypes::int64);
}

Index broadcast_index(Scalars sizes, Scalars shape, const Index& index) {
  Index own;
  for (size_t axis = shape.size() - sizes.size(); axis < shape.size(); ++axis) {
    const bool is_repeated = is_int(sizes[own.size()], 1) && !is_int(shape[axis], 1);
    own.push_back(is_repeated ? int_imm(0) : index[axis]);
  }
  return own;
}

Scalar read_broadcast(Tensor x, Scalars shape, const Index& index) {
  return x[broadcast_index(x.shape(), shape, index)];
}

Scalars broadcast_shape(Kernel& k, Scalars a, Scalars b) {
  const auto common = [&](Scalar left, Scalar right) {
    if (is_int(right, 1) || k.analyzer.proves_equal(left, right)) return left;
    if (is_int(left, 1) || as_int(right)) return right;
    return as_int(left) ? left : maximum(left, right);
  };
  std::vector<Scalar> shape = (a.size() >= b.size() ? a : b).to_vector();
  for (size_t back = 1; back <= std::min(a.size(), b.size()); ++back) {
    shape[shape.size() - back] = common(a[a.size() - back], b[b.size() - back]);
  }
  return shape;
}

Tensor broadcast_to(Kernel& k, Tensor x, Scalars shape) {
  return k.map("T_broadcast_to", axes_over(shape),
               [&](const Index& i) { return read_broadcast(x, shape, i); });
}

Tensor each_pair(Kernel& k, Name stage, Tensor a, Tensor b,
                 FunctionRef<Scalar(Scalar, Scalar)> formula) {
  const Scalars shape = broadcast_shape(k, a.shape(), b.shape());
  return k.map(stage, axes_over(shape), [&](const Index& i) {
    return formula(read_broadcast(a, shape, i), read_broadcast(b, shape, i));
  });
}

Tensor add(Kernel& k, Tensor a, Tensor b) {
  return each_pair(k, "T_add", a, b, [](Scalar x, Scalar y) { return x + y; });
}

Tensor subtract(Kernel& k, Tensor a, Tensor b) {
  return each_pair(k, "T_subtract", a, b, [](Scalar x, Scalar y) { return x - y; });
}

Tensor multiply(Kernel& k, Tensor a, Tensor b) {
  return each_pair(k, "T_multiply", a, b, [](Scalar x, Scalar y) { return x * y; });
}

Tensor divide(Kernel& k, Tensor a, Tensor b) {
  return each_pair(k, "T_divide", a, b, [](Scalar x, Scalar y) { return x / y; });
}

ReductionAxes::ReductionAxes(Scalars shape, const std::vector<size_t>& along, bool keepdims) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (contains(along, axis)) {
      source.push_back(reduced.emplace_back(cat("k", axis), shape[axis]).var);
      if (keepdims) kept.emplace_back(cat("ax", kept.size()), int_imm(1));
    } else {
      source.push_back(kept.emplace_back(cat("ax", kept.size()), shape[axis]).var);
    }
  }
}

Tensor reduce_along(Kernel& k, Reducer reducer, Tensor x, const std::vector<size_t>& axes,
                    bool keepdims) {
  const Name stage = cat(x.buffer()->name, "_red");
  if (x.rank() == 0) return each_element(k, stage, x, std::identity());
  const ReductionAxes loops(x.shape(), axes, keepdims);
  return k.reduce(stage, reducer, loops.kept, loops.reduced,
                  [&](const Index&, const Index&) { return x[loops.source]; });
}

Tensor mean_along(Kernel& k, Tensor x, const std::vector<size_t>& axes, bool keepdims) {
  const Scalar count =
      axes.empty() ? number(1, x.dtype()) : product_of(entries_at(x.shape(), axes));
  return divide(k, reduce_along(k, Reducer::Sum, x, axes, keepdims), count);
}

Tensor position_of_best(Kernel& k, Name stage, ScalarKind beats, const Axes& kept,
                        const Axes& reduced, Scalar position, Scalar element) {
  const Scalar worst =
      beats == ScalarKind::Greater ? lowest_value(element->dtype) : highest_value(element->dtype);
  const auto keep_better = [&](const Kernel::Values& best, const Kernel::Values& next) {
    const Scalar is_better = binary(beats, best[1], next[1]);
    const Scalar wins_tie = logical_and(equal(best[1], next[1]), best[0] < next[0]);
    return Kernel::Values{select(logical_or(is_better, wins_tie), best[0], next[0]),
                          select(is_better, best[1], next[1])};
  };
  // TVM starts from a position of -1, which wins every tie with the dtype's worst value.
  const bool worst_is_common =
      !worst->dtype.is_float() && (worst->dtype.bits < 32 || is_int(worst, 0));
  if (worst_is_common) k.tvm_differs("finds the position -1 where every element is ", worst);
  return k.reduce_together(stage, kept, reduced, {int_imm(worst_is_common ? 0 : -1), worst},
                           {position, element}, keep_better)[0];
}

Tensor reduce_lines(Kernel& k, Name stage, Reducer reducer, Scalars shape, size_t axis,
                    FunctionRef<Scalar(const Index&, const Index&)> term) {
  return k.reduce(stage, reducer, axes_over(without_entry(shape, axis), "i"), {{"k", shape[axis]}},
                  [&](const Index& line, const Index& along) {
                    return term(with_inserted(line, axis, along[0]), line);
                  });
}

Tensor peak_of_lines(Kernel& k, Tensor x, size_t axis) {
  return reduce_lines(k, "T_softmax_maxelem", Reducer::Max, x.shape(), axis,
                      [&](const Index& i, const Index&) { return x[i]; });
}

Tensor shares_of_lines(Kernel& k, Tensor x, size_t axis) {
  const Tensor sum = reduce_lines(k, "T_softmax_expsum", Reducer::Sum, x.shape(), axis,
                                  [&](const Index& i, const Index&) { return x[i]; });
  const Tensor result = k.map("T_softmax_norm", axes_over(x.shape(), "i"),
                              [&](const Index& i) { return x[i] / sum[without_entry(i, axis)]; });
  return k.annotate(result, "axis", static_cast<int64_t>(axis));
}

Tensor softmax(Kernel& k, Tensor x, size_t axis) {
  const Tensor peak = peak_of_lines(k, x, axis);
  const Tensor e = k.map("T_softmax_exp", axes_over(x.shape(), "i"), [&](const Index& i) {
    return math("exp", x[i] - peak[without_entry(i, axis)]);
  });
  return shares_of_lines(k, e, axis);
}

Scalar offset_of(const Index& index, Scalars shape) {
  Scalar offset = int_imm(0);
  for (size_t axis = 0; axis < index.size(); ++axis) offset = offset * shape[axis] + index[axis];
  return offset;
}

Index unwrapped_index_at(Scalar offset, Scalars shape) {
  Index index(shape.size());
  for (size_t axis = shape.size(); axis-- > 1;) {
    index[axis] = floor_mod(offset, shape[axis]);
    offset = floor_div(offset, shape[axis]);
  }
  if (!index.empty()) index[0] = offset;
  return index;
}

Index index_at(Scalar offset, Scalars shape) {
  Index index = unwrapped_index_at(offset, shape);
  if (!index.empty()) index[0] = floor_mod(index[0], shape[0]);
  return index;
}

bool is_empty(Scalars shape) {
  return std::ranges::any_of(shape, [](Scalar size) { return is_int(size, 0); });
}

Tensor reshape(Kernel& k, Tensor x, Scalars shape) {
  return k.map("T_reshape", axes_over(shape), [&](const Index& i) {
    if (is_empty(shape) || is_empty(x.shape())) return number(0, x.dtype());
    return x[index_at(offset_of(i, shape), x.shape())];
  });
}

Tensor transpose(Kernel& k, Tensor x, const std::vector<size_t>& order) {
  return k.map("T_transpose", axes_over(entries_at(x.shape(), order)), [&](const Index& i) {
    Index source(i.size());
    for (size_t axis = 0; axis < i.size(); ++axis) source[order[axis]] = i[axis];
    return x[source];
  });
}

Tensor last_axis_first(Kernel& k, Tensor x) {
  std::vector<size_t> order = all_axes(x.rank() - 1);
  order.insert(order.begin(), x.rank() - 1);
  return transpose(k, x, order);
}

Tensor gather(Kernel& k, Tensor x, size_t axis, Tensor indices) {
  return k.map("T_gather", axes_over(indices.shape()),
               [&](const Index& i) { return x[with_entry(i, axis, indices[i])]; });
}

Scalars padded_shape(Kernel& k, Scalars shape, const std::vector<Margin>& margins) {
  return map_each(all_axes(shape.size()), [&](size_t axis) {
    return k.analyzer.simplify(shape[axis] + margins[axis].before + margins[axis].after);
  });
}

Tensor pad(Kernel& k, Name stage, Tensor x, const std::vector<Margin>& margins, Scalar fill) {
  return k.map(stage, axes_over(padded_shape(k, x.shape(), margins), "i"), [&](const Index& i) {
    Index source;
    std::vector<Scalar> inside;
    for (const auto [before, after] : margins) {
      const size_t axis = source.size();
      source.push_back(i[axis] - before);
      if (margins[axis].is_empty()) continue;
      inside.push_back(i[axis] >= before);
      inside.push_back(i[axis] < x.shape()[axis] + before);
    }
    return inside.empty() ? x[source] : if_then_else(all_of(inside), x[source], fill);
  });
}

Tensor pad_for_pooling(Kernel& k, Tensor x, const std::vector<Margin>& margins, Scalar fill) {
  if (std::ranges::all_of(margins, &Margin::is_empty)) return x;
  return k.map("pad_temp", axes_over(padded_shape(k, x.shape(), margins)), [&](Index i) {
    std::vector<Scalar> inside;
    for (size_t axis = 0; axis < i.size(); ++axis) {
      const auto [before, after] = margins[axis];
      if (!is_int(before, 0)) inside.push_back(i[axis] >= before);
      if (!is_int(after, 0))
        inside.push_back(k.analyzer.simplify(i[axis] < before + x.shape()[axis]));
      i[axis] = i[axis] - before;
    }
    return if_then_else(all_of(inside), x[i], fill);
  });
}

Scalar all_of(const std::vector<Scalar>& conditions) {
  return std::accumulate(conditions.begin() + 1, conditions.end(), conditions[0], logical_and);
}

}  // namespace relax::ops

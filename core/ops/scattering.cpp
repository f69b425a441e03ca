// Operators that give a copy of a tensor with some of its elements replaced.
#include <algorithm>

#include "core/ops/attributes.h"
#include "core/ops/indices.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/loop_kernel.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

Stmt copy_all(LoopKind kind, Tensor from, Tensor to) {
  return loop(kind, product_of(from.shape()),
              [&](Scalar i) { return write_flat(to, i, read_flat(from, i)); });
}

Stmt combine_into(Tensor out, Scalar offset, Name reduction, Scalar update) {
  const Scalar old = read_flat(out, offset);
  if (reduction == "add") update = old + update;
  if (reduction == "mul") update = old * update;
  if (reduction == "mean") update = (old + update) / 2;
  if (reduction == "min") update = minimum(old, update);
  if (reduction == "max") update = maximum(old, update);
  return write_flat(out, offset, update);
}

StructInfo infer_scatter_elements(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const StructInfo indices = site.tensor(1);
  const StructInfo updates = site.tensor(2);
  if (!has_rank(x)) return x;
  tensor_of_rank(site, 1, x->ndim);
  tensor_of_rank(site, 2, x->ndim);
  integer_tensor(site, 1);
  common_dtype(site, x, updates);
  for (int axis = 0; indices->dims && updates->dims && axis < x->ndim; ++axis) {
    if (proves_different(site, (*indices->dims)[axis], (*updates->dims)[axis])) {
      site.fail("needs an update for each index, but their shapes are ", *indices->dims, " and ",
                *updates->dims);
    }
  }
  return x;
}

void lower_scatter_elements(LoopKernel& k) {
  const Tensor x = k.at_any_offset(k.input(0));
  const Tensor indices = k.at_any_offset(k.input(1));
  const Tensor updates = k.at_any_offset(k.input(2));
  const size_t axis = axis_attr(k, x.rank());
  const Name reduction =
      choice_attr(k, "reduction", {"update", "add", "mul", "mean", "min", "max"});
  const Lines from(indices.shape(), axis);
  const Lines to(x.shape(), axis);
  require_indices_within(k, axis);
  // An offset before the axis, or after it, means the same in both if only its first size differs.
  const bool lines_agree = std::ranges::all_of(all_axes(x.rank()), [&](size_t n) {
    return n == 0 || n == axis || n == axis + 1 ||
           k.analyzer.proves_equal(indices.shape()[n], x.shape()[n]);
  });
  if (!lines_agree)
    k.tvm_differs("writes to the wrong places where the indices are smaller than the data");

  const auto scatter_line = [&](Tensor out, Scalar line) {
    const Scalar outer = floor_div(line, from.stride);
    const Scalar inner = floor_mod(line, from.stride);
    return loop(LoopKind::Serial, from.length, [&](Scalar step) {
      const Scalar source = outer * (from.length * from.stride) + inner + step * from.stride;
      const Scalar index = from_start(read_flat(indices, source), to.length);
      const Scalar target =
          lines_agree
              ? outer * (to.length * to.stride) + inner + index * to.stride
              : offset_of(with_entry(index_at(source, indices.shape()), axis, index), x.shape());
      return combine_into(out, target, reduction, read_flat(updates, source));
    });
  };
  output_in_steps(k, "scatter_elements_generic", x, {}, [&](Tensor out) {
    return std::vector{
        copy_all(LoopKind::Parallel, x, out),
        loop(LoopKind::Parallel, from.count, [&](Scalar line) { return scatter_line(out, line); })};
  });
}

StructInfo infer_scatter_nd(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const StructInfo indices = integer_tensor(site, 1);
  const StructInfo updates = site.tensor(2);
  common_dtype(site, x, updates);
  if (!x->dims || !indices->dims || !updates->dims) return x;
  const int64_t indexed = indices->ndim == 0 ? -1 : as_int(indices->dims->back()).value_or(-1);
  if (indexed < 0 || indexed > x->ndim) {
    site.fail("needs indices whose last size is a literal, at most the rank of ", *x->dims,
              ", but got ", *indices->dims);
  }
  const Scalars expected =
      concatenated({indices->dims->slice(0, indices->ndim - 1), x->dims->slice(indexed, x->ndim)});
  if (!proves_equal(site.analyzer, expected, *updates->dims)) {
    site.fail("needs updates of shape ", expected, " for data ", *x->dims, " and indices ",
              *indices->dims, ", but got ", *updates->dims);
  }
  return x;
}

void lower_scatter_nd(LoopKernel& k) {
  const Tensor x = k.at_any_offset(k.input(0));
  const Tensor indices = k.input(1);
  const Tensor updates = k.at_any_offset(k.input(2));
  const Name reduction = choice_attr(k, "reduction", {"update", "add", "mul", "min", "max"});
  const size_t outer = indices.rank() - 1;
  const Tensor coordinates = last_axis_first(k, indices);
  const auto indexed = static_cast<size_t>(indices.shape().back()->int_value);
  const Scalar slices = product_of(indices.shape().slice(0, outer));
  const Scalar slice_size = product_of(x.shape().slice(indexed, x.rank()));

  const auto scatter_slice = [&](Tensor out, Scalar slice) {
    return loop(LoopKind::Parallel, slice_size, [&](Scalar element) {
      Scalar target = element;
      Scalar stride = slice_size;
      for (size_t axis = indexed; axis-- > 0;) {
        target = target + stride * read_flat(coordinates, slice + axis * slices);
        stride = stride * x.shape()[axis];
      }
      return combine_into(out, target, reduction, read_flat(updates, slice * slice_size + element));
    });
  };
  output_in_steps(k, "scatter_nd_generic", x, {coordinates}, [&](Tensor out) {
    return std::vector{
        copy_all(LoopKind::Serial, x, out),
        loop(LoopKind::Serial, slices, [&](Scalar slice) { return scatter_slice(out, slice); })};
  });
}

void scatter_nd_layout(LayoutSite& site) {
  const Arrangement data = layouts::unpacked(site.held(0));
  const StructInfo indices = site.tensor(1);
  if (site.held(2).rank() != data.rank() || !indices->dims) return;
  // The axes that the indices stand for have to stay where they are.
  const int64_t indexed = as_int(indices->dims->back()).value_or(data.rank());
  for (int64_t axis = 0; axis < indexed; ++axis) {
    if (data.position_of(axis) == axis) continue;
    site.fault = "moves axes that the indices of R.scatter_nd stand for";
    return;
  }
  site.use(data, {0, 2});
}

StructInfo infer_index_put(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const List<StructInfo> indices =
      site.arg(1)->sinfo->is_tensor() ? List<StructInfo>{site.tensor(1)} : tensor_tuple(site, 1);
  if (has_rank(x) && indices.size() != static_cast<size_t>(x->ndim)) {
    site.fail("needs a tensor of indices for each axis of ", x, ", but got ", indices.size());
  }
  for (const StructInfo index : indices) {
    if (!index->dtype.is_void() && !index->dtype.is_integer())
      site.fail("needs integer indices, but got ", index);
  }
  common_dtype(site, x, site.tensor(2));
  return x;
}

// `x` at the element `offset` of a tensor of `shape` that it is broadcast to.
Scalar read_flat_broadcast(Tensor x, Scalars shape, Scalar offset) {
  const Index index = index_at(offset, shape);
  Scalar own_offset = int_imm(0);
  Scalar stride = int_imm(1);
  for (size_t back = 1; back <= x.rank(); ++back) {
    const Scalar size = x.shape()[x.rank() - back];
    if (!is_int(size, 1)) own_offset = own_offset + index[index.size() - back] * stride;
    stride = stride * size;
  }
  return read_flat(x, own_offset);
}

void lower_index_put(LoopKernel& k) {
  const Tensor x = k.at_any_offset(k.input(0));
  const std::vector<Tensor> indices =
      k.arg(1)->sinfo->is_tensor() ? std::vector{k.input(1)} : k.inputs(1);
  const Tensor values = k.at_any_offset(k.input(2));
  Scalars shape;
  for (const Tensor index : indices) {
    broadcast_shapes(k, shape, k.at_any_offset(index).shape());
    shape = broadcast_shape(k, shape, index.shape());
  }
  const Scalar count = product_of(shape);
  const bool repeats_values =
      values.rank() <= shape.size() && !k.analyzer.proves_equal(product_of(values.shape()), count);
  if (repeats_values) broadcast_shapes(k, shape, values.shape());
  const Name reduction = k.attr("accumulate").to_bool() ? "add" : "update";
  const bool may_collide = reduction == "add" && as_int(count).value_or(2) > 1;
  if (may_collide)
    k.tvm_differs("accumulates in a parallel loop, which can lose values whose positions repeat");

  const auto put = [&](Tensor out, Scalar i) {
    Scalar target = int_imm(0);
    Scalar stride = int_imm(1);
    for (size_t axis = x.rank(); axis-- > 0;) {
      const Scalar size = x.shape()[axis];
      target = target + from_start(read_flat_broadcast(indices[axis], shape, i), size) * stride;
      stride = stride * size;
    }
    return combine_into(
        out, target, reduction,
        repeats_values ? read_flat_broadcast(values, shape, i) : read_flat(values, i));
  };
  output_in_steps(k, "index_put_generic", x, {}, [&](Tensor out) {
    return std::vector{copy_all(LoopKind::Parallel, x, out),
                       loop(may_collide ? LoopKind::Serial : LoopKind::Parallel, count,
                            [&](Scalar i) { return put(out, i); })};
  });
}

// Nothing where a bound is known only at run time.
std::optional<Slice> replaced_slice(const CallSite& site, Scalar size) {
  std::vector<Scalar> bounds;
  for (size_t index = 2; index < 5; ++index) {
    const StructInfo bound = prim_operand(site, index);
    if (!bound->dtype.is_integer())
      site.fail("needs an integer for ", input_name(site, index), ", but got ", bound);
    if (bound->value) bounds.push_back(cast(bound->value, dtypes::int64));
  }
  if (bounds.size() < 3) return std::nullopt;
  if (as_int(bounds[2]).value_or(1) < 1)
    site.fail("needs a step of at least 1, but got ", bounds[2]);
  return Slice{size, bounds[0], bounds[1], bounds[2]};
}

StructInfo infer_slice_scatter(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const StructInfo source = site.tensor(1);
  std::optional<Slice> slice = replaced_slice(site, Scalar());
  common_dtype(site, x, source);
  if (!has_rank(x)) return x;
  tensor_of_rank(site, 1, x->ndim);
  const size_t axis = axis_attr(site, x->ndim);
  if (!x->dims || !source->dims) return x;
  if (slice) slice->size = (*x->dims)[axis];
  const Scalar length = slice ? maximum(slice->signed_length(), 0) : (*source->dims)[axis];
  const Scalars expected = with_entry(*x->dims, axis, site.analyzer.simplify(length));
  if (!std::ranges::equal(expected, *source->dims,
                          [&](Scalar a, Scalar b) { return !proves_different(site, a, b); })) {
    site.fail("needs src in the shape of the slice, ", expected, ", but got ", *source->dims);
  }
  return x;
}

// Which of the `positions` along the axis the slice covers.
Tensor slice_mask(Kernel& k, Tensor positions, const Slice& slice) {
  Tensor mask = full(k, positions.shape(), bool_imm(true));
  const auto require = [&](Name stage, Tensor x, FunctionRef<Scalar(Scalar)> test) {
    mask = each_pair(k, "T_logical_and", mask, each_element(k, stage, x, test),
                     [](Scalar a, Scalar b) { return logical_and(a, b); });
  };
  if (!is_int(slice.begin, 0))
    require("T_greater_equal", positions, [&](Scalar i) { return i >= slice.begin; });
  if (!same(slice.size, slice.end))
    require("T_less", positions, [&](Scalar i) { return i < slice.end; });
  if (!is_int(slice.stride, 1)) {
    const Tensor past_step = each_element(k, "T_floor_mod", subtract(k, positions, slice.begin),
                                          [&](Scalar i) { return floor_mod(i, slice.stride); });
    require("T_equal", past_step, [](Scalar i) { return equal(i, 0); });
  }
  return mask;
}

// TVM's way: stretches the source over the whole axis, and chooses between that and `x`.
Tensor blend_by_mask(Kernel& k, Tensor x, Tensor source, size_t axis, const Slice& slice) {
  if (is_int(slice.begin, 0) && same(slice.end, slice.size) && is_int(slice.stride, 1))
    return each_element(k, source, std::identity());
  const Tensor positions = k.map("T_arange", axes_over({cast(slice.size, dtypes::int32)}),
                                 [](const Index& i) { return cast(i[0], dtypes::int64); });
  const Scalars along_axis = with_entry(std::vector(x.rank(), int_imm(1)), axis, slice.size);
  const Tensor mask =
      broadcast_to(k, reshape(k, slice_mask(k, positions, slice), along_axis), x.shape());
  const Tensor rounded_up = add(k, subtract(k, positions, slice.begin), slice.stride - 1);
  const Tensor steps = each_element(k, "T_floor_divide", rounded_up,
                                    [&](Scalar i) { return floor_div(i, slice.stride); });
  const Tensor clipped =
      each_element(k, steps, [&](Scalar i) { return maximum(minimum(i, slice.size - 1), 0); });
  const Tensor spread = k.map("T_take", axes_over(x.shape()), [&](const Index& i) {
    return source[with_entry(i, axis, clipped[{i[axis]}])];
  });
  return k.map("T_where", axes_over(x.shape()), [&](const Index& i) {
    return select(cast(mask[i], dtypes::int32) > 0, spread[i], x[i]);
  });
}

// TVM has a kernel only where all is literal, and the bounds as written span the source.
bool has_kernel_in_tvm(const Slice& slice, Scalar length) {
  return as_ints({slice.size, slice.begin, slice.end, slice.stride, length}) &&
         slice.begin->int_value <= slice.end->int_value &&
         same(floor_div(slice.end - slice.begin + slice.stride - 1, slice.stride), length);
}

void lower_slice_scatter(Kernel& k) {
  const Tensor x = k.input(0);
  const Tensor source = k.input(1);
  const size_t axis = axis_attr(k, x.rank());
  const Scalar length = source.shape()[axis];
  const auto bound = [&](size_t index) { return cast(k.scalar(index), dtypes::int64); };
  const Slice slice{x.shape()[axis], bound(2), bound(3), bound(4)};
  if (has_kernel_in_tvm(slice, length)) {
    const Scalar last_read = floor_div(slice.size - slice.begin + slice.stride - 2, slice.stride);
    if (slice.begin->int_value < 0 && !is_int(length, 0)) {
      k.tvm_differs("does not count a negative start or end from the end of the axis");
    } else if (!is_empty(x.shape()) &&
               k.analyzer.proves(maximum(minimum(last_read, slice.size - 1), 0) >= length)) {
      k.tvm_differs("reads past the end of src");
    } else {
      return k.output(blend_by_mask(k, x, source, axis, slice));
    }
  }
  k.output(k.map("T_slice_scatter", axes_over(x.shape()), [&](const Index& i) {
    const Scalar distance = i[axis] - slice.first();
    const Scalar step = floor_div(distance, slice.stride);
    const Scalar is_replaced = all_of(
        {distance >= 0, step < slice.signed_length(), equal(floor_mod(distance, slice.stride), 0)});
    return if_then_else(is_replaced, source[with_entry(i, axis, step)], x[i]);
  }));
}

}  // namespace

std::vector<Op> scattering_ops() {
  return {
      {.name = "scatter_elements",
       .summary = "A copy with each update written where its index says, along one axis.",
       .inputs = {"data", "indices", "updates"},
       .attrs = {int_attr("axis", 0), string_attr("reduction", "update")},
       .infer = infer_scatter_elements,
       .expand = with_loops<lower_scatter_elements>,
       .layout = layouts::by_elements},
      {.name = "scatter_nd",
       .summary = "A copy with updates written at the positions in the last axis of the indices.",
       .inputs = {"data", "indices", "updates"},
       .attrs = {string_attr("reduction", "update")},
       .infer = infer_scatter_nd,
       .expand = with_loops<lower_scatter_nd>,
       .layout = scatter_nd_layout},
      {.name = "index_put",
       .summary = "A copy with values written at positions given by one tensor for each axis.",
       .inputs = {"data", "indices", "values"},
       .attrs = {bool_attr("accumulate", false)},
       .infer = infer_index_put,
       .expand = with_loops<lower_index_put>},
      {.name = "slice_scatter",
       .summary = "A copy with a slice along one axis replaced by another tensor.",
       .inputs = {"input_tensor", "src", "start", "end", "step"},
       .attrs = {int_attr("axis", 0)},
       .infer = infer_slice_scatter,
       .lower = lower_slice_scatter},
  };
}

}  // namespace relax::ops

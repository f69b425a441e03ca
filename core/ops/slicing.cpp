// Python's x[begin:end:stride], with bounds that are known when compiling or only when running.
#include <algorithm>
#include <functional>

#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/legalize_call.h"
#include "core/ops/runtime.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

struct Slice {
  Scalar begin;
  Scalar end;
  Scalar stride;
};

using Choice = Scalar (*)(Scalar condition, Scalar then_value, Scalar else_value);

// A negative position counts from the end, and one outside the axis stops at its edge.
Scalar clamped(Scalar position, Scalar size, bool descends, Choice choose = if_then_else) {
  if (is_var(size) && position == size) return size;
  const Scalar from_start = choose(position < 0, position + size, position);
  return descends ? minimum(maximum(from_start, -1), size - 1)
                  : minimum(maximum(from_start, 0), size);
}

Scalar ceil_div(Scalar a, Scalar b) { return floor_div(a + b - 1, b); }

Scalar length_of(const Slice& slice, Scalar size, Choice choose = if_then_else) {
  const auto distance = [&](Scalar from, Scalar to, bool descends) {
    return clamped(to, size, descends, choose) - clamped(from, size, descends, choose);
  };
  return choose(slice.stride < 0, ceil_div(distance(slice.end, slice.begin, true), -slice.stride),
                ceil_div(distance(slice.begin, slice.end, false), slice.stride));
}

Scalar simplified_length(const CallSite& site, const Slice& slice, Scalar size, bool is_in_bounds) {
  const Scalar length = site.analyzer.simplify(
      is_in_bounds ? ceil_div(slice.end - slice.begin, slice.stride) : length_of(slice, size));
  return as_int(length) ? maximum(length, 0) : length;
}

// The numbers in the tuple at `index`, where all are known.
std::optional<std::vector<Scalar>> numbers_in(const CallSite& site, size_t index) {
  const StructInfo tuple = site.arg(index)->sinfo;
  if (tuple->kind == StructKind::Object) return std::nullopt;
  const auto is_number = [](StructInfo field) {
    return field->kind == StructKind::Prim && field->dtype == dtypes::int64;
  };
  if (!tuple->is_tuple() || !std::ranges::all_of(tuple->fields, is_number)) {
    site.fail("needs a list of int64 numbers for ", input_name(site, index), ", but got ", tuple,
              "; R.dynamic_strided_slice takes its bounds from tensors");
  }
  const auto numbers = map_each(tuple->fields, [](StructInfo field) { return field->value; });
  return contains(numbers, Scalar()) ? std::nullopt : std::optional(numbers);
}

// The slice of each axis that has one, where all are known.
std::optional<std::vector<std::optional<Slice>>> slices_of(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const auto axes = numbers_in(site, 1);
  const auto begins = numbers_in(site, 2);
  const auto ends = numbers_in(site, 3);
  const auto strides = site.call->args.size() > 4
                           ? numbers_in(site, 4)
                           : std::vector(axes ? axes->size() : 0, int_imm(1));
  if (!axes || !begins || !ends || !strides || !as_ints(*axes)) return std::nullopt;
  if (begins->size() != axes->size() || ends->size() != axes->size() ||
      strides->size() != axes->size()) {
    site.fail("needs a begin, an end and a stride for each axis, but got ", axes->size(), " axes, ",
              begins->size(), " begins, ", ends->size(), " ends and ", strides->size(), " strides");
  }
  if (!x->dims) return std::nullopt;

  std::vector<std::optional<Slice>> slices(x->ndim);
  const std::vector<size_t> positions = checked_axes(site, *as_ints(*axes), x->ndim);
  for (size_t i = 0; i < positions.size(); ++i) {
    if (is_int((*strides)[i], 0)) site.fail("needs strides other than 0");
    slices[positions[i]] = {(*begins)[i], (*ends)[i], (*strides)[i]};
  }
  return slices;
}

StructInfo infer_slice(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const auto slices = slices_of(site);
  if (!slices) return with_rank(x, x->ndim);
  std::vector<Scalar> shape = x->dims->to_vector();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (const auto& slice = (*slices)[axis])
      shape[axis] =
          simplified_length(site, *slice, shape[axis], site.attr("assume_inbound").to_bool());
  }
  return with_shape(x, shape);
}

void lower_slice(Kernel& k) {
  const Tensor x = k.input(0);
  std::vector<std::optional<Slice>> slices = *slices_of(k);
  bool is_static = as_ints(x.shape()).has_value();
  for (auto& slice : slices) {
    if (!slice) continue;
    slice = {k.size(slice->begin), k.size(slice->end), k.size(slice->stride)};
    is_static &= as_ints({slice->begin, slice->end, slice->stride}).has_value();
  }

  std::vector<Scalar> shape = x.shape().to_vector();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    auto& slice = slices[axis];
    if (!slice) continue;
    shape[axis] =
        simplified_length(k, *slice, shape[axis], !is_static && k.attr("assume_inbound").to_bool());
    if (is_static)
      slice->begin = clamped(slice->begin, x.shape()[axis], slice->stride->int_value < 0);
  }
  k.output(k.map(is_static ? "T_strided_slice_with_axes" : "T_dynamic_strided_slice_with_axes",
                 axes_over(shape), [&](Index i) {
                   for (size_t axis = 0; axis < i.size(); ++axis) {
                     if (const auto& slice = slices[axis])
                       i[axis] = i[axis] * slice->stride + slice->begin;
                   }
                   return x[i];
                 }));
}

void strided_slice_layout(LayoutSite& site) {
  const Arrangement data = layouts::unpacked(site.held(0));
  std::vector<Expr> axes;
  for (const StructInfo axis : site.arg(1)->sinfo->fields) {
    if (!axis->value || !as_int(axis->value)) return;
    axes.push_back(prim_value(int_imm(data.position_of(*as_int(axis->value)))));
  }
  site.use(data);
  site.new_axes = tuple_expr(axes);
}

StructInfo infer_dynamic_slice(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  for (size_t index = 1; has_rank(x) && index <= 3; ++index) {
    const StructInfo bounds = site.tensor(index);
    const bool has_one_per_axis =
        bounds->ndim == 1 && bounds->dims && is_int(bounds->dims->front(), x->ndim);
    if (!has_one_per_axis || (!bounds->dtype.is_void() && bounds->dtype != dtypes::int64)) {
      site.fail("needs one int64 for each axis of x, so ",
                tensor_sinfo({int_imm(x->ndim)}, dtypes::int64), " for ", input_name(site, index),
                ", but got ", bounds);
    }
  }
  return with_rank(x, x->ndim);
}

void write_slice_shape(Kernel& k) {
  k.name = "shape_func";
  const Tensor x = k.input(0);
  const Tensor begins = k.input(1);
  const Tensor ends = k.input(2);
  const Tensor strides = k.input(3);
  k.output(
      k.map("T_shape_func_strided_slice_dynamic", {{"i", begins.shape()[0]}}, [&](const Index& i) {
        Scalar size = int_imm(-1);
        for (size_t axis = 0; axis < x.rank(); ++axis)
          size = select(equal(i[0], axis), x.shape()[axis], size);
        return length_of({begins[i], ends[i], strides[i]}, size, select);
      }));
}

void write_dynamic_slice(Kernel& k, Scalars shape) {
  const Tensor x = k.input(0);
  const Tensor begins = k.input(1);
  k.input(2);
  const Tensor strides = k.input(3);
  k.output(k.map("T_strided_slice_dynamic", axes_over(k.sizes(shape)), [&](Index i) {
    for (size_t axis = 0; axis < i.size(); ++axis) {
      const Index at{int_imm(static_cast<int64_t>(axis))};
      i[axis] = i[axis] * strides[at] + minimum(begins[at], x.shape()[axis] - 1);
    }
    return x[i];
  }));
}

// The result must be allocated before it is computed, so a first kernel works out its shape.
Expr expand_dynamic_slice(const Call* call, Builder& builder) {
  if (!has_known_operands(call)) return call;
  Legalizer legalizer(builder);
  const Var* sizes = builder.emit(legalizer.call_kernel(call, std::ref(write_slice_shape)));
  const Var* shape_value = builder.emit(call_op(tensor_to_shape, {sizes}));
  const Scalars shape =
      map_each(*call->args[0]->sinfo->dims, [](Scalar) { return scalar_var("s"); });
  builder.emit_match_cast(shape_value, shape_sinfo(shape));
  return legalizer.call_kernel(call, [&](Kernel& k) { write_dynamic_slice(k, shape); });
}

}  // namespace

std::vector<Op> slicing_ops() {
  return {
      {.name = "strided_slice",
       .summary = "x[begin:end:stride] along the given axes.",
       .inputs = {"x", "axes", "begin", "end", {"strides", Input::Form::Value, none}},
       .attrs = {bool_attr("assume_inbound", false)},
       .infer = infer_slice,
       .lower = lower_slice,
       .layout = strided_slice_layout,
       .precision = Precision::Follow},
      {.name = "dynamic_strided_slice",
       .summary = "x[begin:end:stride] along every axis, with the bounds in tensors.",
       .inputs = {"x", "begin", "end", "strides"},
       .infer = infer_dynamic_slice,
       .expand = expand_dynamic_slice,
       .layout = layouts::as_written,
       .precision = Precision::Follow},
  };
}

}  // namespace relax::ops

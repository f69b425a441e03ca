// Python's x[begin:end:stride], with bounds that are known when compiling or only when running.
#include <algorithm>
#include <functional>

#include "core/ops/attributes.h"
#include "core/ops/indices.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/legalize_call.h"
#include "core/ops/runtime.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

// With assume_inbound, TVM takes the bounds as they are.
Scalar unclamped_length(const Slice& slice) {
  return floor_div(slice.end - slice.begin + slice.stride - 1, slice.stride);
}

bool is_negative(Scalar bound) { return as_int(bound).value_or(0) < 0; }

// What is wrong with the length that TVM gives the slice, or nothing.
std::string_view fault_in_length(const CallSite& site, const Slice& slice, bool is_in_bounds) {
  if (!is_in_bounds) {
    if (slice.may_be_reversed()) return "has a negative size where its end comes before its begin";
    const bool begins_past_the_end =
        is_negative(slice.stride) && is_var(slice.size) && slice.begin == slice.size;
    return begins_past_the_end ? "has an element too many where it descends from the axis's size"
                               : "";
  }
  const Scalar unclamped = site.analyzer.simplify(unclamped_length(slice));
  const auto length = as_int(slice.signed_length());
  const bool is_right = length ? is_int(unclamped, std::max<int64_t>(*length, 0))
                               : !is_negative(unclamped) && !is_negative(slice.stride) &&
                                     is_negative(slice.begin) == is_negative(slice.end);
  return is_right ? ""
                  : "has a size that it has not, where assume_inbound meets a negative number or a "
                    "bound outside the axis";
}

Scalar length_of(const CallSite& site, const Slice& slice, bool is_in_bounds) {
  if (!fault_in_length(site, slice, is_in_bounds).empty())
    return site.analyzer.simplify(maximum(slice.signed_length(), 0));
  return site.analyzer.simplify(is_in_bounds ? unclamped_length(slice) : slice.signed_length());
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
    slices[positions[i]] = {(*x->dims)[positions[i]], (*begins)[i], (*ends)[i], (*strides)[i]};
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
      shape[axis] = length_of(site, *slice, site.attr("assume_inbound").to_bool());
  }
  return with_shape(x, shape);
}

std::string slice_in_tvm(const CallSite& site) {
  for (const auto& slice : slices_of(site).value_or(std::vector<std::optional<Slice>>())) {
    const std::string_view fault =
        slice ? fault_in_length(site, *slice, site.attr("assume_inbound").to_bool()) : "";
    if (!fault.empty()) return std::string(fault);
  }
  return {};
}

// Whether the begin, in the caller's variables, is where the first element is, if there is one.
bool begins_as_written(const Kernel& k, const Slice& slice) {
  if (k.attr("assume_inbound").to_bool()) return !is_negative(slice.begin);
  Analyzer facts;
  for (const Scalar part : {slice.size, slice.begin, slice.stride}) {
    for_each_node(part, [&](Scalar node) {
      if (is_var(node) && k.caller.is_size(node)) facts.assume_non_negative(node - 1);
    });
  }
  return facts.proves(slice.begin >= 0) &&
         (facts.proves(slice.stride > 0) || facts.proves(slice.begin < slice.size));
}

void lower_slice(Kernel& k) {
  const Tensor x = k.input(0);
  std::vector<std::optional<Slice>> slices = *slices_of(k);
  const bool is_static = as_ints(x.shape()) && std::ranges::all_of(slices, [](const auto& slice) {
                           return !slice || as_ints({slice->begin, slice->end, slice->stride});
                         });

  std::vector<Scalar> shape = x.shape().to_vector();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    auto& slice = slices[axis];
    if (!slice) continue;
    const bool keeps_begin = !is_static && begins_as_written(k, *slice);
    slice = {shape[axis], k.size(slice->begin), k.size(slice->end), k.size(slice->stride)};
    shape[axis] = length_of(k, *slice, k.attr("assume_inbound").to_bool());
    if (keeps_begin || (!is_static && is_int(shape[axis], 0))) continue;
    if (!is_static)
      k.tvm_differs(
          "reads out of bounds from a begin that is negative or past the end, where a size or a "
          "bound is symbolic");
    slice->begin = slice->first();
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

// Whether the bounds are constants, and no end can come before its begin.
bool has_ordered_bounds(const Kernel& k) {
  const auto begins = known_indices(k.arg(1));
  const auto ends = known_indices(k.arg(2));
  const auto strides = known_indices(k.arg(3));
  if (strides && contains(*strides, 0)) k.fail("needs strides other than 0");
  const Scalars shape = *k.tensor(0)->dims;
  return begins && ends && strides && std::ranges::none_of(all_axes(shape.size()), [&](size_t n) {
           return Slice{shape[n], int_imm((*begins)[n]), int_imm((*ends)[n]),
                        int_imm((*strides)[n])}
               .may_be_reversed();
         });
}

void write_slice_shape(Kernel& k) {
  k.name = "shape_func";
  const Tensor x = k.input(0);
  const Tensor begins = k.input(1);
  const Tensor ends = k.input(2);
  const Tensor strides = k.input(3);
  const bool is_ordered = has_ordered_bounds(k);
  if (!is_ordered) k.tvm_differs("gives a negative size where an end comes before its begin");
  k.output(
      k.map("T_shape_func_strided_slice_dynamic", {{"i", begins.shape()[0]}}, [&](const Index& i) {
        Scalar size = int_imm(-1);
        for (size_t axis = 0; axis < x.rank(); ++axis)
          size = select(equal(i[0], axis), x.shape()[axis], size);
        const Scalar length = Slice{size, begins[i], ends[i], strides[i]}.signed_length(select);
        return is_ordered ? length : maximum(length, 0);
      }));
}

void write_dynamic_slice(Kernel& k, Scalars shape) {
  const Tensor x = k.input(0);
  const Tensor begins = k.input(1);
  const Tensor ends = k.input(2);
  const Tensor strides = k.input(3);
  const bool may_be_negative = !are_within(k.arg(1), Scalar());
  if (may_be_negative) k.tvm_differs("reads out of bounds from a negative begin");
  k.output(k.map("T_strided_slice_dynamic", axes_over(k.sizes(shape)), [&](Index i) {
    for (size_t axis = 0; axis < i.size(); ++axis) {
      const Index at{int_imm(static_cast<int64_t>(axis))};
      const Slice slice{x.shape()[axis], begins[at], ends[at], strides[at]};
      i[axis] = i[axis] * slice.stride +
                (may_be_negative ? slice.first(select) : minimum(slice.begin, slice.size - 1));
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
       .tvm_infers = slice_in_tvm,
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

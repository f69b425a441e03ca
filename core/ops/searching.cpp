// Operators that find a place in sorted order: of the middle element, or of a value among
// boundaries.
#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/loop_kernel.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

bool has_one_axis(const CallSite& site) {
  return !site.attr("axis").is_none() && site.attr("axis").to_ints().size() == 1;
}

// Along one axis, it also says where each median is.
StructInfo infer_median(const CallSite& site) {
  const StructInfo values = infer_choice(site);
  return has_one_axis(site) ? tuple_sinfo({values, with_dtype(values, dtypes::int64)}) : values;
}

// The record by which TVM's runtime is handed a tensor.
Scalar as_argument(Tensor x) {
  const Scalar no_strides = int_imm(0, dtypes::int32);
  return intrinsic(
      "tvm_stack_make_array", dtypes::handle,
      {x.buffer()->data, intrinsic("tvm_stack_make_shape", dtypes::handle, x.shape()), no_strides,
       int_imm(static_cast<int64_t>(x.rank()), dtypes::int32), number(0, x.dtype()), int_imm(0)});
}

void realign(LoopKernel& k, Tensor tensor, Name name) {
  BufferNode declaration = *tensor.buffer();
  declaration.name = name;
  declaration.align = 8;
  k.redeclare(tensor, declaration);
}

// The sorting itself is left to TVM's runtime.
Tensor sorted_order(LoopKernel& k, Tensor x, int64_t axis) {
  const auto call_runtime = [&](Tensor out) -> Stmt {
    const Scalars arguments{string_imm("tvm.contrib.sort.argsort"), as_argument(x),
                            as_argument(out), int_imm(axis, dtypes::int32), bool_imm(true)};
    return make(Evaluate{{}, intrinsic("call_packed", dtypes::int32, arguments)});
  };
  const Tensor order = k.opaque({.name = "argsort_cpu", .dtype = dtypes::int64, .shape = x.shape()},
                                {x}, call_runtime);
  realign(k, order, "out_buf");
  return order;
}

// `x` with all of `axes` joined into one, which comes last.
Tensor join_at_end(Kernel& k, Tensor x, const std::vector<size_t>& axes) {
  std::vector<Scalar> shape = entries_except(x.shape(), axes);
  if (shape.empty()) return reshape(k, x, {product_of(x.shape())});
  shape.push_back(product_of(entries_at(x.shape(), axes)));
  std::vector<size_t> order = all_axes(x.rank());
  std::erase_if(order, [&](size_t axis) { return contains(axes, axis); });
  order.insert(order.end(), axes.begin(), axes.end());
  return reshape(k, transpose(k, x, order), shape);
}

// Of two middle elements, it takes the lower.
void lower_median(LoopKernel& k) {
  Tensor x = k.input(0);
  int64_t given_axis = -1;
  if (has_one_axis(k)) {
    given_axis = k.attr("axis").to_ints()[0];
    realign(k, x, "data_buf");
  } else {
    x = join_at_end(k, x, reduced_axes(k, x.rank()));
  }
  const size_t axis = checked_axis(k, given_axis, x.rank());
  const Tensor order = sorted_order(k, x, given_axis);
  const Tensor middle =
      full(k, with_entry(x.shape(), axis, int_imm(1)), floor_div(x.shape()[axis] - 1, 2));

  const bool keeps_one_axis =
      has_one_axis(k) || (k.attr("axis").is_none() && k.tensor(0)->ndim == 1);
  if (!k.attr("axis").is_none() && !has_one_axis(k)) {
    k.tvm_differs("sorts along the first of its axes alone");
  } else if (!keeps_one_axis && k.attr("keepdims").to_bool()) {
    k.tvm_differs("keeps one axis where the call's type keeps them all");
  }
  const auto middle_of = [&](Tensor lines) {
    const Tensor picked = gather(k, lines, axis, middle);
    if (k.attr("keepdims").to_bool())
      return keeps_one_axis ? picked : reshape(k, picked, k.result_shape());
    return k.map("T_squeeze", axes_over(without_entry(x.shape(), axis)),
                 [&](const Index& i) { return picked[with_inserted(i, axis, int_imm(0))]; });
  };
  k.output(middle_of(gather(k, x, axis, order)));
  if (has_one_axis(k)) k.output(middle_of(order));
}

StructInfo infer_bucketize(const CallSite& site) {
  tensor_of_rank(site, 1, 1);
  return with_dtype(site.tensor(0),
                    site.attr("out_int32").to_bool() ? dtypes::int32 : dtypes::int64);
}

Scalar halved(Scalar value) {
  return intrinsic("shift_right", value->dtype, {value, int_imm(1, value->dtype)});
}

// A binary search of the boundaries for each element.
void lower_bucketize(LoopKernel& k) {
  k.name = "searchsorted";
  const Tensor boundaries = k.at_any_offset(k.input(1));
  const Tensor x = k.at_any_offset(k.input(0));
  const DType dtype = k.result_dtype();
  if (x.dtype().is_integer() && x.dtype() != dtype)
    k.tvm_differs("gives ", x.dtype(), " where the call's type says ", dtype);
  const ScalarKind comes_before =
      k.attr("right").to_bool() ? ScalarKind::LessEqual : ScalarKind::Less;

  const auto search = [&](Tensor out, Scalar i) {
    const Scalar only = int_imm(0);
    const Tensor first = local("buffer", dtype);
    const Tensor last = local("buffer", dtype);
    const Scalar low = first[{only}];
    const Scalar high = last[{only}];
    const Scalar middle = low + halved(high - low);
    const Scalar boundary =
        boundaries[{cast(low, dtypes::int64) + halved(cast(high - low, dtypes::int64))}];
    const Stmt narrow = make(IfElse{{},
                                    binary(comes_before, boundary, read_flat(x, i)),
                                    write_flat(first, only, middle + 1),
                                    write_flat(last, only, middle)});
    return sequence({declare(first), declare(last), write_flat(first, only, int_imm(0)),
                     write_flat(last, only, boundaries.shape()[0]),
                     make(While{{}, low < high, narrow}), write_flat(out, i, low)});
  };
  const auto search_all = [&](Tensor out) {
    return loop(LoopKind::Parallel, product_of(x.shape()),
                [&](Scalar i) { return search(out, i); });
  };
  k.output(k.at_any_offset(
      k.opaque({.name = "searchsorted", .dtype = dtype, .shape = x.shape()}, {}, search_all)));
}

}  // namespace

std::vector<Op> searching_ops() {
  return {
      {.name = "median",
       .summary = "The middle value along some axes.",
       .inputs = {"x"},
       .attrs = {ints_attr("axis", none), bool_attr("keepdims", false)},
       .infer = infer_median,
       .expand = with_loops<lower_median>},
      {.name = "bucketize",
       .summary = "For each element, how many of the sorted boundaries come before it.",
       .inputs = {"input_tensor", "boundaries"},
       .attrs = {bool_attr("out_int32", false), bool_attr("right", false)},
       .infer = infer_bucketize,
       .expand = with_loops<lower_bucketize>},
  };
}

}  // namespace relax::ops

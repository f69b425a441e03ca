// Products of vectors and matrices.
#include <algorithm>

#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

// The axes before a matrix's own two.
Scalars batch_of(Scalars shape) { return shape.slice(0, std::max<size_t>(shape.size(), 2) - 2); }

StructInfo infer_matmul(const CallSite& site) {
  const StructInfo a = site.tensor(0);
  const StructInfo b = site.tensor(1);
  DType dtype = site.attr("out_dtype").to_dtype();
  if (dtype.is_void()) dtype = common_dtype(site, a, b);
  const bool devices_clash = !a->vdevice.empty() && !b->vdevice.empty() && a->vdevice != b->vdevice;
  const Name vdevice = devices_clash ? Name() : common_vdevice(site, a, b);
  if (!has_rank(a) || !has_rank(b)) return tensor_sinfo_of_rank(unknown_rank, dtype, vdevice);
  if (a->ndim == 0 || b->ndim == 0) {
    site.fail("needs vectors or matrices, but got ", a, " and ", b,
              "; scale by a tensor of rank 0 with R.multiply");
  }

  // A vector takes part as one row on the left or one column on the right, which the result lacks.
  const int rank = std::max({a->ndim, b->ndim, 2}) - (a->ndim == 1) - (b->ndim == 1);
  const auto batch = a->dims && b->dims
                         ? broadcast_shapes(site, batch_of(*a->dims), batch_of(*b->dims))
                         : std::nullopt;
  if (!batch) return tensor_sinfo_of_rank(rank, dtype, vdevice);

  const Scalar columns = a->dims->back();
  const Scalar rows = (*b->dims)[std::max(b->ndim - 2, 0)];
  if (proves_different(site, columns, rows)) {
    site.fail("cannot multiply ", *a->dims, " by ", *b->dims, ": the first has ", columns,
              " columns and the second ", rows, " rows, and these must be equal");
  }
  std::vector<Scalar> shape = batch->to_vector();
  if (a->ndim > 1) shape.push_back((*a->dims)[a->ndim - 2]);
  if (b->ndim > 1) shape.push_back(b->dims->back());
  return tensor_sinfo(shape, dtype, vdevice);
}

void lower_matmul(Kernel& k) {
  const Tensor a = k.input(0);
  const Tensor b = k.input(1);
  if (a.dtype().is_void() || b.dtype().is_void()) {
    k.fail("can be lowered only where both dtypes are known, but got ", k.tensor(0), " and ",
           k.tensor(1));
  }
  const Scalars shape = k.result_shape();
  const Scalars batch = shape.slice(0, shape.size() - (a.rank() > 1) - (b.rank() > 1));
  k.output(k.reduce("matmul", Reducer::Sum, axes_over(shape, "i"), {{"k", a.shape().back()}},
                    [&](const Index& i, const Index& along) {
                      Index left = broadcast_index(batch_of(a.shape()), batch, i);
                      Index right = broadcast_index(batch_of(b.shape()), batch, i);
                      if (a.rank() > 1) left.push_back(i[batch.size()]);
                      left.push_back(along[0]);
                      right.push_back(along[0]);
                      if (b.rank() > 1) right.push_back(i.back());
                      return cast(a[left], k.result_dtype()) * cast(b[right], k.result_dtype());
                    }));
}

Term with_axis(Term x, int64_t axis) { return op("expand_dims", {x}, {{"axis", axis}}); }
Term transposed(Expr x) { return permuted(x, transposition(x->sinfo->ndim)); }

void matmul_gradient(Backward& b) {
  const Term x = b.arg(0);
  const Term w = b.arg(1);
  const bool x_is_vector = b.sizes(0).size() == 1;
  const bool w_is_vector = b.sizes(1).size() == 1;
  const DType dtype = b.tensor(0)->dtype;
  Term g = b.grad;
  if (b.grad->sinfo->dtype != dtype) g = op("astype", {g}, {{"dtype", dtype}});
  if (x_is_vector && w_is_vector) {
    b.give(0, g * w);
    return b.give(1, g * x);
  }
  // A vector stands for a matrix of one row on the left, and of one column on the right.
  if (x_is_vector || w_is_vector) g = with_axis(g, x_is_vector ? -2 : -1);
  give_summed(b, 0, op("matmul", {g, w_is_vector ? with_axis(w, 0) : transposed(w)}));
  const Expr by_w = op("matmul", {x_is_vector ? with_axis(x, 1) : transposed(x), g});
  give_summed(b, 1, w_is_vector ? op("squeeze", {by_w}, {{"axis", int64_t{-1}}}) : by_w);
}

StructInfo infer_outer(const CallSite& site) {
  const StructInfo a = tensor_of_rank(site, 0, 1);
  const StructInfo b = tensor_of_rank(site, 1, 1);
  return a->dims && b->dims ? tensor_sinfo({a->dims->front(), b->dims->front()}, a->dtype)
                            : tensor_sinfo_of_rank(2, a->dtype);
}

void lower_outer(Kernel& k) {
  const Tensor a = k.input(0);
  const Tensor b = k.input(1);
  k.output(k.map("outer", {{"i", a.shape()[0]}, {"j", b.shape()[0]}},
                 [&](const Index& i) { return a[{i[0]}] * b[{i[1]}]; }));
}

}  // namespace

std::vector<Op> linear_algebra_ops() {
  return {
      {.name = "matmul",
       .summary = "The matrix product, broadcast over any leading axes.",
       .inputs = {"x1", "x2"},
       .attrs = {dtype_attr("out_dtype", none)},
       .infer = infer_matmul,
       .lower = lower_matmul,
       .gradient = matmul_gradient,
       .precision = Precision::Half},
      {.name = "outer",
       .summary = "Every element of one vector times every element of another.",
       .inputs = {"x1", "x2"},
       .infer = infer_outer,
       .lower = lower_outer,
       .precision = Precision::Half},
  };
}

}  // namespace relax::ops

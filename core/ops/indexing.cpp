// Operators that read a tensor at positions that another tensor holds.
#include <limits>

#include "core/ops/attributes.h"
#include "core/ops/gradient_terms.h"
#include "core/ops/indices.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/legalize_call.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

size_t taken_axis(const CallSite& site, int ndim) {
  return site.attr("axis").is_none() ? 0 : axis_attr(site, ndim);
}

StructInfo infer_take(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  StructInfo indices = site.arg(1)->sinfo;
  const bool is_one_index = indices->kind == StructKind::Prim && indices->dtype.is_integer();
  indices = is_one_index ? tensor_sinfo({}, indices->dtype) : integer_tensor(site, 1);
  if (site.attr("axis").is_none() && x->ndim != 1)
    site.fail("needs an axis unless x has rank 1, but got ", x);
  if (!has_rank(x) || !has_rank(indices)) return with_rank(x, unknown_rank);
  const size_t axis = taken_axis(site, x->ndim);
  if (!x->dims || !indices->dims) return with_rank(x, x->ndim + indices->ndim - 1);
  return with_shape(x, concatenated({x->dims->slice(0, axis), *indices->dims,
                                     x->dims->slice(axis + 1, x->ndim)}));
}

void lower_take(Kernel& k) {
  const Tensor x = k.input(0);
  const Tensor indices = k.input(1);
  const size_t axis = taken_axis(k, x.rank());
  const Scalar size = x.shape()[axis];
  const Name mode = choice_attr(k, "mode", {"fast", "clip", "wrap", "nan"});
  if (mode == "nan" && !x.dtype().is_float())
    k.fail("can give NaN only in a float tensor, but got ", x.dtype());

  k.output(k.map("T_take", axes_over(k.result_shape()), [&](const Index& position) {
    const Scalars i = position;
    const size_t rest = axis + indices.rank();
    const Scalar index = indices[i.slice(axis, rest).to_vector()];
    const auto read = [&](Scalar at) {
      if (k.attr("axis").is_none()) return x[index_at(at, x.shape())];
      return x[concatenated({i.slice(0, axis), {at}, i.slice(rest, i.size())})];
    };
    if (mode == "clip") return read(minimum(maximum(0, index), size - 1));
    if (mode == "wrap") return read(trunc_mod(trunc_mod(index, size) + size, size));
    if (mode == "fast") return read(index);
    const Scalar nan = number(std::numeric_limits<double>::quiet_NaN(), x.dtype());
    return if_then_else(logical_and(index >= 0, index < size), read(index), nan);
  }));
}

void take_gradient(Backward& b) {
  Attrs attrs{{"axis", b.attr("axis")}};
  const Name mode = b.attr("mode").to_string();
  if (mode != "fast" && !are_within(b.arg(1), b.sizes(0)[taken_axis(b, b.tensor(0)->ndim)])) {
    b.tvm_differs(0, "ignores mode=", string_literal(mode), ", and writes out of bounds");
    attrs = attrs.with("mode", mode);
  }
  b.give(0, op("grad.take_backward", {b.grad, b.arg(0), b.arg(1)}, attrs));
}

StructInfo infer_gather_elements(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const StructInfo indices = integer_tensor(site, 1);
  if (!has_rank(x) || !has_rank(indices)) return with_rank(x, unknown_rank);
  axis_attr(site, x->ndim);
  tensor_of_rank(site, 1, x->ndim);
  return indices->dims ? with_shape(x, *indices->dims) : with_rank(x, x->ndim);
}

void lower_gather_elements(Kernel& k) {
  k.name = "gather";
  const Tensor x = k.input(0);
  const Tensor indices = k.input(1);
  const size_t axis = axis_attr(k, x.rank());
  require_indices_within(k, axis);
  k.output(gather(k, x, axis, indices));
}

StructInfo infer_gather_nd(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const StructInfo indices = site.tensor(1);
  const int64_t batch = site.attr("batch_dims").to_int();
  if (!indices->dtype.is_void() && indices->dtype != dtypes::int64)
    site.fail("needs int64 indices, but got ", indices->dtype);
  if (!has_rank(x) || !has_rank(indices)) return with_rank(x, unknown_rank);
  if (batch < 0 || batch > x->ndim || batch >= indices->ndim) {
    site.fail("cannot take ", batch, " batch axes from ", x, " and ", indices);
  }
  if (!indices->dims || !as_int(indices->dims->back())) return with_rank(x, unknown_rank);
  const int64_t indexed = indices->dims->back()->int_value;
  if (indexed < 0 || indexed > x->ndim - batch) {
    site.fail("was given positions of ", indexed, " numbers, but ", x, " has only ",
              x->ndim - batch, " axes to index");
  }
  if (!x->dims)
    return with_rank(x, static_cast<int>(indices->ndim - 1 + x->ndim - batch - indexed));
  return with_shape(x, concatenated({indices->dims->slice(0, indices->ndim - 1),
                                     x->dims->slice(batch + indexed, x->ndim)}));
}

void lower_gather_nd(Kernel& k) {
  k.name = "te_gather_nd";
  const Tensor x = k.input(0);
  const Tensor indices = k.input(1);
  const size_t outer = indices.rank() - 1;
  const Tensor coordinates = last_axis_first(k, indices);
  k.output(k.map("T_gather_nd", axes_over(k.result_shape()), [&](const Index& position) {
    const Scalars i = position;
    Index source = i.slice(0, k.attr("batch_dims").to_int()).to_vector();
    for (int64_t axis = 0; axis < indices.shape().back()->int_value; ++axis) {
      source.push_back(coordinates[with_inserted(i.slice(0, outer), 0, int_imm(axis))]);
    }
    return x[concatenated({source, i.slice(outer, i.size())})];
  }));
}

// The shape that all the indices broadcast to, where it is known.
std::optional<Scalars> common_shape(const CallSite& site, List<StructInfo> indices) {
  std::optional<Scalars> shape = Scalars();
  for (const StructInfo index : indices) {
    if (!index->dtype.is_void() && !index->dtype.is_integer())
      site.fail("needs integer indices, but got ", index);
    shape = shape && index->dims ? broadcast_shapes(site, *shape, *index->dims) : std::nullopt;
  }
  return shape;
}

StructInfo infer_index_tensor(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const List<StructInfo> indices = tensor_tuple(site, 1);
  const int indexed = static_cast<int>(indices.size());
  if (indexed == 0 || (has_rank(x) && indexed > x->ndim)) {
    site.fail("needs at least one tensor of indices, and at most one for each axis of ", x,
              ", but got ", indexed);
  }
  const std::optional<Scalars> shape = common_shape(site, indices);
  if (!shape || !has_rank(x)) return with_rank(x, unknown_rank);
  if (!x->dims) return with_rank(x, static_cast<int>(shape->size()) + x->ndim - indexed);
  return with_shape(x, concatenated({*shape, x->dims->slice(indexed, x->ndim)}));
}

void lower_index_tensor(Kernel& k, bool may_be_negative) {
  if (may_be_negative)
    k.tvm_differs("reads out of bounds at a negative index, which counts from the end");
  const Tensor x = k.input(0);
  std::vector<Tensor> indices = k.inputs(1);
  const Scalars shape = k.result_shape();
  const size_t picked = shape.size() - (x.rank() - indices.size());
  if (indices.size() > 1) {
    for (Tensor& index : indices) index = broadcast_to(k, index, shape.slice(0, picked));
  }
  k.output(k.map("advanced_index", axes_over(shape), [&](const Index& position) {
    const Scalars i = position;
    const Index source = map_each(all_axes(indices.size()), [&](size_t axis) {
      const Scalar index = indices[axis][i.slice(0, picked).to_vector()];
      return may_be_negative ? from_start(index, x.shape()[axis]) : index;
    });
    return x[concatenated({source, i.slice(picked, i.size())})];
  }));
}

// TVM binds each tensor of indices to a variable first, even where the tuple is written out.
Expr expand_index_tensor(const Call* call, Builder& builder) {
  if (!has_known_operands(call) || !has_known_shape(call->sinfo)) return call;
  const auto* written = builder.resolve(call->args[1])->as<Tuple>();
  bool may_be_negative = false;
  std::vector<Expr> indices;
  for (const StructInfo type : call->args[1]->sinfo->fields) {
    may_be_negative |= !type->dtype.is_uint() &&
                       !(written && are_within(written->fields[indices.size()], Scalar()));
    indices.push_back(builder.emit(tuple_item(call->args[1], indices.size())));
  }
  const Expr bound = builder.normalize(call_op(*call->op, {call->args[0], tuple_expr(indices)}));
  return Legalizer(builder).call_kernel(bound->as<Call>(),
                                        [&](Kernel& k) { lower_index_tensor(k, may_be_negative); });
}

StructInfo infer_one_hot(const CallSite& site) {
  const StructInfo indices = integer_tensor(site, 0);
  const DType dtype = common_dtype(site, prim_operand(site, 1), prim_operand(site, 2));
  const int64_t depth = site.attr("depth").to_int();
  if (depth <= 0) site.fail("needs a depth of at least 1, but got ", depth);
  if (!has_rank(indices)) return tensor_sinfo_of_rank(unknown_rank, dtype, indices->vdevice);
  const size_t axis = axis_attr(site, indices->ndim + 1);
  if (!indices->dims) return tensor_sinfo_of_rank(indices->ndim + 1, dtype, indices->vdevice);
  return tensor_sinfo(with_inserted(*indices->dims, axis, int_imm(depth)), dtype, indices->vdevice);
}

void lower_one_hot(Kernel& k) {
  const Tensor indices = k.input(0);
  const Scalar on = k.scalar(1);
  const Scalar off = k.scalar(2);
  const size_t axis = axis_attr(k, indices.rank() + 1);
  k.output(k.map("T_one_hot", axes_over(k.result_shape()), [&](const Index& i) {
    return select(equal(indices[without_entry(i, axis)], i[axis]), on, off);
  }));
}

}  // namespace

std::vector<Op> indexing_ops() {
  return {
      {.name = "take",
       .summary = "The slices along one axis that the indices name.",
       .inputs = {"x", "indices"},
       .attrs = {int_attr("axis", none), string_attr("mode", "fast")},
       .infer = infer_take,
       .lower = lower_take,
       .gradient = take_gradient},
      {.name = "gather_elements",
       .summary = "For each index, the element that it names along one axis.",
       .inputs = {"data", "indices"},
       .attrs = {int_attr("axis", 0)},
       .infer = infer_gather_elements,
       .lower = lower_gather_elements,
       .layout = layouts::by_elements},
      {.name = "gather_nd",
       .summary = "The slices at the positions in the last axis of the indices.",
       .inputs = {"data", "indices"},
       .attrs = {int_attr("batch_dims", 0)},
       .infer = infer_gather_nd,
       .lower = lower_gather_nd},
      {.name = "index_tensor",
       .summary = "The slices at positions given by one tensor for each of the first axes.",
       .inputs = {"data", "indices"},
       .infer = infer_index_tensor,
       .expand = expand_index_tensor},
      {.name = "one_hot",
       .summary = "on_value at each index along a new axis, and off_value elsewhere.",
       .inputs = {"indices", "on_value", "off_value"},
       .attrs = {int_attr("depth"), int_attr("axis", -1)},
       .infer = infer_one_hot,
       .lower = lower_one_hot},
  };
}

}  // namespace relax::ops

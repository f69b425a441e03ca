#include "core/ops/inference.h"

#include <algorithm>

namespace relax::ops {

StructInfo tensor_shaped_by(const CallSite& site, size_t index, DType dtype, Name vdevice) {
  const StructInfo shape = shape_operand(site, index);
  const auto* var = site.arg(index)->as<Var>();
  if (!var) return tensor_sinfo(*shape->dims, dtype, vdevice);
  return make_sinfo({.kind = StructKind::Tensor,
                     .ndim = shape->ndim,
                     .dtype = dtype,
                     .shape_var = var,
                     .vdevice = vdevice});
}

std::optional<Scalars> sizes_of(StructInfo tensor) {
  return tensor->shape_var ? tensor->shape_var->sinfo->dims : tensor->dims;
}

StructInfo float_tensor(const CallSite& site, size_t index) {
  const StructInfo x = site.tensor(index);
  if (!x->dtype.is_void() && !x->dtype.is_float()) {
    site.fail("needs a float tensor for ", input_name(site, index), ", but got ", x->dtype,
              "; convert it with R.astype");
  }
  return x;
}

StructInfo integer_tensor(const CallSite& site, size_t index) {
  const StructInfo x = site.tensor(index);
  if (!x->dtype.is_void() && !x->dtype.is_integer()) {
    site.fail("needs an integer tensor for ", input_name(site, index), ", but got ", x->dtype,
              "; convert it with R.astype");
  }
  return x;
}

StructInfo shape_operand(const CallSite& site, size_t index) {
  const StructInfo sinfo = site.arg(index)->sinfo;
  if (sinfo->kind != StructKind::Shape) {
    site.fail("needs a shape such as R.shape([2, 3]) for ", input_name(site, index), ", but got ",
              sinfo);
  }
  return sinfo;
}

StructInfo prim_operand(const CallSite& site, size_t index) {
  const StructInfo sinfo = site.arg(index)->sinfo;
  if (sinfo->kind != StructKind::Prim) {
    site.fail("needs a number or an R.prim_value for ", input_name(site, index), ", but got ",
              sinfo);
  }
  return sinfo;
}

List<StructInfo> tensor_tuple(const CallSite& site, size_t index) {
  const StructInfo sinfo = site.arg(index)->sinfo;
  if (!sinfo->is_tuple() || sinfo->is_void() ||
      !std::ranges::all_of(sinfo->fields, &StructInfoNode::is_tensor)) {
    site.fail("needs a tuple of one or more tensors for ", input_name(site, index), ", but got ",
              sinfo);
  }
  return sinfo->fields;
}

StructInfo tensor_of_rank(const CallSite& site, size_t index, int ndim) {
  const StructInfo x = site.tensor(index);
  if (has_rank(x) && x->ndim != ndim) {
    site.fail("needs a tensor of rank ", ndim, " for ", input_name(site, index), ", but got ", x);
  }
  return x;
}

void require_size(const CallSite& site, size_t index, size_t axis, Scalar size) {
  const StructInfo x = site.tensor(index);
  if (x->dims && proves_different(site, (*x->dims)[axis], size)) {
    site.fail("needs the size ", size, " on axis ", axis, " of ", input_name(site, index),
              ", but got ", x);
  }
}

void require_indices_within(const CallSite& site, size_t axis) {
  const Scalars data = *site.tensor(0)->dims;
  const Scalars indices = *site.tensor(1)->dims;
  for (size_t other = 0; other < data.size(); ++other) {
    if (other != axis && site.analyzer.proves(indices[other] > data[other]))
      site.fail("has indices of shape ", indices, ", which reach past axis ", other, " of ", data);
  }
}

StructInfo same_as_input(const CallSite& site) { return site.tensor(0); }

StructInfo same_as_float_input(const CallSite& site) { return float_tensor(site, 0); }

size_t checked_axis(const CallSite& site, int64_t axis, int ndim) {
  if (ndim == 0) site.fail("was given axis ", axis, ", but a tensor of rank 0 has no axes");
  if (axis < -ndim || axis >= ndim) {
    site.fail("was given axis ", axis, ", but the axes of a tensor of rank ", ndim, " go from ",
              -ndim, " to ", ndim - 1);
  }
  return static_cast<size_t>(axis < 0 ? axis + ndim : axis);
}

std::vector<size_t> checked_axes(const CallSite& site, const std::vector<int64_t>& axes, int ndim) {
  std::vector<size_t> checked;
  for (const int64_t axis : axes) {
    const size_t position = checked_axis(site, axis, ndim);
    if (contains(checked, position)) {
      site.fail("was given axis ", position, " twice in [", join(axes), "]; name each axis once");
    }
    checked.push_back(position);
  }
  return checked;
}

DType dtype_or(const CallSite& site, std::string_view name, DType otherwise) {
  const DType dtype = site.attr(name).to_dtype();
  return dtype.is_void() ? otherwise : dtype;
}

Name choice_attr(const CallSite& site, std::string_view name,
                 const std::vector<std::string_view>& choices) {
  const Name choice = site.attr(name).to_string();
  if (!contains(choices, choice)) {
    site.fail("has no ", name, " ", string_literal(choice), "; choose from ",
              join(map_each(choices, string_literal)));
  }
  return choice;
}

DType common_dtype(const CallSite& site, StructInfo a, StructInfo b) {
  if (a->dtype.is_void() || b->dtype.is_void()) return dtypes::unknown;
  if (a->dtype != b->dtype) {
    site.fail("needs operands of one dtype, but got ", a->dtype, " and ", b->dtype,
              "; convert one with R.astype");
  }
  return a->dtype;
}

Name common_vdevice(const CallSite& site, StructInfo a, StructInfo b) {
  if (a->vdevice.empty()) return b->vdevice;
  if (!b->vdevice.empty() && a->vdevice != b->vdevice) {
    site.fail("needs operands on one device, but they are on ", a->vdevice, " and ", b->vdevice,
              "; move one with R.to_vdevice");
  }
  return a->vdevice;
}

std::optional<Scalars> broadcast_shapes(const CallSite& site, Scalars a, Scalars b) {
  if (same(a, b)) return a;
  std::vector<Scalar> result = (a.size() >= b.size() ? a : b).to_vector();
  for (size_t back = 1; back <= std::min(a.size(), b.size()); ++back) {
    const Scalar left = a[a.size() - back];
    const Scalar right = b[b.size() - back];
    if (is_int(left, 1) || is_int(right, 1) || site.analyzer.proves_equal(left, right)) {
      result[result.size() - back] = is_int(left, 1) ? right : left;
    } else if (as_int(left) && as_int(right)) {
      site.fail("cannot broadcast ", a, " with ", b, ": ",
                back == 1 ? "the last axes" : cat("the sizes at axis -", back), " are ", left,
                " and ", right, ", and must be equal unless one is 1");
    } else {
      return std::nullopt;
    }
  }
  return Scalars(result);
}

std::vector<size_t> reduced_axes(const CallSite& site, int ndim) {
  const Attr& axis = site.attr("axis");
  return axis.is_none() ? all_axes(ndim) : checked_axes(site, axis.to_ints(), ndim);
}

StructInfo infer_reduction(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  const bool keeps_dims = site.attr("keepdims").to_bool();
  const bool reduces_all = site.attr("axis").is_none();
  if (reduces_all && !keeps_dims) return with_shape(x, {});
  if (!has_rank(x)) return with_rank(x, unknown_rank);

  const std::vector<size_t> axes = reduced_axes(site, x->ndim);
  if (axes.size() == static_cast<size_t>(x->ndim) && (reduces_all || !keeps_dims)) {
    return with_shape(x, std::vector(keeps_dims ? axes.size() : 0, int_imm(1)));
  }
  if (!x->dims) return with_rank(x, keeps_dims ? x->ndim : x->ndim - static_cast<int>(axes.size()));
  if (!keeps_dims) return with_shape(x, entries_except(*x->dims, axes));
  std::vector<Scalar> shape = x->dims->to_vector();
  for (const size_t axis : axes) shape[axis] = int_imm(1);
  return with_shape(x, shape);
}

StructInfo infer_choice(const CallSite& site) {
  const StructInfo x = site.tensor(0);
  for (const size_t axis : x->dims ? reduced_axes(site, x->ndim) : std::vector<size_t>()) {
    if (is_int((*x->dims)[axis], 0))
      site.fail("has no element to choose, since axis ", axis, " of ", *x->dims, " is empty");
  }
  return infer_reduction(site);
}

}  // namespace relax::ops

// The checks and rules that many operators' inference shares.
#pragma once

#include <optional>
#include <vector>

#include "core/builder/op.h"
#include "core/ops/shapes.h"

namespace relax::ops {

inline bool has_rank(StructInfo sinfo) { return sinfo->ndim != unknown_rank; }

// For messages.
inline std::string_view input_name(const CallSite& site, size_t index) {
  return site.call->op->inputs[index].name;
}

// A tensor with the dtype and device of `like`.
inline StructInfo with_shape(StructInfo like, Scalars dims) {
  return tensor_sinfo(dims, like->dtype, like->vdevice);
}
inline StructInfo with_rank(StructInfo like, int ndim) {
  return tensor_sinfo_of_rank(ndim, like->dtype, like->vdevice);
}
// A tensor whose shape is the operand at `index`, which must be an R.Shape.
StructInfo tensor_shaped_by(const CallSite& site, size_t index, DType dtype, Name vdevice = {});

// A tensor's sizes, also where they are those of a shape variable.
std::optional<Scalars> sizes_of(StructInfo tensor);

// The operand's struct info; each fails unless the operand is what the name says.
StructInfo float_tensor(const CallSite& site, size_t index);
StructInfo integer_tensor(const CallSite& site, size_t index);
StructInfo shape_operand(const CallSite& site, size_t index);
StructInfo prim_operand(const CallSite& site, size_t index);
List<StructInfo> tensor_tuple(const CallSite& site, size_t index);
// Also passes a tensor of unknown rank.
StructInfo tensor_of_rank(const CallSite& site, size_t index, int ndim);

// Fails where the operand is known to have another size on `axis`.
void require_size(const CallSite& site, size_t index, size_t axis, Scalar size);
// For indices along `axis` of the first operand: they cannot reach past its other axes.
void require_indices_within(const CallSite& site, size_t axis);

StructInfo same_as_input(const CallSite& site);
StructInfo same_as_float_input(const CallSite& site);

// From 0 up, where a negative axis counts from the end. Fails outside the rank, and on a repeat.
size_t checked_axis(const CallSite& site, int64_t axis, int ndim);
std::vector<size_t> checked_axes(const CallSite& site, const std::vector<int64_t>& axes, int ndim);
inline size_t axis_attr(const CallSite& site, int ndim) {
  return checked_axis(site, site.attr("axis").to_int(), ndim);
}

// By the attributes axis and keepdims.
std::vector<size_t> reduced_axes(const CallSite& site, int ndim);
StructInfo infer_reduction(const CallSite& site);
// The same for one that picks an element, and so needs at least one.
StructInfo infer_choice(const CallSite& site);

// The attribute `name`, or `otherwise` where that is void.
DType dtype_or(const CallSite& site, std::string_view name, DType otherwise);
// The string attribute `name`; fails unless it is one of `choices`.
Name choice_attr(const CallSite& site, std::string_view name,
                 const std::vector<std::string_view>& choices);

// What two operands share. Each fails where they differ; the dtype is unknown if either's is.
DType common_dtype(const CallSite& site, StructInfo a, StructInfo b);
Name common_vdevice(const CallSite& site, StructInfo a, StructInfo b);

// NumPy's rule. Gives nothing where it depends on the values of symbolic sizes.
std::optional<Scalars> broadcast_shapes(const CallSite& site, Scalars a, Scalars b);

inline bool proves_different(const CallSite& site, Scalar a, Scalar b) {
  return !same(a, b) && site.analyzer.proves(not_equal(a, b));
}

}  // namespace relax::ops

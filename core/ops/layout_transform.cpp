// Moves each element to the position that an index map gives, as in
// `lambda n, c, h, w: (n, c // 4, h, w, c % 4)`.
#include <algorithm>
#include <numeric>

#include "core/ops/attributes.h"
#include "core/ops/index_map.h"
#include "core/ops/inference.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

const IndexMap& index_map_of(const CallSite& site) {
  return *site.attr("index_map").as<IndexMap>();
}

// Null where there is none.
Scalar pad_value_of(const CallSite& site) {
  const Attr& value = site.attr("pad_value");
  const auto* wrapped = value.as<OpaqueAttr>();
  return wrapped ? *wrapped->arguments[0].as<Scalar>() : Scalar();
}

// A bare number for pad_value takes the tensor's dtype.
const Call* desugar_layout_transform(const CallSite& site) {
  Attrs attrs = site.call->attrs;
  for (const std::string_view name : {"axis_separators", "input_axis_separators"}) {
    if (attrs.at(name).is_none()) attrs = attrs.with(name, List<Attr>());
  }
  Attr value = attrs.at("pad_value");
  if (const auto* wrapped = value.as<OpaqueAttr>(); wrapped && wrapped->arguments.size() == 1)
    value = wrapped->arguments[0];
  if (!value.is_none()) {
    const DType dtype = site.tensor(0)->dtype;
    Scalar fill = value.as<Scalar>() ? *value.as<Scalar>() : number(value.to_float(), dtype);
    // An int32 prints as R.prim_value(0), which is read as an int64.
    if (dtype == dtypes::int32 && fill->dtype == dtypes::int64 && as_int(fill))
      fill = cast(fill, dtype);
    attrs = attrs.with("pad_value", OpaqueAttr{"R.prim_value", {fill}});
  }
  return call_op(*site.call->op, site.call->args, attrs);
}

StructInfo infer_layout_transform(const CallSite& site) {
  const IndexMap& map = index_map_of(site);
  const StructInfo x = site.tensor(0);
  if (const Scalar fill = pad_value_of(site); fill && fill->dtype != x->dtype) {
    site.fail("needs a pad_value of the tensor's dtype, but got ", fill->dtype, " for ", x);
  }
  if (has_rank(x) && static_cast<size_t>(x->ndim) != map.inputs.size()) {
    site.fail("was given an index map of ", counted(map.inputs.size(), "variable"),
              ", but needs one for each axis of ", x);
  }
  const std::optional<Scalars> shape = sizes_of(x);
  if (!shape) return with_rank(x, static_cast<int>(map.outputs.size()));
  return with_shape(x, mapped_shape(site, map, *shape));
}

// An axis that the map cuts into blocks, as `i // block` and `i % block`.
struct Blocking {
  size_t outer;
  size_t inner;
  int64_t block;
};

std::optional<Blocking> blocking_of(const IndexMap& map, Scalar input) {
  const auto find = [&](ScalarKind kind) {
    const auto matches = [&](Scalar index) {
      return is_literal_op(index, kind) && index->operands[0] == input;
    };
    return static_cast<size_t>(std::ranges::find_if(map.outputs, matches) - map.outputs.begin());
  };
  const size_t outer = find(ScalarKind::FloorDiv);
  const size_t inner = find(ScalarKind::FloorMod);
  if (std::max(outer, inner) == map.outputs.size()) return std::nullopt;
  const int64_t block = map.outputs[outer]->operands[1]->int_value;
  return is_int(map.outputs[inner]->operands[1], block)
             ? std::optional(Blocking{outer, inner, block})
             : std::nullopt;
}

// Every element of the result has one in the operand, so the loops run over the operand.
Tensor move_elements(Kernel& k, Tensor x, const BufferNode& result) {
  Axes axes;
  Analyzer within;
  for (const Scalar size : x.shape()) {
    const Axis& axis = axes.emplace_back(axes.empty() ? "self" : cat("i", axes.size() - 1), size);
    if (!is_int(size, 1)) within.bind(axis.var, {int_imm(0), size});
  }
  const ScalarMap variables = bind_inputs(index_map_of(k), index_of(axes));
  const auto in_kernel = [&](const auto& self, Scalar index) -> Scalar {
    if (index->operands.empty())
      return variables.contains(index) ? variables.at(index) : cast(k.size(index), dtypes::int64);
    if (index->kind < ScalarKind::Add || index->kind > ScalarKind::Max)
      k.unsupported("was given the index ", index, ", which is not supported");
    return binary(index->kind, self(self, index->operands[0]), self(self, index->operands[1]));
  };
  const Index position = map_each(index_map_of(k).outputs, [&](Scalar index) {
    return within.simplify(in_kernel(in_kernel, index));
  });
  return k.scatter(result, axes, position, x[index_of(axes)]);
}

Tensor padded_result(Kernel& k, const BufferNode& result, const Axes& axes, Scalar is_padding,
                     Scalar element) {
  const Scalar fill = pad_value_of(k) ? k.size(pad_value_of(k)) : number(0, element->dtype);
  return k.scatter(result, axes, index_of(axes), if_then_else(is_padding, fill, element));
}

// The last block of some axis is only partly filled, so the loops run over the result.
Tensor move_and_pad(Kernel& k, Tensor x, const BufferNode& result) {
  const IndexMap& map = index_map_of(k);
  const Axes axes = axes_over(result.shape, "axis");
  const Index i = index_of(axes);
  Index source;
  std::vector<Scalar> overhangs(i.size(), bool_imm(false));  // By the first of an axis's two parts.
  for (const Scalar input : map.inputs) {
    const Scalar size = x.shape()[source.size()];
    if (const auto* plain = std::ranges::find(map.outputs, input); plain != map.outputs.end()) {
      source.push_back(i[plain - map.outputs.begin()]);
      continue;
    }
    const std::optional<Blocking> blocking = blocking_of(map, input);
    if (!blocking) {
      const Preimage found = preimage(k, map, x.shape(), axes);
      return padded_result(k, result, axes, found.is_padding, x[found.index]);
    }
    const auto [outer, inner, block] = *blocking;
    source.push_back(i[outer] * block + i[inner]);

    const Scalar filled = k.analyzer.simplify(floor_mod(size, block));
    if (is_int(filled, 0)) continue;
    const Scalar in_last_block =
        is_int(result.shape[outer], 1) ? bool_imm(true) : equal(i[outer], floor_div(size, block));
    const Scalar past_the_end =
        is_int(filled, block - 1) ? equal(i[inner], filled) : filled <= i[inner];
    overhangs[std::min(outer, inner)] =
        all_of({floor_mod(size, -block) < 0, in_last_block, past_the_end});
  }
  const Scalar is_padding =
      std::accumulate(overhangs.begin(), overhangs.end(), bool_imm(false), logical_or);
  return padded_result(k, result, axes, is_padding, x[source]);
}

void lower_layout_transform(Kernel& k) {
  const Tensor x = k.input(0);
  const Scalars shape = k.result_shape();
  const bool pads = !k.analyzer.proves_equal(product_of(shape), product_of(x.shape()));
  const Attr& separators = k.attr("axis_separators");
  const bool separates = !separators.is_none() && !separators.to_ints().empty();
  k.name = cat("te_layout_transform", pads ? "_with_pad" : "", separates ? "_axis_separator" : "");

  BufferNode result{.name = k.name, .dtype = x.dtype(), .shape = shape};
  if (separates) result.options = {{"axis_separators", separators}};
  k.output(pads ? move_and_pad(k, x, result) : move_elements(k, x, result));
}

}  // namespace

std::vector<Op> layout_transform_ops() {
  return {
      {.name = "layout_transform",
       .summary =
           "Reorders, splits or joins axes by an index map, padding where blocks do not divide.",
       .inputs = {"x"},
       .attrs = {{"index_map", AttrSpec::Type::IndexMap},
                 {"pad_value", AttrSpec::Type::Any, none},
                 ints_attr("axis_separators", none),
                 ints_attr("input_axis_separators", none)},
       .infer = infer_layout_transform,
       .lower = lower_layout_transform,
       .precision = Precision::Follow,
       .desugar = desugar_layout_transform}};
}

}  // namespace relax::ops

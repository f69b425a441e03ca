// Moves each element to the position that an index map gives, as in
// `lambda n, c, h, w: (n, c // 4, h, w, c % 4)`.
#include <algorithm>
#include <iterator>
#include <numeric>

#include "core/ops/attributes.h"
#include "core/ops/inference.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

const IndexMap& index_map_of(const CallSite& site) {
  return *site.attr("index_map").as<IndexMap>();
}

bool is_literal_op(Scalar index, ScalarKind kind) {
  return index->kind == kind && as_int(index->operands[1]).value_or(0) > 0;
}

// How many values `index` takes, counting from 0, where each of the map's variables has a size.
Scalar extent_of(const CallSite& site, Scalar index, const ScalarMap& sizes) {
  if (sizes.contains(index)) return sizes.at(index);
  if (is_int(index, 0)) return int_imm(1);
  if (is_literal_op(index, ScalarKind::FloorMod)) return cast(index->operands[1], dtypes::int64);
  if (is_literal_op(index, ScalarKind::FloorDiv)) {
    const Scalar whole = extent_of(site, index->operands[0], sizes);
    const int64_t block = index->operands[1]->int_value;
    const Scalar rounded_up = site.analyzer.proves_equal(floor_mod(whole, block), int_imm(0))
                                  ? whole
                                  : whole - floor_mod(whole, -block);
    return floor_div(rounded_up, block);
  }
  if (index->kind == ScalarKind::Add) {
    return extent_of(site, index->operands[0], sizes) + extent_of(site, index->operands[1], sizes) -
           1;
  }
  if (index->kind == ScalarKind::Mul) {
    const size_t scaled =
        any_node(index->operands[0], [&](Scalar node) { return sizes.contains(node); }) ? 0 : 1;
    return (extent_of(site, index->operands[scaled], sizes) - 1) * index->operands[1 - scaled] + 1;
  }
  site.fail("was given the index ", index,
            ", which is not supported: an index map may reorder axes, split them with // and %, "
            "and join them with * and +");
}

ScalarMap bind_inputs(const IndexMap& map, Scalars values) {
  ScalarMap bound;
  for (size_t axis = 0; axis < values.size(); ++axis) bound[map.inputs[axis]] = values[axis];
  return bound;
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
  const ScalarMap sizes = bind_inputs(map, *shape);
  return with_shape(x, map_each(map.outputs, [&](Scalar index) {
                      return site.analyzer.simplify(extent_of(site, index, sizes));
                    }));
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
      k.fail("was given the index ", index, ", which is not supported");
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

[[noreturn]] void cannot_pad(const Kernel& k) {
  k.fail(
      "would have to pad, which is not supported unless the index map only joins whole axes "
      "and cuts them into blocks of literal sizes");
}

// An index such as `whole // 4 % 2` is one digit of `whole`, with the place value 4.
struct Digit {
  Scalar whole;
  int64_t place;
  size_t axis;
};

Digit digit_of(const Kernel& k, Scalar index, size_t axis) {
  const bool divides = is_literal_op(index, ScalarKind::FloorDiv);
  if (!divides && !is_literal_op(index, ScalarKind::FloorMod)) return {index, 1, axis};
  Digit digit = digit_of(k, index->operands[0], axis);
  if (divides && __builtin_mul_overflow(digit.place, index->operands[1]->int_value, &digit.place))
    cannot_pad(k);
  return digit;
}

// Finds the variables in `whole`, such as `i * 6 + j`, from its `value`.
void solve(Kernel& k, Scalar whole, Scalar value, const ScalarMap& sizes, ScalarMap& solved) {
  if (sizes.contains(whole) && solved.emplace(whole, value).second) return;
  if (whole->kind != ScalarKind::Add || !is_literal_op(whole->operands[0], ScalarKind::Mul))
    cannot_pad(k);
  const int64_t stride = whole->operands[0]->operands[1]->int_value;
  if (!is_int(extent_of(k, whole->operands[1], sizes), stride)) cannot_pad(k);
  solve(k, whole->operands[0]->operands[0], floor_div(value, stride), sizes, solved);
  solve(k, whole->operands[1], floor_mod(value, stride), sizes, solved);
}

// The general case of `move_and_pad`: puts each index together from its digits.
Tensor join_digits_and_pad(Kernel& k, Tensor x, const BufferNode& result) {
  const IndexMap& map = index_map_of(k);
  const Axes axes = axes_over(result.shape, "axis");
  const ScalarMap sizes = bind_inputs(map, x.shape());
  std::vector<Digit> digits =
      map_each(all_axes(axes.size()), [&](size_t n) { return digit_of(k, map.outputs[n], n); });
  std::erase_if(digits, [](const Digit& digit) { return is_int(digit.whole, 0); });
  Analyzer within;
  for (const Axis& axis : axes) within.bind(axis.var, {int_imm(0), axis.extent});

  ScalarMap solved;
  Scalar is_padding = bool_imm(false);
  while (!digits.empty()) {
    const Scalar whole = digits.front().whole;
    const auto belongs = [&](const Digit& digit) { return same(digit.whole, whole); };
    std::vector<Digit> own;
    std::ranges::copy_if(digits, std::back_inserter(own), belongs);
    std::erase_if(digits, belongs);
    std::ranges::sort(own, {}, [](const Digit& d) { return std::pair(d.place, d.axis); });
    Scalar value = int_imm(0);
    Scalar lower_digits;
    Scalar room = int_imm(1);
    for (const Digit& digit : own) {
      if (!is_int(room, digit.place)) cannot_pad(k);
      lower_digits = value;
      value = axes[digit.axis].var * digit.place + value;
      room = room * axes[digit.axis].extent;
    }
    solve(k, whole, k.analyzer.simplify(value), sizes, solved);

    const Scalar extent = k.analyzer.simplify(extent_of(k, whole, sizes));
    if (k.analyzer.proves(room < extent)) cannot_pad(k);
    const Digit top = own.back();
    const bool only_last_overhangs = is_var(whole) && k.analyzer.proves(extent < room) &&
                                     k.analyzer.proves(room - top.place < extent);
    const Scalar overhang =
        only_last_overhangs ? logical_and(equal(axes[top.axis].var, floor_div(extent, top.place)),
                                          floor_mod(extent, top.place) <= lower_digits)
                            : extent <= value;
    is_padding = logical_or(is_padding, within.simplify(overhang));
  }
  if (solved.size() != map.inputs.size()) cannot_pad(k);
  const Index source =
      map_each(map.inputs, [&](Scalar input) { return within.simplify(solved.at(input)); });
  return padded_result(k, result, axes, is_padding, x[source]);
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
    if (!blocking) return join_digits_and_pad(k, x, result);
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
       .desugar = desugar_layout_transform}};
}

}  // namespace relax::ops

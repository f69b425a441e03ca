#include "core/ops/index_map.h"

#include <algorithm>
#include <iterator>

#include "core/arith/sum.h"
#include "core/ops/shapes.h"
#include "core/support/sorting.h"

namespace relax::ops {
namespace {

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
  site.unsupported(
      "was given the index ", index,
      ", which is not supported: an index map may reorder axes, split them with // and %, "
      "and join them with * and +");
}

[[noreturn]] void cannot_invert(const CallSite& site) {
  site.unsupported(
      "would have to invert its index map, which is not supported unless the map keeps every "
      "element, and only joins whole axes and cuts them into blocks of literal sizes");
}

// An index such as `whole // 4 % 2` is one digit of `whole`, with the place value 4.
struct Digit {
  Scalar whole;
  int64_t place;
  size_t axis;
};

Digit digit_of(const CallSite& site, Scalar index, size_t axis) {
  const bool divides = is_literal_op(index, ScalarKind::FloorDiv);
  if (!divides && !is_literal_op(index, ScalarKind::FloorMod)) return {index, 1, axis};
  Digit digit = digit_of(site, index->operands[0], axis);
  if (divides && __builtin_mul_overflow(digit.place, index->operands[1]->int_value, &digit.place))
    cannot_invert(site);
  return digit;
}

// Finds the variables in `whole`, such as `i * 6 + j`, from its `value`.
void solve(const CallSite& site, Scalar whole, Scalar value, const ScalarMap& sizes,
           ScalarMap& solved) {
  const Sum sum = Sum::flatten(whole);
  std::vector<Term> terms;  // Largest place first.
  for (const Term& term : sum.terms())
    terms.insert(std::ranges::upper_bound(terms, term.scale, std::greater(), &Term::scale), term);
  Scalar place = int_imm(1);
  for (size_t n = terms.size(); n-- > 0;) {
    const Scalar var = terms[n].base;
    if (!sizes.contains(var) || !is_int(place, terms[n].scale)) cannot_invert(site);
    const Scalar digits = n == 0 ? value : floor_mod(value, terms[n - 1].scale);
    if (!solved.emplace(var, floor_div(digits, place)).second) cannot_invert(site);
    place = place * sizes.at(var);
  }
}

}  // namespace

bool is_literal_op(Scalar index, ScalarKind kind) {
  return index->kind == kind && as_int(index->operands[1]).value_or(0) > 0;
}

ScalarMap bind_inputs(const IndexMap& map, Scalars values) {
  ScalarMap bound;
  for (size_t axis = 0; axis < values.size(); ++axis) bound[map.inputs[axis]] = values[axis];
  return bound;
}

std::vector<Scalar> mapped_shape(const CallSite& site, const IndexMap& map, Scalars shape) {
  const ScalarMap sizes = bind_inputs(map, shape);
  return map_each(map.outputs, [&](Scalar index) {
    return site.analyzer.simplify(extent_of(site, index, sizes));
  });
}

// Puts each index together from its digits.
Preimage preimage(const CallSite& site, const IndexMap& map, Scalars shape, const Axes& position) {
  const ScalarMap sizes = bind_inputs(map, shape);
  std::vector<Digit> digits = map_each(all_axes(position.size()),
                                       [&](size_t n) { return digit_of(site, map.outputs[n], n); });
  std::erase_if(digits, [](const Digit& digit) { return is_int(digit.whole, 0); });
  Analyzer within;
  for (const Axis& axis : position) within.bind(axis.var, {int_imm(0), axis.extent});

  ScalarMap solved;
  Scalar is_padding = bool_imm(false);
  while (!digits.empty()) {
    const Scalar whole = digits.front().whole;
    const auto belongs = [&](const Digit& digit) { return same(digit.whole, whole); };
    std::vector<Digit> own;
    std::ranges::copy_if(digits, std::back_inserter(own), belongs);
    std::erase_if(digits, belongs);
    sort_by(own, [](const Digit& d) { return std::pair(d.place, d.axis); });
    Scalar value = int_imm(0);
    Scalar lower_digits;
    Scalar room = int_imm(1);
    for (const Digit& digit : own) {
      if (!is_int(room, digit.place)) cannot_invert(site);
      lower_digits = value;
      value = position[digit.axis].var * digit.place + value;
      room = room * position[digit.axis].extent;
    }
    solve(site, whole, site.analyzer.simplify(value), sizes, solved);

    const Scalar extent = site.analyzer.simplify(extent_of(site, whole, sizes));
    if (site.analyzer.proves(room < extent)) cannot_invert(site);
    const Digit top = own.back();
    const bool only_last_overhangs = is_var(whole) && site.analyzer.proves(extent < room) &&
                                     site.analyzer.proves(room - top.place < extent);
    const Scalar overhang =
        only_last_overhangs
            ? logical_and(equal(position[top.axis].var, floor_div(extent, top.place)),
                          floor_mod(extent, top.place) <= lower_digits)
            : extent <= value;
    is_padding = logical_or(is_padding, within.simplify(overhang));
  }
  if (solved.size() != map.inputs.size()) cannot_invert(site);
  return {map_each(map.inputs, [&](Scalar input) { return within.simplify(solved.at(input)); }),
          is_padding};
}

}  // namespace relax::ops

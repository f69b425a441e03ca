#include "core/arith/preimage.h"

#include "core/arith/sum.h"
#include "core/ir/scalar_ops.h"

namespace relax {

std::optional<Preimage> preimage(const IndexMap& map, Scalars shape,
                                 const std::vector<Counter>& position, const Analyzer& facts) {
  std::vector<Counter> inputs;
  for (const Scalar input : map.inputs)
    inputs.push_back({input, {int_imm(0, input->dtype), shape[inputs.size()]}});
  AffineReader reader(inputs, {}, facts);
  if (!reader.is_one_to_one(map.outputs)) return std::nullopt;
  const ScalarMap inverse =
      reader.inverse(map.outputs, map_each(position, [](const Counter& axis) { return axis.var; }));
  Analyzer within;
  for (const Counter& axis : position) within.bind(axis.var, axis.range);

  // A number that is cut into digits may not fill its highest.
  const std::vector<AffineSum> sums = reader.read_independent(map.outputs).value();
  Scalar is_padding = bool_imm(false);
  std::vector<Scalar> numbers;
  for (const AffineSum& sum : sums) {
    is_padding =
        logical_or(is_padding, within.simplify(position[&sum - sums.data()].var < sum.offset));
    for (const Digit& digit : sum.digits) {
      if (std::ranges::any_of(numbers, [&](Scalar seen) { return same(seen, digit.number); }))
        continue;
      const Scalar value = within.simplify(substitute(numbers.emplace_back(digit.number), inverse));
      Scalar overhang = digit.count <= value;
      const Sum digits = Sum::flatten(value);
      if (is_var(digit.number) && as_int(digit.count) && digits.terms().size() > 1) {
        const Term top = digits.written_terms()[0];
        const int64_t count = digit.count->int_value;
        if (within.bounds(top.base).high == count / top.scale)
          overhang = logical_and(equal(top.base, count / top.scale),
                                 count % top.scale <= digits.without(top).to_scalar());
      }
      is_padding = logical_or(is_padding, within.simplify(overhang));
    }
  }
  return Preimage{
      map_each(map.inputs, [&](Scalar input) { return within.simplify(inverse.at(input)); }),
      is_padding};
}

}  // namespace relax

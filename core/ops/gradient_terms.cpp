#include "core/ops/gradient_terms.h"

#include "core/ops/shapes.h"

namespace relax::ops {

void give_summed(Backward& b, size_t operand, Expr partial) {
  partial = b.builder.normalize(partial);
  const std::optional<Scalars> sizes = partial->sinfo->dims;
  const bool fits = sizes && proves_equal(b.analyzer, *sizes, b.sizes(operand));
  b.give(operand, fits ? partial : op("collapse_sum_to", {partial, b.shape(operand)}));
}

Term sum_along(Term x, const Attr& axes) {
  return op("sum", {x}, {{"axis", axes}, {"keepdims", true}});
}

Term permuted(Term x, const std::vector<int64_t>& axes) {
  return op("permute_dims", {x}, {{"axes", axes}});
}

Term sliced(Term x, Scalars axes, Scalars begin, Scalars end, bool is_inbound) {
  const auto tuple = [](Scalars values) -> Expr {
    return tuple_expr(map_each(values, [](Scalar value) -> Expr { return prim_value(value); }));
  };
  return op("strided_slice", {x, tuple(axes), tuple(begin), tuple(end)},
            {{"assume_inbound", is_inbound}});
}

// No operator makes a tensor of a symbolic size, so ones are counted.
Term count_of(const Backward& b, Scalars sizes) {
  if (const auto count = as_int(product_of(sizes))) return b.number(static_cast<double>(*count));
  return op("sum", {op("ones", {shape_expr(sizes)}, {{"dtype", b.tensor(0)->dtype}})});
}

}  // namespace relax::ops

// Operators that combine tensors element by element, broadcasting their shapes as NumPy does.
#include <algorithm>
#include <cstdlib>
#include <functional>
#include <span>

#include "core/ops/gradient_terms.h"
#include "core/ops/inference.h"
#include "core/ops/layout_rules.h"
#include "core/ops/stages.h"
#include "core/ops/tensor_ops.h"

namespace relax::ops {
namespace {

StructInfo broadcast_sinfo(const CallSite& site, StructInfo a, StructInfo b, DType dtype) {
  const Name vdevice = common_vdevice(site, a, b);
  const auto sizes = [](StructInfo x) { return x->is_tensor() ? sizes_of(x) : Scalars(); };
  const auto rank = [](StructInfo x) { return x->is_tensor() ? x->ndim : 0; };
  if (sizes(a) && sizes(b)) {
    if (const auto shape = broadcast_shapes(site, *sizes(a), *sizes(b)))
      return tensor_sinfo(*shape, dtype, vdevice);
  } else if (a->shape_var && a->shape_var == b->shape_var) {
    return make_sinfo({.kind = StructKind::Tensor,
                       .ndim = a->ndim,
                       .dtype = dtype,
                       .shape_var = a->shape_var,
                       .vdevice = vdevice});
  }
  const bool has_ranks = rank(a) != unknown_rank && rank(b) != unknown_rank;
  return tensor_sinfo_of_rank(has_ranks ? std::max(rank(a), rank(b)) : unknown_rank, dtype,
                              vdevice);
}

StructInfo tensor_or_prim(const CallSite& site, size_t index) {
  const StructInfo sinfo = site.arg(index)->sinfo;
  return sinfo->kind == StructKind::Prim ? sinfo : site.tensor(index);
}

StructInfo infer_pairs(const CallSite& site, bool compares) {
  const StructInfo a = tensor_or_prim(site, 0);
  const StructInfo b = tensor_or_prim(site, 1);
  const DType dtype = compares ? dtypes::boolean : common_dtype(site, a, b);
  return a->is_tensor() || b->is_tensor() ? broadcast_sinfo(site, a, b, dtype) : prim_sinfo(dtype);
}

using Formula = Scalar (*)(Scalar, Scalar);

// The intrinsic `function`, which takes floats only, or everything but floats.
Scalar call_on(bool floats, Name function, Scalar a, Scalar b) {
  unify_dtypes(a, b);
  if (a->dtype.is_float() != floats) {
    fail("it works on ", floats ? "floats" : "integers", ", but got ", a->dtype,
         "; convert the operands with R.astype");
  }
  return intrinsic(function, a->dtype, {a, b});
}

Scalar shift(Name function, Scalar a, Scalar b) {
  return is_int(b, 0) ? a : call_on(false, function, a, b);
}

Scalar floor_quotient(Scalar a, Scalar b) {
  return a->dtype.is_float() ? math("floor", a / b) : floor_div(a, b);
}

Scalar floor_remainder(Scalar a, Scalar b) {
  return a->dtype.is_float() ? a - floor_quotient(a, b) * b : floor_mod(a, b);
}

// Taking out the larger operand keeps the exponential from overflowing. Equal operands may be
// infinite, and so have no difference.
Scalar log_add_exp(Scalar a, Scalar b) {
  const Scalar gap = select(equal(a, b), number(0, a->dtype), absolute(a - b));
  return maximum(a, b) + math("log", 1 + math("exp", -gap));
}

Scalar logical_xor(Scalar a, Scalar b) {
  if (!a->dtype.is_integer()) return call_on(false, "bitwise_xor", a, b);
  return cast(not_equal(not_equal(a, 0), not_equal(b, 0)), a->dtype);
}

Partials add_gradient(const Point& p) { return {p.g, p.g}; }
Partials subtract_gradient(const Point& p) { return {p.g, -p.g}; }
Partials multiply_gradient(const Point& p) { return {p.g * p.w, p.g * p.x}; }
Partials divide_gradient(const Point& p) { return {p.g / p.w, -p.g * p.y / p.w}; }
Partials maximum_gradient(const Point& p) { return {p.unless(p.x < p.w), p.unless(p.x >= p.w)}; }
Partials minimum_gradient(const Point& p) { return {p.unless(p.x >= p.w), p.unless(p.x < p.w)}; }
Partials power_gradient(const Point& p) {
  return {p.g * p.w * op("power", {p.x, p.w - p.number(1)}), p.g * p.y * op("log", {p.x})};
}

struct Pairwise {
  std::string_view name;
  std::string_view summary;
  Formula formula;
  GradientRule gradient = nullptr;
};

// clang-format off
constexpr Pairwise arithmetic[] = {
  {"add", "Adds two tensors.",
   [](Scalar a, Scalar b) { return a + b; }, by_both<add_gradient>},
  {"subtract", "Takes the second tensor from the first.",
   [](Scalar a, Scalar b) { return a - b; }, by_both<subtract_gradient>},
  {"multiply", "Multiplies two tensors.",
   [](Scalar a, Scalar b) { return a * b; }, by_both<multiply_gradient>},
  {"divide", "Divides; integers round towards zero.",
   [](Scalar a, Scalar b) { return a / b; }, by_both<divide_gradient>},
  {"mod", "The remainder, with the dividend's sign.", [](Scalar a, Scalar b) { return trunc_mod(a, b); }},
  {"floor_divide", "Divides and rounds down.", floor_quotient},
  {"floor_mod", "The remainder, with the divisor's sign.", floor_remainder},
  {"minimum", "The smaller of each pair.",
   [](Scalar a, Scalar b) { return minimum(a, b); }, by_both<minimum_gradient>},
  {"maximum", "The larger of each pair.",
   [](Scalar a, Scalar b) { return maximum(a, b); }, by_both<maximum_gradient>},
  {"power", "The first tensor to the power of the second.",
   [](Scalar a, Scalar b) { return call_on(true, "pow", a, b); }, by_both<power_gradient>},
  {"atan2", "The angle of the point (x2, x1).",
   [](Scalar a, Scalar b) { return call_on(true, "atan2", a, b); }},
  {"log_add_exp", "log(exp(x1) + exp(x2)).", log_add_exp},

  {"logical_and", "True where both are.", logical_and},
  {"logical_or", "True where either is.", logical_or},
  {"logical_xor", "True where exactly one is.", logical_xor},
  {"bitwise_and", "The bits set in both.",
   [](Scalar a, Scalar b) { return call_on(false, "bitwise_and", a, b); }},
  {"bitwise_or", "The bits set in either.",
   [](Scalar a, Scalar b) { return call_on(false, "bitwise_or", a, b); }},
  {"bitwise_xor", "The bits set in exactly one.",
   [](Scalar a, Scalar b) { return call_on(false, "bitwise_xor", a, b); }},
  {"left_shift", "Shifts bits to the left.", [](Scalar a, Scalar b) { return shift("shift_left", a, b); }},
  {"right_shift", "Shifts bits to the right.", [](Scalar a, Scalar b) { return shift("shift_right", a, b); }},
};

constexpr Pairwise comparisons[] = {
  {"equal", "True where x1 == x2.", [](Scalar a, Scalar b) { return equal(a, b); }},
  {"not_equal", "True where x1 != x2.", [](Scalar a, Scalar b) { return not_equal(a, b); }},
  {"less", "True where x1 < x2.", [](Scalar a, Scalar b) { return a < b; }},
  {"less_equal", "True where x1 <= x2.", [](Scalar a, Scalar b) { return a <= b; }},
  {"greater", "True where x1 > x2.", [](Scalar a, Scalar b) { return a > b; }},
  {"greater_equal", "True where x1 >= x2.", [](Scalar a, Scalar b) { return a >= b; }},
};
// clang-format on

void lower_pairwise(Kernel& k, std::span<const Pairwise> table) {
  if (!k.call->sinfo->is_tensor()) {
    k.decline("a kernel gives tensors, and both operands are R.Prim values");
    return;
  }
  // Of two constants, only the second is written into the formula.
  const auto* second = k.arg(1)->as<Constant>();
  const Tensor a = second && second->data.shape.empty() ? k.input(0) : k.folded_input(0);
  const Tensor b = k.folded_input(1);
  const Formula formula = std::ranges::find(table, k.call->op->name, &Pairwise::name)->formula;
  if (formula == log_add_exp)
    k.tvm_differs("overflows where exp of an operand does, as from 89 on in float32");
  if (formula == logical_xor && a.dtype().is_integer())
    k.tvm_differs("works on each bit of an integer");
  k.output(each_pair(k, cat("T_", k.name), a, b, std::ref(*formula)));
}

void binary_layout(LayoutSite& site) {
  if (!site.arg(0)->sinfo->is_tensor() || !site.arg(1)->sinfo->is_tensor()) return;
  const Arrangement& left = site.held(0);
  const Arrangement& right = site.held(1);
  if (left.rank() == 0 || right.rank() == 0) {
    site.taken = {left, right};
    site.result = left.rank() == 0 ? right : left;
  } else if (left.rank() == right.rank()) {
    const Arrangement& chosen = right.has_blocks() && !left.has_blocks() ? right : left;
    const auto fits = [&](size_t i) {
      return site.held(i) == chosen || layouts::divides(site, chosen, site.tensor(i));
    };
    if (fits(0) && fits(1)) site.use(chosen, {0, 1});
  } else {
    // The operand with fewer axes decides, as it has to line up with the other's last ones.
    const size_t shorter = left.rank() < right.rank() ? 0 : 1;
    const Arrangement chosen = layouts::unpacked(site.held(shorter));
    site.use(layouts::widened(chosen, std::abs(left.rank() - right.rank())), {1 - shorter});
    site.taken[shorter] = chosen;
  }
}

Op arithmetic_record(const Pairwise& entry) {
  return {.name = entry.name,
          .summary = entry.summary,
          .inputs = {"x1", "x2"},
          .infer = [](const CallSite& site) { return infer_pairs(site, false); },
          .lower = [](Kernel& k) { lower_pairwise(k, arithmetic); },
          .gradient = entry.gradient,
          .layout = binary_layout,
          .precision = Precision::Follow};
}

Op comparison_record(const Pairwise& entry) {
  Op record = arithmetic_record(entry);
  record.infer = [](const CallSite& site) { return infer_pairs(site, true); };
  record.lower = [](Kernel& k) { lower_pairwise(k, comparisons); };
  record.gradient = no_gradient;
  return record;
}

StructInfo infer_where(const CallSite& site) {
  const StructInfo condition = site.tensor(0);
  const StructInfo a = site.tensor(1);
  const StructInfo b = site.tensor(2);
  if (!condition->dtype.is_bool()) {
    site.fail("needs a bool condition, but got ", condition,
              "; make one with a comparison such as R.greater");
  }
  const DType dtype = common_dtype(site, a, b);
  const StructInfo result =
      broadcast_sinfo(site, condition, broadcast_sinfo(site, a, b, dtype), dtype);
  if (condition->dims && a->dims && b->dims) return result;
  const bool share_a_shape =
      a->shape_var && a->shape_var == b->shape_var && a->shape_var == condition->shape_var;
  return share_a_shape ? with_dtype(a, dtype) : with_rank(result, result->ndim);
}

void lower_where(Kernel& k) {
  const Tensor condition = k.input(0);
  const Tensor a = k.input(1);
  const Tensor b = k.input(2);
  const Scalars shape =
      broadcast_shape(k, condition.shape(), broadcast_shape(k, a.shape(), b.shape()));
  k.output(k.map("T_where", axes_over(shape), [&](const Index& i) {
    const Scalar holds = cast(read_broadcast(condition, shape, i), dtypes::int32) > 0;
    return select(holds, read_broadcast(a, shape, i), read_broadcast(b, shape, i));
  }));
}

void where_gradient(Backward& b) {
  const Expr zero = scalar_constant(literal(0, b.tensor(1)->dtype));
  b.give(1, op("where", {b.arg(0), b.grad, zero}));
  b.give(2, op("where", {b.arg(0), zero, b.grad}));
  const std::optional<Scalars> whole = b.call->sinfo->dims;
  for (const size_t i : {1, 2}) {
    if (!b.tensor(i)->dims || (whole && proves_equal(b.analyzer, *whole, b.sizes(i)))) continue;
    b.tvm_differs(i, "is not summed over the axes that were broadcast");
    give_summed(b, i, b.bind(b.partials[i], "unsummed"));
  }
}

StructInfo infer_fma(const CallSite& site) {
  const std::vector<StructInfo> operands{site.tensor(0), site.tensor(1), site.tensor(2)};
  const auto all = [&](auto test) { return std::ranges::all_of(operands, test); };
  StructInfo result = operands[0];
  for (const StructInfo other : operands) {
    if (has_rank(result) && has_rank(other) && result->ndim != other->ndim) {
      site.fail("needs operands of one rank, but got ", result, " and ", other);
    }
    const DType dtype = all([](StructInfo x) { return !x->dtype.is_void(); })
                            ? common_dtype(site, result, other)
                            : dtypes::unknown;
    result = tensor_sinfo_of_rank(std::max(result->ndim, other->ndim), dtype,
                                  common_vdevice(site, result, other));
  }
  if (all([&](StructInfo x) { return x->shape_var && x->shape_var == operands[0]->shape_var; })) {
    return with_dtype(operands[0], result->dtype);
  }
  if (!all([](StructInfo x) { return x->dims.has_value(); })) return result;
  for (const StructInfo other : operands) {
    if (!proves_equal(site.analyzer, *operands[0]->dims, *other->dims)) {
      site.fail("needs operands of one shape, but got ", *operands[0]->dims, " and ", *other->dims,
                "; it does not broadcast");
    }
  }
  return with_shape(result, *operands[0]->dims);
}

void run_fma(Kernel& k) {
  const Tensor a = k.input(0);
  const Tensor b = k.input(1);
  k.output(add(k, multiply(k, a, b), k.input(2)));
}

void ternary_layout(LayoutSite& site) {
  const Arrangement& chosen = site.held(site.held(1) == site.held(2) ? 1 : 0);
  if (layouts::divides(site, chosen, site.tensor(0))) site.use(chosen, {0, 1, 2});
}

}  // namespace

std::vector<Op> binary_ops() {
  std::vector<Op> records = map_each(arithmetic, arithmetic_record);
  for (const Pairwise& entry : comparisons) records.push_back(comparison_record(entry));
  records.push_back({.name = "where",
                     .summary = "x1 where the condition holds, and x2 elsewhere.",
                     .inputs = {"condition", "x1", "x2"},
                     .infer = infer_where,
                     .lower = lower_where,
                     .gradient = where_gradient});
  records.push_back({.name = "ewise_fma",
                     .summary = "x1 * x2 + x3, on tensors of one shape.",
                     .inputs = {"x1", "x2", "x3"},
                     .infer = infer_fma,
                     .run = run_fma,
                     .layout = ternary_layout,
                     .precision = Precision::Follow});
  return records;
}

}  // namespace relax::ops

#include "core/ir/scalar_ops.h"

#include <cmath>
#include <limits>

#include "core/ir/numbers.h"
#include "core/support/diagnostic.h"

namespace relax {
namespace {

using enum ScalarKind;

bool is_literal(Scalar scalar, int value) {
  return is_int(scalar, value) || (scalar->kind == Float && scalar->float_value == value);
}

bool is_division(ScalarKind kind) { return kind >= Div && kind <= FloorMod; }

template <typename Number>
bool compare(ScalarKind kind, Number a, Number b) {
  switch (kind) {
    case Equal: return a == b;
    case NotEqual: return a != b;
    case Less: return a < b;
    case LessEqual: return a <= b;
    case Greater: return a > b;
    default: return a >= b;
  }
}

int64_t fold_integers(ScalarKind kind, int64_t a, int64_t b) {
  // Unsigned, so that overflow wraps.
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  if (is_division(kind) && b == -1) {
    return kind == Div || kind == FloorDiv ? static_cast<int64_t>(0 - x) : 0;
  }
  switch (kind) {
    case Add: return static_cast<int64_t>(x + y);
    case Sub: return static_cast<int64_t>(x - y);
    case Mul: return static_cast<int64_t>(x * y);
    case Div: return a / b;
    case Mod: return a % b;
    case FloorDiv: return floor_quotient(a, b);
    case FloorMod: return floor_remainder(a, b);
    case Min:
    case And: return std::min(a, b);
    default: return std::max(a, b);
  }
}

std::optional<double> fold_floats(ScalarKind kind, double a, double b) {
  switch (kind) {
    case Add: return a + b;
    case Sub: return a - b;
    case Mul: return a * b;
    case Div: return a / b;
    case FloorDiv: return std::floor(a / b);
    case Min: return std::min(a, b);
    case Max: return std::max(a, b);
    default: return std::nullopt;
  }
}

Scalar fold_literals(ScalarKind kind, Scalar a, Scalar b) {
  const DType dtype = a->dtype;
  if (a->kind == Int && b->kind == Int) {
    if (is_comparison(kind)) return bool_imm(compare(kind, a->int_value, b->int_value));
    return int_imm(wrap_to(dtype, fold_integers(kind, a->int_value, b->int_value)), dtype);
  }
  if (a->kind != Float || b->kind != Float) return {};
  if (is_comparison(kind)) return bool_imm(compare(kind, a->float_value, b->float_value));
  // Narrower floats stay as written, since the compiler's rounding might not be the device's.
  if (dtype.bits < 32 && kind != Min && kind != Max) return {};
  const auto rounded = [&](double value) {
    return kind == Min || kind == Max ? value : round_to(dtype, value);
  };
  const auto result = fold_floats(kind, rounded(a->float_value), rounded(b->float_value));
  return result ? float_imm(rounded(*result), dtype) : Scalar();
}

Scalar fold_identities(ScalarKind kind, Scalar a, Scalar b) {
  switch (kind) {
    case Add:
      if (is_literal(a, 0)) return b;
      [[fallthrough]];
    case Sub: return is_literal(b, 0) ? a : Scalar();
    case Mul:
      if (is_literal(a, 1) || is_literal(b, 0)) return b;
      return is_literal(b, 1) || is_literal(a, 0) ? a : Scalar();
    case Div:
    case FloorDiv: return is_literal(a, 0) || is_literal(b, 1) ? a : Scalar();
    case Mod:
    case FloorMod: {
      const bool is_index = a->dtype.is_int() && a->dtype.bits >= 32;  // TVM folds no others.
      return is_index && (is_int(a, 0) || is_int(b, 1)) ? int_imm(0, a->dtype) : Scalar();
    }
    case Min:
    case Max: return a == b && !a->has_effects ? a : Scalar();
    case And:
    case Or: {
      const int neutral = kind == And ? 1 : 0;
      if (a->kind == Int) return a->int_value == neutral ? b : a;
      if (b->kind == Int) return b->int_value == neutral ? a : b;
      return {};
    }
    default: return {};
  }
}

Scalar broadcast(Scalar value, int lanes) {
  return make_scalar(Broadcast, value->dtype.with_lanes(lanes),
                     {value, int_imm(lanes, dtypes::int32)});
}

DType common_dtype(DType a, DType b) {
  if (a.is_handle() || b.is_handle() || a.is_void() || b.is_void()) {
    fail("cannot combine a value of dtype ", a, " with one of ", b);
  }
  if (a.is_float() != b.is_float()) return a.is_float() ? a : b;
  if (a.is_bool() != b.is_bool()) return a.is_bool() ? b : a;
  if (a.bits != b.bits) return a.bits > b.bits ? a : b;
  return a.is_uint() || a.code == DType::Code::Float ? a : b;
}

Scalar apply(ScalarKind kind, Operand a, Operand b) {
  const auto typed = [](Operand operand, Operand other) {
    if (operand.scalar) return operand.scalar;
    return cast(int_imm(operand.number), other.scalar ? other.scalar->dtype : dtypes::int64);
  };
  return binary(kind, typed(a, b), typed(b, a));
}

void require_bool(Scalar condition) {
  if (!condition->dtype.is_bool()) {
    fail("a condition must be bool, but this is ", condition->dtype, "; compare it with 0");
  }
}

}  // namespace

Scalar literal(double value, DType dtype) { return cast(float_imm(value, dtypes::float64), dtype); }

Scalar lowest_value(DType dtype) {
  if (dtype.is_float()) return -highest_value(dtype);
  return int_imm(dtype.is_int() ? -highest_value(dtype)->int_value - 1 : 0, dtype);
}

Scalar highest_value(DType dtype) {
  // TVM writes float32's limit for bfloat16, which has the same exponents.
  if (dtype == dtypes::bfloat16) return float_imm(largest_float(dtypes::float32), dtype);
  if (dtype.is_float()) return float_imm(largest_float(dtype), dtype);
  if (dtype.is_bool()) return bool_imm(true);
  const int value_bits = dtype.bits - (dtype.is_int() ? 1 : 0);
  return int_imm(value_bits == 0 ? 0 : static_cast<int64_t>(~uint64_t{0} >> (64 - value_bits)),
                 dtype);
}

Scalar cast(Scalar value, DType dtype) {
  if (value->dtype == dtype) return value;
  if (dtype.lanes > 1 && value->dtype.lanes == 1) {
    return broadcast(cast(value, dtype.element()), dtype.lanes);
  }
  if (dtype.is_handle() || (value->kind != Int && value->kind != Float)) {
    return make_scalar(Cast, dtype, {value});
  }
  const bool is_whole = value->kind == Int;
  const double real = is_whole ? static_cast<double>(value->int_value) : value->float_value;
  if (dtype.is_float()) return float_imm(real, dtype);
  if (dtype.is_bool()) return bool_imm(real != 0);
  return int_imm(wrap_to(dtype, is_whole ? value->int_value : truncate_to_int(real)), dtype);
}

void unify_dtypes(Scalar& a, Scalar& b) {
  if (a->dtype == b->dtype) return;
  const int lanes = std::max(a->dtype.lanes, b->dtype.lanes);
  if (a->dtype.lanes != b->dtype.lanes && std::min(a->dtype.lanes, b->dtype.lanes) != 1) {
    fail("cannot combine vectors of dtypes ", a->dtype, " and ", b->dtype);
  }
  const DType dtype = common_dtype(a->dtype, b->dtype).with_lanes(lanes);
  a = cast(a, dtype);
  b = cast(b, dtype);
}

Scalar unfolded(ScalarKind kind, Scalar a, Scalar b) {
  const DType dtype = is_comparison(kind) ? dtypes::boolean.with_lanes(a->dtype.lanes) : a->dtype;
  return make_scalar(kind, dtype, {a, b});
}

Scalar binary(ScalarKind kind, Scalar a, Scalar b) {
  if (kind == And || kind == Or) {
    require_bool(a);
    require_bool(b);
  }
  unify_dtypes(a, b);
  if (is_division(kind) && is_literal(b, 0)) fail("division by zero");
  if (const Scalar folded = fold_literals(kind, a, b)) return folded;
  const Scalar folded = fold_identities(kind, a, b);
  if (folded && folded->has_effects == (a->has_effects || b->has_effects)) return folded;
  return unfolded(kind, a, b);
}

Scalar operator+(Operand a, Operand b) { return apply(Add, a, b); }
Scalar operator-(Operand a, Operand b) { return apply(Sub, a, b); }
Scalar operator*(Operand a, Operand b) { return apply(Mul, a, b); }
Scalar operator/(Operand a, Operand b) { return apply(Div, a, b); }
Scalar trunc_mod(Operand a, Operand b) { return apply(Mod, a, b); }
Scalar floor_div(Operand a, Operand b) { return apply(FloorDiv, a, b); }
Scalar floor_mod(Operand a, Operand b) { return apply(FloorMod, a, b); }
Scalar minimum(Operand a, Operand b) { return apply(Min, a, b); }
Scalar maximum(Operand a, Operand b) { return apply(Max, a, b); }
Scalar equal(Operand a, Operand b) { return apply(Equal, a, b); }
Scalar not_equal(Operand a, Operand b) { return apply(NotEqual, a, b); }
Scalar operator<(Operand a, Operand b) { return apply(Less, a, b); }
Scalar operator<=(Operand a, Operand b) { return apply(LessEqual, a, b); }
Scalar operator>(Operand a, Operand b) { return apply(Greater, a, b); }
Scalar operator>=(Operand a, Operand b) { return apply(GreaterEqual, a, b); }

Scalar operator-(Scalar a) {
  return a->kind == Float ? float_imm(-a->float_value, a->dtype) : a * -1;
}

Scalar logical_and(Scalar a, Scalar b) { return binary(And, a, b); }
Scalar logical_or(Scalar a, Scalar b) { return binary(Or, a, b); }

Scalar logical_not(Scalar a) {
  require_bool(a);
  return a->kind == Int ? bool_imm(a->int_value == 0) : make_scalar(Not, a->dtype, {a});
}

Scalar select(Scalar condition, Scalar then_value, Scalar else_value) {
  require_bool(condition);
  unify_dtypes(then_value, else_value);
  return make_scalar(Select, then_value->dtype, {condition, then_value, else_value});
}

Scalar if_then_else(Scalar condition, Scalar then_value, Scalar else_value) {
  require_bool(condition);
  unify_dtypes(then_value, else_value);
  if (condition->kind == Int) return condition->int_value != 0 ? then_value : else_value;
  return intrinsic(intrinsics::if_then_else, then_value->dtype,
                   {condition, then_value, else_value});
}

Scalar absolute(Scalar a) {
  if (a->kind == Float) return float_imm(std::fabs(a->float_value), a->dtype);
  if (a->dtype.is_float()) return intrinsic("fabs", a->dtype, {a});
  if (!a->dtype.is_int()) return a;
  if (a->kind == Int) return a->int_value < 0 ? -a : a;
  return select(a >= 0, a, 0 - a);
}

}  // namespace relax

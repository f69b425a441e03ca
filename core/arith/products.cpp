#include "core/arith/products.h"

#include <numeric>

#include "core/ir/scalar_ops.h"

namespace relax {
namespace {

struct Product {
  explicit Product(Scalar scalar) : literal(int_imm(1, scalar->dtype)) { multiply(scalar); }

  void multiply(Scalar scalar) {
    if (scalar->kind == ScalarKind::Mul) {
      for (const Scalar operand : scalar->operands) multiply(operand);
    } else if (scalar->kind == ScalarKind::Int) {
      literal = Sum(literal).multiply(scalar->int_value).to_scalar();
    } else {
      factors.push_back(scalar);
    }
  }

  Scalar without_literal() const {
    return std::accumulate(factors.begin(), factors.end(), int_imm(1, literal->dtype),
                           [](Scalar a, Scalar b) { return a * b; });
  }
  Scalar to_scalar() const { return without_literal() * literal; }

  std::vector<Scalar> factors;
  Scalar literal;
};

}  // namespace

Sum multiply_factors(Scalar a, Scalar b) {
  Product product(a);
  product.multiply(b);
  return Sum(product.without_literal()).multiply(product.literal->int_value);
}

Scalar without_factor(Scalar product, Scalar factor) {
  const Scalar remainder = cancel_factors(ScalarKind::FloorMod, product, factor);
  return remainder && is_int(remainder, 0) ? cancel_factors(ScalarKind::FloorDiv, product, factor)
                                           : Scalar();
}

Scalar cancel_factors(ScalarKind kind, Scalar a, Scalar b) {
  if (b->kind == ScalarKind::Int) return {};
  Product dividend(a);
  Product divisor(b);
  Product shared(int_imm(1, a->dtype));
  std::erase_if(divisor.factors, [&](Scalar factor) {
    const auto twin =
        std::ranges::find_if(dividend.factors, [&](Scalar other) { return same(other, factor); });
    if (twin == dividend.factors.end()) return false;
    dividend.factors.erase(twin);
    shared.factors.push_back(factor);
    return true;
  });
  const int64_t common = std::gcd(dividend.literal->int_value, divisor.literal->int_value);
  if (shared.factors.empty() && common <= 1) return {};
  dividend.literal = dividend.literal / common;
  divisor.literal = divisor.literal / common;
  const Scalar result = binary(kind, dividend.to_scalar(), divisor.to_scalar());
  const bool is_quotient = kind == ScalarKind::Div || kind == ScalarKind::FloorDiv;
  return is_quotient ? result : result * (shared.to_scalar() * common);
}

}  // namespace relax

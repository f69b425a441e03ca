#include "core/relay/literals.h"

#include <array>
#include <bit>
#include <cstdio>

#include "core/ir/numbers.h"

namespace relax::relay {

std::string integer_literal(int64_t value, DType dtype) {
  if (dtype == dtypes::boolean) return value != 0 ? "True" : "False";
  if (!dtype.is_int() || dtype.bits < 16) return "";
  return dtype.bits == 32 ? cat(value) : cat(value, "i", int{dtype.bits});
}

std::string real_literal(double value, DType dtype) {
  if (dtype.code != DType::Code::Float) return "";
  std::array<char, 32> six_digits{};
  std::snprintf(six_digits.data(), six_digits.size(), "%g", value);
  return cat(six_digits.data(), "f", dtype.bits == 32 ? "" : cat(int{dtype.bits}));
}

Node integer_constant(int64_t value, DType dtype) {
  return {.kind = Kind::Constant,
          .name = integer_literal(value, dtype),
          .type = tensor_type({}, dtype),
          .index = value};
}

Node real_constant(double value, DType dtype) {
  value = round_to(dtype, value);
  return {.kind = Kind::Constant,
          .name = real_literal(value, dtype),
          .type = tensor_type({}, dtype),
          .index = std::bit_cast<int64_t>(value)};
}

}  // namespace relax::relay

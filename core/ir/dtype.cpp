#include "core/ir/dtype.h"

#include <array>
#include <charconv>

#include "core/ir/scalable.h"
#include "core/support/text.h"

namespace relax {
namespace {

struct Family {
  std::string_view name;
  DType::Code code;
  uint8_t implied_bits;  // Zero where the name goes on with the width, as in int32.
};

using enum DType::Code;
constexpr std::array<Family, 10> families{{
    {"void", Void, 0},
    {"bool", Bool, 8},
    {"handle", Handle, 64},
    {"bfloat16", BFloat, 16},
    {"float8_e4m3fn", Float8E4M3, 8},
    {"float8_e5m2", Float8E5M2, 8},
    {"float4_e2m1fn", Float4E2M1, 4},
    {"float", Float, 0},
    {"int", Int, 0},
    {"uint", UInt, 0},
}};

constexpr std::string_view scalable_infix = "xvscalex";

template <typename Number>
bool take_number(std::string_view& text, Number& number) {
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(static_cast<size_t>(rest - text.data()));
  return error == std::errc() && number > 0;
}

}  // namespace

std::optional<DType> DType::parse(std::string_view name) {
  if (name.empty() || name == "void") return dtypes::unknown;
  for (const Family& family : families) {
    if (family.code == Void || !name.starts_with(family.name)) continue;
    name.remove_prefix(family.name.size());
    DType dtype{family.code, family.implied_bits};
    if (dtype.bits == 0 && name.empty()) dtype.bits = 32;
    if (dtype.bits == 0 && (!take_number(name, dtype.bits) || dtype.bits > 64)) break;
    if (dtype.code == Float && dtype.bits != 16 && dtype.bits != 32 && dtype.bits != 64) break;
    if (name.starts_with('x')) {
      const bool scales = name.starts_with(scalable_infix);
      name.remove_prefix(scales ? scalable_infix.size() : 1);
      if (!take_number(name, dtype.lanes) || is_scalable(dtype)) break;
      if (scales) dtype.lanes |= scalable_lanes;
    }
    if (!name.empty()) break;
    return dtype;
  }
  return std::nullopt;
}

void append(std::string& out, DType dtype) {
  const Family& family = *std::ranges::find(families, dtype.code, &Family::code);
  out += family.name;
  if (family.implied_bits == 0 && !dtype.is_void()) append(out, int{dtype.bits});
  if (dtype.lanes > 1)
    out += cat(is_scalable(dtype) ? scalable_infix : "x", dtype.lanes % scalable_lanes);
}

}  // namespace relax

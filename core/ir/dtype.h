#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace relax {

// The type of a tensor's elements or of a scalar. The default, void, also stands for "not known".
struct DType {
  enum class Code : uint8_t {
    Void,
    Int,
    UInt,
    Float,
    BFloat,
    Bool,
    Handle,
    Float8E4M3,
    Float8E5M2,
    Float4E2M1
  };

  Code code = Code::Void;
  uint8_t bits = 0;
  uint16_t lanes = 1;

  static std::optional<DType> parse(std::string_view name);

  bool is_void() const { return code == Code::Void; }
  bool is_bool() const { return code == Code::Bool; }
  bool is_handle() const { return code == Code::Handle; }
  bool is_int() const { return code == Code::Int; }
  bool is_uint() const { return code == Code::UInt; }
  bool is_integer() const { return is_int() || is_uint(); }
  // Of any format, bfloat16 and the 8-bit ones included.
  bool is_float() const { return !is_void() && !is_bool() && !is_handle() && !is_integer(); }

  DType with_lanes(int count) const { return {code, bits, static_cast<uint16_t>(count)}; }
  DType element() const { return with_lanes(1); }
  size_t bytes() const { return (size_t{bits} * lanes + 7) / 8; }

  friend bool operator==(const DType&, const DType&) = default;
};

namespace dtypes {
inline constexpr DType unknown{};
inline constexpr DType boolean{DType::Code::Bool, 8};
inline constexpr DType handle{DType::Code::Handle, 64};
inline constexpr DType uint8{DType::Code::UInt, 8};
inline constexpr DType int32{DType::Code::Int, 32};
inline constexpr DType int64{DType::Code::Int, 64};
inline constexpr DType float16{DType::Code::Float, 16};
inline constexpr DType bfloat16{DType::Code::BFloat, 16};
inline constexpr DType float32{DType::Code::Float, 32};
inline constexpr DType float64{DType::Code::Float, 64};
}  // namespace dtypes

void append(std::string& out, DType dtype);

}  // namespace relax

// The functions of `T.` that are plain calls, and how each one's dtype is written.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/ir/dtype.h"

namespace relax::script {

struct Intrinsic {
  enum class Result : uint8_t {
    OfOperands,  // They are converted to one dtype, which is the result's.
    OfFirst,
    OfSecond,
    Fixed,
    NamedFirst,  // T.reinterpret("float32", x)
    NamedLast,   // T.tvm_struct_get(x, 0, 4, "int32")
  };

  std::string_view name;
  Result result = Result::OfOperands;
  int arity = -1;  // Any.
  DType dtype{};   // For Fixed.
};

// Null where there is none of that name.
const Intrinsic* find_intrinsic(std::string_view name);
std::vector<std::string_view> intrinsic_names();

}  // namespace relax::script

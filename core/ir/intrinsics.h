// The functions of `T.` that are plain calls: the dtype of each, and whether it has effects.
#pragma once

#include <string_view>
#include <vector>

#include "core/ir/dtype.h"

namespace relax {

struct Intrinsic {
  enum class Result : uint8_t {
    OfOperands,  // They are converted to one dtype, which is the result's.
    OfFirst,
    OfSecond,
    Fixed,
    NamedFirst,  // T.reinterpret("float32", x)
    NamedLast,   // T.tvm_struct_get(x, 0, 4, "int32")
    Internal,    // No program calls it by this name.
  };

  std::string_view name;
  Result result = Result::OfOperands;
  int arity = -1;  // Any.
  DType dtype{};   // For Fixed.
  // A call of it does more than give a value, so it is never dropped, repeated or moved.
  bool has_effects = false;
};

// Those that code tells from the others.
namespace intrinsics {
using enum Intrinsic::Result;
inline constexpr Intrinsic if_then_else{"if_then_else", Internal, 3};
inline constexpr Intrinsic shuffle{"Shuffle", Internal};
inline constexpr Intrinsic likely{"likely", OfOperands, 1};
inline constexpr Intrinsic reinterpret{"reinterpret", NamedFirst};
inline constexpr Intrinsic assume{"assume", Fixed, 1, dtypes::boolean, true};
inline constexpr Intrinsic ret{"ret", OfOperands, 1, {}, true};
inline constexpr Intrinsic break_loop{"break_loop", Fixed, 0, {}, true};
inline constexpr Intrinsic continue_loop{"continue_loop", Fixed, 0, {}, true};
inline constexpr Intrinsic storage_sync{"tvm_storage_sync", Fixed, -1, dtypes::int32, true};
inline constexpr Intrinsic thread_allreduce{"tvm_thread_allreduce", Fixed, -1, dtypes::handle,
                                            true};
// See choice_chain.h.
inline constexpr Intrinsic choice_chain{"chain of if_then_else", Internal};
}  // namespace intrinsics

// Null where there is none of that name.
const Intrinsic* find_intrinsic(std::string_view name);
// Of those that programs call.
std::vector<std::string_view> intrinsic_names();

}  // namespace relax

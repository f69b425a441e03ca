// TVMScript is spelled differently from one release of TVM to the next. The IR is always that of
// 0.25; only the reader and the printer know of dialects. docs/dialects.md lists the differences.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace relax::script {

// The first also stands for the releases from 0.15 on.
enum class Dialect : uint8_t { V0_22 = 22, V0_23, V0_24, V0_25, V0_26, V0_27 };

// The dialect in which each difference first appears, beyond the renamings in dialect.cpp.
namespace since {
// "cuda:0:global"; a type on R.builtin.alloc_tensor, and a device on R.memory.alloc_tensor.
inline constexpr Dialect memory_scopes = Dialect::V0_23;
// tirx for tir; T.alloc_buffer is a statement; an assertion has a kind.
inline constexpr Dialect tirx = Dialect::V0_24;
// s_tir=True; `v: T.int32 = e` can be assigned again; A.view and T.alloc_shared.
inline constexpr Dialect mutable_scalars = Dialect::V0_25;
// `3` and T.int64 for R.prim_value(3) and R.Prim("int64"); None for "void".
inline constexpr Dialect bare_scalars = Dialect::V0_26;
// A: T.Buffer(("n", 4), "float32") for T.match_buffer.
inline constexpr Dialect inline_buffers = Dialect::V0_26;
// See size_passing.h.
inline constexpr Dialect sizes_before_outputs = Dialect::V0_26;
// T.handle().ty for "handle", and a pointer's type is spelled out where it changes.
inline constexpr Dialect typed_pointers = Dialect::V0_26;
// a << b for T.shift_left(a, b), and so on.
inline constexpr Dialect bit_operators = Dialect::V0_27;
// A[T.Ramp(0, 1, 4)] where A[0:4] is read; no predicates on vectors.
inline constexpr Dialect explicit_ramps = Dialect::V0_27;
// n = TypeVar("n")
inline constexpr Dialect type_vars = Dialect::V0_27;
}  // namespace since

// An attribute that an operator has gained. The IR only knows what it does when it is True.
struct NewFlag {
  std::string_view op;
  std::string_view name;
  Dialect since;
};
inline constexpr NewFlag new_flags[]{
    {"image.affine_grid", "align_corners", Dialect::V0_26},
    {"vision.multibox_transform_loc", "apply_softmax", Dialect::V0_27},
};

// Whether `dialect` no longer has this option of an operator or a buffer.
bool has_dropped(Dialect dialect, std::string_view option);

// "0.27"
std::string name_of(Dialect dialect);
// From "0.15" to "0.27".
std::optional<Dialect> dialect_named(std::string_view name);

// How `dialect` writes a name or a keyword of 0.25.
std::string_view spelling_in(Dialect dialect, std::string_view ours);
// After 0.27, what has to do with blocks has a namespace of its own.
inline constexpr std::string_view s_tir_namespace = "Ts";
// The reverse of `spelling_in`, for a name of any dialect. `dialect` decides for one that has had two meanings.
std::string_view our_spelling(Dialect dialect, std::string_view written);

}  // namespace relax::script

// What we refuse, so that no input overflows the stack or exhausts memory. docs/limits.md states
// these to users.
#pragma once

#include <cstddef>

namespace relax::limits {

inline constexpr size_t input_bytes = size_t{64} << 20;

// Of brackets, blocks, expressions and types. Walks recurse this deep and no deeper.
inline constexpr unsigned nesting = 256;

// Nodes in one scalar expression or one type, with shared parts counted each time that they print.
inline constexpr unsigned tree_nodes = 1U << 22;

inline constexpr int tensor_rank = 64;

inline constexpr size_t pipeline_passes = 1000;
inline constexpr unsigned pass_nesting = 32;

}  // namespace relax::limits

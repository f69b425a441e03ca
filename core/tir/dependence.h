// Which blocks of a scope need which others, by the regions that they say they read and write.
#pragma once

#include "core/tir/tree.h"

namespace relax::tir {

bool reads(const Block& block, Buffer buffer);
bool writes(const Block& block, Buffer buffer);

// Of the blocks of `within`, in order.
Places readers_of(Buffer buffer, const Place& within);
Places writers_of(Buffer buffer, const Place& within);
// The earlier blocks of its scope that write what it reads or writes, and the later ones likewise.
Places producers_of(const Place& block);
Places consumers_of(const Place& block);

// Whether it writes a buffer that outlives its scope.
bool is_output(const Place& block);
// Whether its axes count independently of each other, as `within`'s loops and those inside run.
bool has_affine_axes(const Place& block, const Place& within);
// A buffer of which it may read more than the blocks before it have written by then. Else null.
Buffer read_too_early(const Place& block);

}  // namespace relax::tir

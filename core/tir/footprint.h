// What is known at a statement, and what part of a buffer the loops around a block reach.
#pragma once

#include "core/arith/affine.h"
#include "core/arith/span.h"
#include "core/tir/tree.h"

namespace relax::tir {

// The ranges of the loops and axes around `place` and of its own, and that sizes are not negative.
Analyzer facts_at(const Place& place);
std::vector<Counter> counters_of(const Places& loops);
std::vector<Counter> counters_of(List<BlockAxis> axes);
// What each axis of the block is bound to.
Scalars values_of(const Block& block);
ScalarMap bindings_of(const Block& block);

using Box = std::vector<Span>;

// What `block` reaches of one of its regions in one run of the body of `outer`, which holds it.
// Memory that threads share is reached by all of them at once.
// A loop of one step around `outer` counts as its one value, unless it is to be kept.
Box footprint(const Place& block, const Region& region, const Place& outer,
              bool keeps_unit_loops = false);
// The same for all of its `regions` that are of `buffer`, added to `box`, which may be empty.
void add_footprints(Box& box, const Place& block, List<Region> regions, Buffer buffer,
                    const Place& outer, bool keeps_unit_loops = false);
Box whole(Buffer buffer);
// An end that is not known becomes the buffer's.
std::vector<Range> ranges_of(const Box& box, Buffer buffer, const Analyzer& facts);
// Whether all of `needed` that lies within the buffer, if there is one, is in `given`.
bool covers(const Box& given, const Box& needed, Buffer buffer, const Analyzer& facts);

}  // namespace relax::tir

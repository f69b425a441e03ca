#include "core/tir/dependence.h"

#include "core/tir/footprint.h"

namespace relax::tir {
namespace {

bool has_buffer(List<Region> regions, Buffer buffer) {
  return std::ranges::count(regions, buffer, &Region::buffer) > 0;
}

bool feeds(const Block& first, const Block& second) {
  return std::ranges::any_of(*first.writes, [&](const Region& region) {
    return reads(second, region.buffer) || writes(second, region.buffer);
  });
}

Places blocks_where(const Place& within, FunctionRef<bool(const Place&)> test) {
  Places blocks = within.blocks();
  std::erase_if(blocks, [&](const Place* block) { return !test(*block); });
  return blocks;
}

// Only threads finish a reduction within one step of its loop.
bool is_still_reducing(const Place& writer, const Place& reader) {
  return std::ranges::any_of(writer.loops(), [&](const Place* around) {
    const For& loop = *around->loop();
    const auto is_driven = [&](const BlockAxis& axis) {
      return axis.kind == AxisKind::Reduce && !is_int(axis.domain.extent, 1) &&
             mentions(axis.value, loop.var);
    };
    return around->holds(reader) && loop.thread.empty() && !is_int(loop.range.extent, 1) &&
           std::ranges::any_of(writer.block()->axes, is_driven);
  });
}

// At some loop around the reader, the writers in it have written all that it reads there.
bool is_ready(const Place& reader, const Region& region, const Places& writers) {
  Places levels = reader.loops();
  levels.insert(levels.begin(), reader.scope());
  const Place* lowest = levels[0];
  for (const Place* level : levels) {
    if (level->holds(*writers.back())) lowest = level;
  }
  const Analyzer facts = facts_at(reader);
  Box given;
  for (const Place* writer : writers) {
    if (is_still_reducing(*writer, reader)) return false;
    // One that is outside has run to its end, as far as the loops that they share allow.
    const Place* shared = levels[0];
    for (const Place* level : levels) {
      if (level->holds(*writer)) shared = level;
    }
    add_footprints(given, *writer, *writer->block()->writes, region.buffer, *shared);
  }
  return covers(given, footprint(reader, region, *lowest), region.buffer, facts) ||
         covers(given, footprint(reader, region, reader), region.buffer, facts);
}

}  // namespace

bool reads(const Block& block, Buffer buffer) { return has_buffer(*block.reads, buffer); }
bool writes(const Block& block, Buffer buffer) { return has_buffer(*block.writes, buffer); }

Places readers_of(Buffer buffer, const Place& within) {
  return blocks_where(within, [&](const Place& at) { return reads(*at.block(), buffer); });
}

Places writers_of(Buffer buffer, const Place& within) {
  return blocks_where(within, [&](const Place& at) { return writes(*at.block(), buffer); });
}

Places producers_of(const Place& block) {
  if (!block.scope()) return {};
  return blocks_where(*block.scope(), [&](const Place& other) {
    return &other < &block && feeds(*other.block(), *block.block());
  });
}

Places consumers_of(const Place& block) {
  if (!block.scope()) return {};
  return blocks_where(*block.scope(), [&](const Place& other) {
    return &other > &block && feeds(*block.block(), *other.block());
  });
}

bool is_output(const Place& block) {
  return std::ranges::any_of(*block.block()->writes, [&](const Region& region) {
    return !contains(block.scope()->block()->allocations, region.buffer);
  });
}

bool has_affine_axes(const Place& block, const Place& within) {
  Places loops = block.loops();
  std::erase_if(loops, [&](const Place* loop) { return !within.holds(*loop); });
  const Analyzer facts = facts_at(block);
  return AffineReader(counters_of(loops), block.block()->predicate, facts)
      .read_independent(values_of(*block.block()))
      .has_value();
}

Buffer read_too_early(const Place& block) {
  for (const Region& region : *block.block()->reads) {
    Places writers = writers_of(region.buffer, *block.scope());
    std::erase_if(writers, [&](const Place* writer) { return writer >= &block; });
    if (!writers.empty() && !is_ready(block, region, writers)) return region.buffer;
  }
  return nullptr;
}

}  // namespace relax::tir

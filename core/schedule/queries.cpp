// Finding the blocks and loops of a schedule.
#include "core/schedule/records.h"
#include "core/tir/dependence.h"

namespace relax::schedule {
namespace {

Scheduled found(const Places& places) {
  return {nullptr, map_each(places, [](const Place* place) { return place->stmt; })};
}

Scheduled block_by_name(Call& c) {
  const Name name = c[0].to_string();
  if (!c[1].is_none()) c.function = c[1].to_string();
  Places blocks;
  std::vector<std::string_view> names;
  for (const Place& place : c.schedule.root(c.function).subtree()) {
    if (place.block()) names.push_back(place.block()->name);
    if (place.block() && place.block()->name == name) blocks.push_back(&place);
  }
  if (blocks.empty()) {
    const std::string hint = did_you_mean(name, names);
    fail(c.function, " has no block ", name, hint.empty() ? "; it has " + join(names) : hint);
  }
  if (blocks.size() > 1)
    fail(c.function, " has ", blocks.size(), " blocks named ", name,
         "; take one from get_child_blocks");
  c.arguments[1] = Attr(c.function);
  return found(blocks);
}

Scheduled output_blocks(Call& c) {
  Places blocks = c.place().blocks();
  std::erase_if(blocks, [](const Place* block) { return !tir::is_output(*block); });
  return found(blocks);
}

}  // namespace

std::vector<Primitive> query_records() {
  using Type = Parameter::Type;
  constexpr Parameter block{"block", Type::Block};
  constexpr auto one = Primitive::Gives::OneOrNone;
  constexpr auto list = Primitive::Gives::List;
  std::vector<Primitive> records{
      {"get_sblock",
       "The block of a name.",
       {{"name", Type::Text}, {"func_name", Type::Text, Parameter::Form::Optional}},
       block_by_name,
       one},
      {"get_loops",
       "The loops around a block, the outermost first.",
       {block},
       [](Call& c) { return found(c.place().loops()); },
       list},
      {"get_child_blocks",
       "The blocks right inside a loop or a block.",
       {{"block_or_loop", Type::LoopOrBlock, Parameter::Form::Positional}},
       [](Call& c) { return found(c.place().blocks()); },
       list},
      {"get_producers",
       "The blocks that write what a block reads.",
       {block},
       [](Call& c) { return found(tir::producers_of(c.place())); },
       list},
      {"get_consumers",
       "The blocks that read what a block writes.",
       {block},
       [](Call& c) { return found(tir::consumers_of(c.place())); },
       list},
      {"get_output_blocks",
       "The blocks in a block that write what outlives it.",
       {{"scope_block", Type::Block, Parameter::Form::Positional}},
       output_blocks,
       list},
      {"enter_postproc",
       "Marks where a tuner's own steps begin.",
       {},
       [](Call& /*c*/) { return found({}); },
       one},
  };
  for (Primitive& record : records) record.kind = Primitive::Kind::Finds;
  return records;
}

}  // namespace relax::schedule

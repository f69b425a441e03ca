// The choices that a tuner makes. A trace says what it decided; otherwise we draw from a fixed seed.
#include <random>

#include "core/schedule/records.h"
#include "core/tir/dependence.h"

namespace relax::schedule {
namespace {

// The seed is the place in the trace, so that two calls draw apart.
std::mt19937_64 generator_for(const Call& c) { return std::mt19937_64(c.schedule.trace().size()); }

std::vector<int64_t> drawn_tiles(const Call& c, int64_t extent, size_t count) {
  constexpr int64_t largest_tried = 1 << 12;
  const int64_t most_innermost = c[2].to_int();
  std::mt19937_64 draw = generator_for(c);
  std::vector<int64_t> tiles(count, 1);
  for (size_t i = count; i-- > 1; extent /= tiles[i]) {
    std::vector<int64_t> divisors;
    for (int64_t low = 1; low <= std::min(extent / low, largest_tried); ++low) {
      if (extent % low == 0) divisors.insert(divisors.end(), {low, extent / low});
    }
    if (i == count - 1 && most_innermost > 0)
      std::erase_if(divisors, [&](int64_t each) { return each > most_innermost; });
    tiles[i] = divisors[draw() % divisors.size()];
  }
  tiles[0] = extent;
  return tiles;
}

// Of a symbolic extent the first is -1, which `split` works out.
Scheduled perfect_tile(Call& c) {
  if (c[1].to_int() < 1 || c[1].to_int() > 64) fail("n must be from 1 to 64");
  const auto count = static_cast<size_t>(c[1].to_int());
  int64_t rest = as_int(c.place().loop()->range.extent).value_or(0);
  std::vector<int64_t> tiles(count, 1);
  tiles[0] = -1;
  if (rest > 0) {
    tiles = c[3].is_none() ? drawn_tiles(c, rest, count) : c[3].to_ints();
    if (tiles.size() != count || std::ranges::min(tiles) < 1)
      fail("the decision must be ", count, " numbers above 0");
    // A decision for another extent is bent to fit, from the innermost tile on.
    for (size_t i = count; i-- > 0; rest /= tiles[i]) {
      if (i == 0 || rest % tiles[i] != 0) tiles[i] = rest;
    }
  }
  c.arguments[3] = Attr(tiles);
  return {.sampled = tiles};
}

Scheduled categorical(Call& c) {
  const std::vector<int64_t> candidates = c[0].to_ints();
  const Attr given = c[1];
  const auto* weights = given.as<List<Attr>>();
  if (candidates.empty() || !weights || weights->size() != candidates.size())
    fail("there must be a probability for each candidate");
  if (c[2].is_none()) {
    constexpr uint64_t fineness = 1 << 20;
    double rest = 0;
    for (const Attr& weight : *weights) rest += weight.to_float();
    rest *= static_cast<double>(generator_for(c)() % fineness) / fineness;
    size_t chosen = 0;
    while (chosen + 1 < weights->size() && rest >= (*weights)[chosen].to_float())
      rest -= (*weights)[chosen++].to_float();
    c.arguments[2] = static_cast<int64_t>(chosen);
  }
  const int64_t chosen = c[2].to_int();
  if (chosen < 0 || chosen >= std::ssize(candidates))
    fail("the decision must be the index of a candidate");
  return {.sampled = {candidates[static_cast<size_t>(chosen)]}};
}

// A loop of the first consumer; or -1 to stay, and -2 to be inlined, which compute_at understands.
Scheduled compute_location(Call& c) {
  const Places consumers = tir::consumers_of(c.place());
  Places loops = consumers.empty() ? Places() : consumers[0]->loops();
  std::erase_if(loops, [&](const Place* loop) { return !loop->holds(*consumers.back()); });
  const int64_t wanted = c[1].is_none()
                             ? static_cast<int64_t>(generator_for(c)() % (loops.size() + 1)) - 1
                             : c[1].to_int();
  const int64_t chosen = std::clamp<int64_t>(wanted, -2, std::ssize(loops) - 1);
  c.arguments[1] = chosen;
  if (chosen < 0) return {.sampled = {chosen}, .is_location = true};
  return {.made = {loops[static_cast<size_t>(chosen)]->stmt}};
}

}  // namespace

std::vector<Primitive> sampling_records() {
  using Type = Parameter::Type;
  constexpr auto optional = Parameter::Form::Optional;
  constexpr auto one = Primitive::Gives::OneOrNone;
  constexpr auto samples = Primitive::Kind::Samples;
  return {
      {"sample_perfect_tile",
       "Factors that multiply to the extent of a loop.",
       {{"loop", Type::Loop},
        {"n", Type::Int},
        {"max_innermost_factor", Type::Int, optional, 16},
        {"decision", Type::Ints, optional}},
       perfect_tile,
       Primitive::Gives::List,
       samples},
      {"sample_categorical",
       "One of several numbers.",
       {{"candidates", Type::Ints}, {"probs", Type::Value}, {"decision", Type::Int, optional}},
       categorical,
       one,
       samples},
      {"sample_compute_location",
       "A place for compute_at.",
       {{"block", Type::Block}, {"decision", Type::Int, optional}},
       compute_location,
       one,
       samples},
  };
}

}  // namespace relax::schedule

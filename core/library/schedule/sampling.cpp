// The choices that a tuner makes. A trace says what it decided; otherwise we draw from a fixed seed.

#include <random>

#include "core/library/schedule/schedule.h"
#include "core/tir/dependence.h"

namespace relax::library {
namespace {

size_t draw(ScheduleCall& call, size_t count) {
  return static_cast<size_t>(std::mt19937_64(++call.schedule.draws)() % count);
}

void tell(ScheduleCall& call, const std::string& decision) {
  call.host.warn({Severity::Note, call.host.place,
                  cat(call.arguments.callee, " has drawn decision=", decision)});
}

std::vector<int64_t> drawn_tiles(ScheduleCall& call, int64_t extent, size_t count,
                                 int64_t most_innermost) {
  std::vector<int64_t> tiles(count, 1);
  for (size_t i = count; i-- > 1; extent /= tiles[i]) {
    std::vector<int64_t> divisors;
    for (int64_t low = 1; low <= extent / low; ++low) {
      call.host.spend(1);
      if (extent % low == 0) divisors.insert(divisors.end(), {low, extent / low});
    }
    if (i == count - 1 && most_innermost > 0)
      std::erase_if(divisors, [&](int64_t each) { return each > most_innermost; });
    if (!divisors.empty()) tiles[i] = divisors[draw(call, divisors.size())];
  }
  tiles[0] = extent;
  tell(call, cat("[", join(tiles), "]"));
  return tiles;
}

Value perfect_tile(Arguments& a) {
  ScheduleCall call(a);
  const auto extent = as_int(call.loop().loop()->range.extent);
  const Value parts = a.required("n");
  if (parts.to_int() < 1 || parts.to_int() > 64) parts.fail_expecting("a number from 1 to 64");
  const auto count = static_cast<size_t>(parts.to_int());
  const int64_t most_innermost = a.get("max_innermost_factor", 16).to_int();
  const auto decision = a.optional("decision");
  Values tiles(count, 1);
  tiles[0] = {};
  if (!extent || *extent <= 0) return Value::list(tiles);
  const std::vector<int64_t> sizes =
      decision ? map_each(decision->to_items(), [](const Value& size) { return size.to_int(); })
               : drawn_tiles(call, *extent, count, most_innermost);
  if (sizes.size() != count || std::ranges::min(sizes) < 1)
    fail("the decision must be ", count, " numbers above 0");
  // A decision for another extent is bent to fit, from the innermost tile on.
  int64_t rest = *extent;
  for (size_t i = count; i-- > 0; rest /= tiles[i].to_int())
    tiles[i] = i > 0 && rest % sizes[i] == 0 ? sizes[i] : rest;
  return Value::list(tiles);
}

Value categorical(Arguments& a) {
  ScheduleCall call(a);
  const List<Value> candidates = a.required("candidates").to_items();
  const List<Value> weights = a.required("probs").to_items();
  if (candidates.empty() || weights.size() != candidates.size())
    fail("there must be a probability for each candidate");
  if (const auto decision = a.optional("decision")) {
    if (decision->to_int() < 0 || decision->to_int() >= std::ssize(candidates))
      decision->fail_expecting("the index of a candidate");
    return candidates[static_cast<size_t>(decision->to_int())];
  }
  constexpr size_t fineness = 1 << 20;
  double total = 0;
  for (const Value& weight : weights) total += weight.to_float();
  double rest = total * static_cast<double>(draw(call, fineness)) / fineness;
  size_t chosen = 0;
  while (chosen + 1 < weights.size() && rest >= weights[chosen].to_float())
    rest -= weights[chosen++].to_float();
  tell(call, cat(chosen));
  return candidates[chosen];
}

// A loop of the first consumer; or -1 to stay, and -2 to be inlined, which compute_at understands.
Value compute_location(Arguments& a) {
  ScheduleCall call(a);
  const tir::Places consumers = tir::consumers_of(call.block());
  tir::Places loops = consumers.empty() ? tir::Places() : consumers[0]->loops();
  std::erase_if(loops, [&](const tir::Place* loop) { return !loop->holds(*consumers.back()); });
  const auto decision = a.optional("decision");
  int64_t chosen =
      decision ? decision->to_int() : static_cast<int64_t>(draw(call, loops.size() + 1)) - 1;
  if (!decision) tell(call, cat(chosen));
  chosen = std::clamp<int64_t>(chosen, -2, std::ssize(loops) - 1);
  return chosen < 0 ? Value(chosen) : call.handle(loops[static_cast<size_t>(chosen)]->stmt);
}

constexpr int draws = Member::Mutates | Member::BuildsIr;
constexpr Member methods[] = {{"sample_perfect_tile", perfect_tile, draws},
                              {"sample_categorical", categorical, draws},
                              {"sample_compute_location", compute_location, draws}};
constexpr python::Namespace namespaces[] = {python::type("tvm.s_tir.Schedule", methods)};

}  // namespace

python::Namespaces schedule_sampling() { return namespaces; }

}  // namespace relax::library

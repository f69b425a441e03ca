#include "core/driver/views/offers.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/driver/views/call_writer.h"
#include "core/driver/views/places_at_line.h"
#include "core/driver/views/text_outline.h"
#include "core/library/error_of.h"
#include "core/schedule/records.h"
#include "core/schedule/trace.h"
#include "core/script/script.h"
#include "core/tir/dependence.h"

namespace relax {
namespace {

using schedule::Argument;
using tir::Place;
using tir::Places;

// Of one loop or block. Each is tried, so this bounds the work.
constexpr size_t most_candidates = 60;

// Its loops and blocks come first among the arguments.
struct Candidate {
  std::string_view primitive;
  Places places;
  std::vector<Argument> values{};
  std::string_view about{};
};
using Candidates = std::vector<Candidate>;

// One that divides the extent, where a small one does.
int64_t split_factor(const For& loop) {
  const int64_t extent = as_int(loop.range.extent).value_or(0);
  for (const int64_t factor : {4, 2, 3, 5}) {
    if (extent > factor && extent % factor == 0) return factor;
  }
  return extent > 0 && extent <= 4 ? 2 : 4;
}

Candidates for_loop(const Place& loop) {
  const Argument factors = Argument::list(List<Argument>{Argument(), split_factor(*loop.loop())});
  Candidates found{{"split", {&loop}, {factors}}};
  const Places inside = loop.statements();
  if (inside.size() == 1 && inside[0]->loop()) {
    found.push_back({"fuse", {&loop, inside[0]}});
    found.push_back({"reorder", {inside[0], &loop}});
  }
  for (const std::string_view kind : {"parallel", "vectorize", "unroll"})
    found.push_back({kind, {&loop}});
  for (const char* thread : {"blockIdx.x", "threadIdx.x"})
    found.push_back({"bind", {&loop}, {thread}});
  found.push_back({"rfactor", {&loop}, {0}});
  found.push_back({"blockize", {&loop}});
  for (const Place* block : loop.blocks()) {
    if (block->block()->init) found.push_back({"decompose_reduction", {block, &loop}});
  }
  return found;
}

// In a kernel, what is read is shared by the threads of a block.
const char* scope_for_reads(const Place& block) {
  const auto is_bound = [](const Place* loop) { return !loop->loop()->thread.empty(); };
  return std::ranges::any_of(block.loops(), is_bound) ? "shared" : "local";
}

void add_caches(std::string_view primitive, const Place& block, List<Region> regions,
                const char* scope, Candidates& found) {
  for (size_t index = 0; index < regions.size(); ++index) {
    found.push_back(
        {primitive, {&block}, {static_cast<int64_t>(index), scope}, regions[index].buffer->name});
  }
}

void add_moves(std::string_view primitive, const Place& block, const Places& partners,
               Candidates& found) {
  Places loops;
  for (const Place* partner : partners) {
    std::ranges::copy_if(partner->loops(), std::back_inserter(loops), [&](const Place* loop) {
      return !loop->holds(block) && !contains(loops, loop);
    });
  }
  for (const Place* loop : loops) found.push_back({primitive, {&block, loop}});
}

Candidates for_block(const Place& place) {
  const Block& block = *place.block();
  Candidates found{{"compute_inline", {&place}}, {"reverse_compute_inline", {&place}}};
  add_caches("cache_read", place, block.reads.value_or(List<Region>()), scope_for_reads(place),
             found);
  add_caches("cache_write", place, block.writes.value_or(List<Region>()), "local", found);
  add_moves("compute_at", place, tir::consumers_of(place), found);
  add_moves("reverse_compute_at", place, tir::producers_of(place), found);
  for (const Place* loop : block.init ? place.loops() : Places())
    found.push_back({"decompose_reduction", {&place, loop}});
  return found;
}

// As the lines of a CallWriter find it.
schedule::Ref find(schedule::Schedule& sch, const Place& place) {
  const auto call = [&](std::string_view query, Argument argument) {
    return sch.call(schedule::primitive_named(query), {argument});
  };
  if (place.loop())
    return call("get_loops", find(sch, *place.blocks()[0])).at(place.loops().size());
  const Place* scope = place.scope();
  if (!scope) return call("get_sblock", Attr(place.block()->name)).at(0);
  const Places siblings = scope->blocks();
  return call("get_child_blocks", find(sch, *scope))
      .at(std::ranges::find(siblings, &place) - siblings.begin());
}

// Gives the loops that the call makes.
std::vector<Stmt> attempt(const Module& module, const schedule::Primitive& primitive,
                          const Candidate& candidate) {
  schedule::Schedule sch(module);
  const schedule::Refs places =
      map_each(candidate.places, [&](const Place* place) { return find(sch, *place); });
  std::vector<Argument> arguments(places.begin(), places.end());
  if (primitive.parameters[0].type == schedule::Parameter::Type::Loops)
    arguments = {Argument::list(places)};
  arguments.insert(arguments.end(), candidate.values.begin(), candidate.values.end());
  schedule::Refs results = sch.call(primitive, std::move(arguments));
  std::erase_if(results,
                [](schedule::Ref result) { return !result->handle || !result->handle->is_loop; });
  return map_each(results, [&](schedule::Ref result) { return sch.place(result).stmt; });
}

Offer offer_of(const Module& module, const Candidate& candidate, const PipelineNames& names) {
  const schedule::Primitive& primitive = schedule::primitive_named(candidate.primitive);
  CallWriter writer(names);
  auto arguments =
      map_each(candidate.places, [&](const Place* place) { return writer.mention(*place); });
  std::ranges::transform(candidate.values, std::back_inserter(arguments),
                         [](const Argument& value) { return schedule::written(value); });
  Offer offer{primitive.name, primitive.summary, cat(primitive.name, "(", join(arguments), ")"),
              std::string(candidate.about)};
  const auto refusal = error_of(
      {}, [&] { offer.lines = writer.finish(offer.call, attempt(module, primitive, candidate)); });
  if (refusal) offer.refusal = refusal->message;
  return offer;
}

OfferSubject subject_of(const Module& module, const Place& place, const PipelineNames& names) {
  Candidates candidates = place.loop() ? for_loop(place) : for_block(place);
  if (candidates.size() > most_candidates) candidates.resize(most_candidates);
  return {
      place.loop() != nullptr,
      std::string(place.loop() ? place.loop()->var->name : place.block()->name),
      map_each(candidates, [&](const Candidate& each) { return offer_of(module, each, names); })};
}

std::string text_of_only_function(const Module& module, script::Dialect dialect) {
  const std::string text = script::print_module(module, /*show_meta=*/false, dialect).text;
  const TextOutline outline = outline_of_text(text, /*is_relay=*/false, /*with_mentions=*/false);
  return text.substr(text.rfind('\n', outline.functions.at(0).begin) + 1);
}

bool is_where_schedules_start(const Module& module, const PrimFunc* function) {
  schedule::Schedule sch(module);
  const PrimFunc* first = nullptr;
  return !error_of({}, [&] { first = sch.root().function; }) && first == function;
}

}  // namespace

Offers offers_at(const Module& module, std::string_view function, size_t line,
                 script::Dialect dialect, const PipelineNames& names) {
  const auto* found = module.find_as<PrimFunc>(function);
  if (!found) return {{}, "", false};
  Module alone;
  alone.set(function, found);
  const tir::Tree tree(found);
  Places places = places_at_line(tree.root(), text_of_only_function(alone, dialect), line);
  // A schedule finds a loop by a block in it, and does nothing to the root.
  std::erase_if(places, [](const Place* place) {
    return !place->scope() || (place->loop() && place->blocks().empty());
  });
  return {map_each(places, [&](const Place* place) { return subject_of(alone, *place, names); }),
          cat(names.schedule, ".work_on(", string_literal(function), ")"),
          !is_where_schedules_start(module, found)};
}

}  // namespace relax

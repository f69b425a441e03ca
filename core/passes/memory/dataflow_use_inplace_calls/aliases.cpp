#include "core/passes/memory/dataflow_use_inplace_calls/aliases.h"

#include <unordered_set>

#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/ops/memory.h"
#include "core/support/scoped_map.h"

namespace relax::passes {

BlockAliases::BlockAliases(const BindingBlock& block) {
  for (size_t position = 0; position < block.bindings.size(); ++position) {
    const Binding& binding = block.bindings[position];
    const auto* call = binding.value->as<Call>();
    const Place place = call ? place_of_result(call) : place_of(binding.value);
    places_[binding.var] = place;
    // Reading one field of a tuple does not need the others.
    if (!binding.value->as<TupleItem>())
      for_each_use(binding.value, [&](const Var* var) { need(place_of(var), position); });
    need(place, binding.var->is_dataflow ? position : forever);
  }
  // A source comes before what is made from it. Each is needed as long as the other is.
  for (size_t i = memories_.size(); i-- > 0;) {
    for (const size_t source : memories_[i].sources) need({source}, memories_[i].needed_until);
  }
  for (size_t i = 0; i < memories_.size(); ++i) {
    for (const size_t source : memories_[i].sources) need({i}, memories_[source].needed_until);
  }
}

bool BlockAliases::is_spent(Expr tensor, size_t position) const {
  return memories_[place_of(tensor).memory].needed_until <= position;
}

bool BlockAliases::may_overlap(Expr a, Expr b) const {
  const auto with_sources = [&](Expr value) {
    std::vector pending{place_of(value).memory};
    std::unordered_set<size_t> seen{pending[0]};
    while (!pending.empty()) {
      const size_t memory = pending.back();
      pending.pop_back();
      for (const size_t source : memories_[memory].sources) {
        if (seen.insert(source).second) pending.push_back(source);
      }
    }
    return seen;
  };
  const std::unordered_set<size_t> of_a = with_sources(a);
  return std::ranges::any_of(with_sources(b), [&](size_t memory) { return of_a.contains(memory); });
}

void BlockAliases::collect(const Place& place, std::vector<size_t>& memories) {
  if (place.fields.empty()) memories.push_back(place.memory);
  for (const Place& field : place.fields) collect(field, memories);
}

BlockAliases::Place BlockAliases::place_of(Expr value) const {
  if (const auto* tuple = value->as<Tuple>())
    return {.fields = map_each(tuple->fields, [&](Expr field) { return place_of(field); })};
  if (const auto* item = value->as<TupleItem>()) {
    const Place tuple = place_of(item->tuple);
    return item->index < tuple.fields.size() ? tuple.fields[item->index] : Place();
  }
  return value_or(places_, value->as<Var>());
}

BlockAliases::Place BlockAliases::place_of_result(const Call* call) {
  if (ops::may_become_view(call->op)) return place_of(call->args[0]);
  std::vector<size_t> sources;
  if (!call->op || call->op == &ops::call_pure_packed || call->op == &ops::call_inplace_packed ||
      call->op == &ops::invoke_pure_closure) {
    for_each_use(call, [&](const Var* var) { collect(place_of(var), sources); });
  }
  if (sources.size() > 1) {
    // One memory stands for them all, so that the fields of a result need not each list them.
    memories_.push_back({std::exchange(sources, {memories_.size()})});
  }
  return fresh(call->sinfo, sources);
}

BlockAliases::Place BlockAliases::fresh(StructInfo type, const std::vector<size_t>& sources) {
  if (type->is_tuple())
    return {.fields =
                map_each(type->fields, [&](StructInfo part) { return fresh(part, sources); })};
  memories_.push_back({sources});
  return {memories_.size() - 1};
}

void BlockAliases::need(const Place& place, size_t position) {
  size_t& until = memories_[place.memory].needed_until;
  until = std::max(until, position);
  for (const Place& field : place.fields) need(field, position);
}

}  // namespace relax::passes

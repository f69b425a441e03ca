#include "core/analysis/aliasing/aliasing.h"

#include "core/analysis/scopes.h"

namespace relax {

using namespace memory;

bool Aliasing::has_writes() {
  if (has_writes_) return *has_writes_;
  ModuleMemory& module = surroundings_.module;
  const bool is_in_module = module.module().find(surroundings_.function) == function_;
  has_writes_ = module.has_writes() || (!is_in_module && module.has_writes_in(function_));
  if (!*has_writes_) return false;
  callers_ =
      surroundings_.callers ? *surroundings_.callers : module.callers_of(surroundings_.function);
  trace_ = trace(function_, module, callers_, assume_);
  gather_groups();
  return true;
}

void Aliasing::gather_groups() {
  groups_.resize(trace_.lives.size());
  for (const Trace::Access& access : trace_.accesses) {
    if (access.is_write) groups_[trace_.group_of(access.piece)].writes.insert(access.time);
  }
  for (Piece piece = 0; piece < trace_.lives.size(); ++piece) {
    const Trace::Life life = trace_.lives[piece];
    Group& group = groups_[trace_.group_of(piece)];
    group.last_use = std::max(group.last_use, life.last_use);
    const auto unseen = group.writes.lower_bound(std::min(life.last_use, after_the_return));
    if (unseen != group.writes.begin() && *std::prev(unseen) > life.born)
      group.last_seen_write = std::max(group.last_seen_write, *std::prev(unseen));
  }
}

const Trace::Site& Aliasing::site_of(const Var* binding) const {
  static const Trace::Site nowhere;
  const Trace::Site* site = trace_.sites.find(binding);
  return site ? *site : nowhere;
}

bool Aliasing::is_written(Memory memory, Time after, Time before) const {
  const auto next = groups_[memory].writes.upper_bound(after);
  return next != groups_[memory].writes.end() && *next < before;
}

bool Aliasing::is_written(const Place& place, Time after, Time before) {
  bool found = false;
  for_each_piece(place, [&](Piece piece) {
    found = found || is_written(trace_.group_of(piece), after, before);
  });
  return found;
}

bool Aliasing::is_overwritten(Expr value) {
  return has_writes() && is_written(trace_.place_of(value), 0);
}

bool Aliasing::is_overwritten_constant(Expr value) {
  return std::ranges::any_of(memories_of(value), [&](Memory memory) {
    return trace_.lives[memory].is_static && !groups_[memory].writes.empty();
  });
}

bool Aliasing::is_overwritten_after(Expr value, const Var* binding) {
  return has_writes() && is_written(trace_.place_of(value), site_of(binding).end, after_the_return);
}

bool Aliasing::is_overwritten_between(Expr value, const Var* from, const Var* to) {
  return has_writes() && is_written(trace_.place_of(value), site_of(from).end, site_of(to).begin);
}

bool Aliasing::is_seen_to_change(Expr value) {
  return std::ranges::any_of(memories_of(value),
                             [&](Memory memory) { return groups_[memory].last_seen_write > 0; });
}

bool Aliasing::has_visible_write(const Var* binding) {
  return std::ranges::any_of(accesses_of(binding), [&](const Access& access) {
    return access.is_write && groups_[access.memory].last_use > site_of(binding).end;
  });
}

bool Aliasing::are_operands_kept(const Var* binding, const Var* other) {
  if (!has_writes()) return true;
  const auto [first, second] = std::minmax(site_of(binding), site_of(other),
                                           [](auto& a, auto& b) { return a.begin < b.begin; });
  return std::ranges::none_of(accesses_of(binding),
                              [&, after = first.end, before = second.begin](const Access& access) {
                                return is_written(access.memory, after, before);
                              });
}

bool Aliasing::can_repeat(const Var* binding, const Var* later) {
  return std::ranges::none_of(accesses_of(binding), &Access::is_write) &&
         are_operands_kept(binding, later) && !is_overwritten_between(binding, binding, later);
}

bool Aliasing::can_delay(const Var* binding, const Var* later) {
  return are_operands_kept(binding, later) &&
         std::ranges::none_of(accesses_of(binding), [&](const Access& access) {
           return access.is_write &&
                  groups_[access.memory].last_seen_write > site_of(binding).begin;
         });
}

bool Aliasing::can_share(Memory a, Memory b, Time since) const {
  if (a == b) return groups_[a].last_seen_write < since;
  // A constant that is written stays so for the next call.
  const auto spoils = [&](Memory written, Memory other) {
    return is_written(written, trace_.lives[written].is_static ? 0 : since,
                      groups_[other].last_use);
  };
  return !spoils(a, b) && !spoils(b, a);
}

bool Aliasing::try_to_share(Expr copy, Expr original, const Var* binding) {
  if (!has_writes()) return true;
  refused_by_guess_ = false;
  const std::vector<Memory> copies = memories_of(copy);
  const std::vector<Memory> originals = memories_of(original);
  const Time since = site_of(binding).end;
  ModuleMemory& module = surroundings_.module;
  // A constant that the function does not mention yet has no memory, and must never be written.
  if (originals.size() != copies.size()) return !is_overwritten(copy) && !is_overwritten(original);

  bool for_a_write = module.has_merged_for_a_write;
  bool for_a_caller = module.has_merged_for_a_caller;
  for (size_t i = 0; i < copies.size(); ++i) {
    const Memory a = copies[i];
    const Memory b = originals[i];
    if (!can_share(a, b, since)) return false;
    if (a == b) continue;
    for_a_write |=
        !trace_.calls.empty() && (is_written(a, since, forever) || is_written(b, since, forever));
    for_a_caller |= callers_.exist && outlives_the_call(a) && outlives_the_call(b);
  }
  refused_by_guess_ = for_a_write && for_a_caller;
  if (refused_by_guess_) return false;
  module.has_merged_for_a_write = for_a_write;
  module.has_merged_for_a_caller = for_a_caller;
  for (size_t i = 0; i < copies.size(); ++i)
    merge(trace_.group_of(copies[i]), trace_.group_of(originals[i]));
  return true;
}

void Aliasing::merge(Memory a, Memory b) {
  if (a == b) return;
  if (groups_[a].writes.size() < groups_[b].writes.size()) std::swap(a, b);
  trace_.join(a, b);
  Group& kept = groups_[a];
  kept.writes.merge(groups_[b].writes);
  kept.last_use = std::max(kept.last_use, groups_[b].last_use);
  kept.last_seen_write = std::max(kept.last_seen_write, groups_[b].last_seen_write);
}

std::vector<Aliasing::Access> Aliasing::accesses_of(const Var* binding) {
  std::vector<Access> accesses;
  if (!has_writes()) return accesses;
  const Trace::Site& site = site_of(binding);
  for (size_t i = site.first_access; i < site.end_access; ++i)
    accesses.push_back({trace_.group_of(trace_.accesses[i].piece), trace_.accesses[i].is_write});
  return accesses;
}

std::vector<Aliasing::Memory> Aliasing::memories_of(Expr value) {
  std::vector<Memory> memories;
  if (!has_writes()) return memories;
  for_each_piece(trace_.place_of(value),
                 [&](Piece piece) { memories.push_back(trace_.group_of(piece)); });
  return memories;
}

bool Aliasing::outlives_the_call(Memory memory) { return groups_[memory].last_use == forever; }

Callers Aliasing::callers_given(const Place& inputs, const Place& result, Time end) {
  Callers callers{.overwrite_arguments = is_written(inputs, end),
                  .overwrite_result = is_written(result, end),
                  .are_guessed = callers_.are_guessed,
                  .exist = true};
  HashSet<Memory> seen;
  for_each_piece(inputs, [&](Piece piece) {
    const Memory memory = trace_.group_of(piece);
    if (!seen.insert(memory) && !groups_[memory].writes.empty()) callers.pass_aliases = true;
  });
  return callers;
}

Surroundings Aliasing::surroundings_of(const Seq* scope) {
  if (!has_writes()) return {surroundings_.module, {}, Callers()};
  const std::vector<const Var*> inputs = free_vars(scope);
  Callers callers = callers_given(
      {.fields = map_each(inputs, [&](const Var* var) { return trace_.place_of(var); })},
      trace_.place_of(scope->result), value_or(trace_.scope_ends, scope));
  callers.exist = callers_.exist;
  return {surroundings_.module, {}, callers};
}

void Aliasing::for_each_call(FunctionRef<void(std::string_view, Callers)> visit) {
  if (!has_writes()) return;
  for (const Trace::FunctionCall& call : trace_.calls)
    visit(call.callee, callers_given(call.arguments, call.result, call.end));
}

void Aliasing::tvm_differs(Origins about, std::string_view fault) const {
  if (!callers_.are_guessed && !refused_by_guess_)
    surroundings_.module.notes.tvm_differs(about, fault);
}

}  // namespace relax

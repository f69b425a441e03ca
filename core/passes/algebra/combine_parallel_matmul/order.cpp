#include "core/analysis/dependencies.h"
#include "core/analysis/uses.h"
#include "core/passes/algebra/combine_parallel_matmul/stages.h"

namespace relax::passes::algebra {
namespace {

// Numbered tasks that wait for one another.
struct Agenda {
  explicit Agenda(size_t size) : followers(size), awaited(size), is_done(size) {}

  void require(size_t earlier, size_t later) {
    followers[earlier].push_back(later);
    ++awaited[later];
  }
  void finish(size_t task) {
    if (is_done[task]) return;
    is_done[task] = true;
    for (const size_t follower : followers[task]) {
      if (--awaited[follower] == 0) ready.insert(follower);
    }
  }

  std::vector<std::vector<size_t>> followers;
  std::vector<size_t> awaited;
  std::vector<bool> is_done;
  std::set<size_t> ready;
};

// Nothing moves across an effect.
void add_bindings(Agenda& agenda, size_t first, const BindingBlock& block,
                  const std::vector<Dependencies>& dependencies) {
  std::optional<size_t> effect;
  for (size_t i = 0; i < block.bindings.size(); ++i) {
    for (const size_t earlier : dependencies[i].operands)
      agenda.require(first + earlier, first + i);
    for (const size_t earlier : dependencies[i].awaited) agenda.require(first + earlier, first + i);
    if (effect) agenda.require(first + *effect, first + i);
    if (!has_effects(block.bindings[i].value)) continue;
    for (size_t j = effect.value_or(0); j < i; ++j) agenda.require(first + j, first + i);
    effect = i;
  }
}

// What overwrites an operand of a fan has to wait for the joint product, which may be put off.
void add_waits_of_fans(Agenda& agenda, const std::vector<Fan>& fans,
                       const std::vector<Dependencies>& dependencies) {
  HashMap<size_t, size_t> fan_of;
  for (size_t fan = 0; fan < fans.size(); ++fan) {
    for (const Branch& branch : fans[fan].branches) {
      for (const size_t member : branch.members) fan_of[member] = fan;
    }
  }
  for (size_t i = 0; i < dependencies.size(); ++i) {
    for (const size_t awaited : dependencies[i].awaited) {
      if (const size_t* fan = fan_of.find(awaited)) agenda.require(*fan, fans.size() + i);
    }
  }
}

}  // namespace

std::vector<size_t> order_around(std::vector<Fan>& fans, const BindingBlock& block,
                                 const Builder& builder, Aliasing& aliasing, Refusals& decline) {
  // The tasks are the fans and then the bindings. The lowest that is ready goes next.
  const size_t first = fans.size();
  const size_t end = first + block.bindings.size();
  Agenda agenda(end);
  const std::vector<Dependencies> dependencies = find_dependencies(block, builder, &aliasing);
  add_bindings(agenda, first, block, dependencies);
  if (aliasing.has_writes()) add_waits_of_fans(agenda, fans, dependencies);
  std::unordered_map<Expr, size_t> definitions;
  for (size_t task = first; task < end; ++task)
    definitions[block.bindings[task - first].var] = task;
  std::unordered_map<size_t, size_t> fan_of;
  for (size_t fan = 0; fan < first; ++fan) {
    for (const Branch& branch : fans[fan].branches) {
      for (const Expr part : {branch.weight(), branch.bias}) {
        if (definitions.contains(part)) agenda.require(definitions.at(part), fan);
      }
      agenda.require(fan, first + branch.result);
      fan_of[first + branch.result] = fan;
    }
  }
  for (size_t task = 0; task < end; ++task) {
    if (agenda.awaited[task] == 0) agenda.ready.insert(task);
  }

  std::vector<size_t> order;
  for (size_t earliest = first; earliest < end;) {
    if (agenda.is_done[earliest]) {
      ++earliest;
    } else if (agenda.ready.empty()) {
      size_t stuck = value_or(fan_of, earliest);
      if (agenda.is_done[stuck])
        stuck = std::ranges::find(agenda.is_done, false) - agenda.is_done.begin();
      decline(fans[stuck].branches[0].origins, "the operands of one have to wait for another");
      fans[stuck].branches.clear();
      agenda.finish(stuck);
    } else {
      const size_t task = agenda.ready.extract(agenda.ready.begin()).value();
      if (task >= first) order.push_back(task - first);
      agenda.finish(task);
    }
  }
  return order;
}

}  // namespace relax::passes::algebra

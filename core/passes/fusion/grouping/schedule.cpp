#include "core/passes/fusion/grouping/schedule.h"

namespace relax::fusion {
namespace {

struct Candidate {
  enum class State : uint8_t { Unseen, Waiting, Scheduled };

  Group group;
  Positions prerequisites;  // The labels of other groups.
  size_t prerequisites_seen = 0;
  State state = State::Unseen;
};

// Indexed by label.
std::vector<Candidate> gather(const BindingBlock& block,
                              const std::vector<Dependencies>& dependencies,
                              const Positions& labels) {
  std::vector<Candidate> candidates(labels.size());
  std::vector<bool> is_output(labels.size());
  const auto expose = [&](size_t member) {
    if (!is_output[member]) candidates[labels[member]].group.outputs.push_back(member);
    is_output[member] = true;
  };
  for (size_t i = 0; i < labels.size(); ++i) {
    candidates[labels[i]].group.members.push_back(i);
    if (!block.bindings[i].var->is_dataflow) expose(i);
  }
  for (size_t i = 0; i < labels.size(); ++i) {
    for (const size_t operand : dependencies[i].operands) {
      if (labels[operand] == labels[i]) continue;
      expose(operand);
      candidates[labels[i]].prerequisites.push_back(labels[operand]);
    }
  }
  // These come last, so that they change the order only where it would be wrong without them.
  for (size_t i = 0; i < labels.size(); ++i) {
    for (const size_t awaited : dependencies[i].awaited) {
      if (labels[awaited] != labels[i])
        candidates[labels[i]].prerequisites.push_back(labels[awaited]);
    }
  }
  return candidates;
}

}  // namespace

std::optional<std::vector<Group>> schedule_groups(const BindingBlock& block,
                                                  const std::vector<Dependencies>& dependencies,
                                                  const Positions& labels) {
  using State = Candidate::State;
  std::vector<Candidate> candidates = gather(block, dependencies, labels);
  std::vector<Group> schedule;
  std::vector<Candidate*> waiting;  // Each for the one after it.
  for (const size_t label : labels) {
    if (candidates[label].state == State::Unseen) waiting.push_back(&candidates[label]);
    while (!waiting.empty()) {
      Candidate& current = *waiting.back();
      current.state = State::Waiting;
      if (current.prerequisites_seen == current.prerequisites.size()) {
        current.state = State::Scheduled;
        schedule.push_back(std::move(current.group));
        waiting.pop_back();
        continue;
      }
      Candidate& prerequisite = candidates[current.prerequisites[current.prerequisites_seen++]];
      if (prerequisite.state == State::Waiting) return std::nullopt;
      if (prerequisite.state == State::Unseen) waiting.push_back(&prerequisite);
    }
  }
  return schedule;
}

}  // namespace relax::fusion

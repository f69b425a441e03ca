#include "core/interp/machine.h"

#include <span>

#include "core/support/diagnostic.h"

namespace relax {

int64_t Machine::steps_of(const Instruction& instruction) {
  constexpr int64_t steps_to_dispatch = 4;
  return instruction.lanes + steps_to_dispatch;
}

void Machine::fail_for_steps() {
  throw OverBudget("the kernel takes more steps than are left in the budget");
}

void Budget::check_room(int64_t elements, int64_t bytes_used) const {
  if (elements <= (bytes - bytes_used) / int64_t{sizeof(Word)}) return;
  throw OverBudget(cat("the kernel needs more than the ", ((bytes - 1) >> 20) + 1,
                       " MiB of memory that it may use"));
}

std::vector<Word> Machine::allocate(int64_t words) {
  budget.check_room(words, bytes_used);
  budget.steps -= words;
  bytes_used += words * int64_t{sizeof(Word)};
  return std::vector<Word>(words);
}

void Machine::find_counting_operands(std::vector<Instruction>& code) const {
  for (Instruction& instruction : code) {
    for (Register& operand : instruction.operands) {
      if (!operand.is_fixed || !operand.varies) continue;
      const auto lanes = std::span(slots).subspan(operand.slot, instruction.lanes);
      const auto skips = [](uint64_t a, uint64_t b) { return b != a + 1; };
      operand.counts_up = std::ranges::adjacent_find(lanes, skips) == lanes.end();
    }
  }
}

void Machine::run(const std::vector<Instruction>& code) {
  for (next = 0; next < code.size();) {
    const Instruction& instruction = code[next++];
    budget.steps -= steps_of(instruction);
    if (budget.steps < 0) fail_for_steps();
    instruction.operation(*this, instruction);
  }
}

}  // namespace relax

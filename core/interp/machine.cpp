#include "core/interp/machine.h"

#include "core/support/diagnostic.h"

namespace relax {

std::vector<Word> Machine::allocate(int64_t words) {
  if (words > (budget.bytes - bytes_used) / int64_t{sizeof(Word)}) {
    throw OverBudget(cat("the kernel needs more than the ", ((budget.bytes - 1) >> 20) + 1,
                         " MiB of memory that it may use"));
  }
  budget.steps -= words;
  bytes_used += words * int64_t{sizeof(Word)};
  return std::vector<Word>(words);
}

void Machine::run(const std::vector<Instruction>& code) {
  constexpr int64_t steps_to_dispatch = 4;
  for (next = 0; next < code.size();) {
    const Instruction& instruction = code[next++];
    budget.steps -= instruction.lanes + steps_to_dispatch;
    if (budget.steps < 0)
      throw OverBudget("the kernel takes more steps than are left in the budget");
    instruction.operation(*this, instruction);
  }
}

}  // namespace relax

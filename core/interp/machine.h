// The machine that kernels are compiled for.
//
// Deciding what to do costs an interpreter far more than doing it, so one instruction works on many
// lanes: the iterations of a kernel's innermost loops. Code outside such loops has one lane.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/interp/run_kernel.h"

namespace relax {

// An integer, or the bits of a double. Narrower dtypes are wrapped or rounded to fit.
using Word = int64_t;

struct Register {
  uint32_t slot = 0;
  bool varies = false;     // It has a slot for each lane, not one for all.
  bool is_fixed = false;   // It is computed once, before the kernel runs.
  bool counts_up = false;  // It is fixed, and one more in each lane than in the last.
};

struct Machine;
struct Instruction;
using Operation = void (*)(Machine&, const Instruction&);

struct Instruction {
  Operation operation;
  std::array<Register, 6> operands{};
  DType dtype{};
  size_t target = 0;  // A memory, a message, a function or an instruction, as the operation needs.
  Register result{};
  uint32_t lanes = 1;
};

// The elements of a buffer and of its aliases.
struct Memory {
  Name name;
  DType dtype;
  std::vector<Word> words;
};

struct Machine {
  static int64_t steps_of(const Instruction& instruction);
  [[noreturn]] static void fail_for_steps();
  // Counts the bytes against the budget, and gives zeros.
  std::vector<Word> allocate(int64_t words);
  // Once the fixed registers have their values.
  void find_counting_operands(std::vector<Instruction>& code) const;
  void run(const std::vector<Instruction>& code);

  Budget& budget;
  int64_t bytes_used = 0;
  std::vector<Word> slots{};
  std::vector<Memory> memories{};
  std::vector<std::string> messages{};
  size_t next = 0;  // The instruction to run.
};

}  // namespace relax

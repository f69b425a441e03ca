// What the machine's instructions can do. Each comment names the operands, in order.
#pragma once

#include <optional>
#include <string_view>

#include "core/interp/machine.h"

namespace relax::operations {

// For a kind from Add to Or, on operands of `dtype`. The result has yet to be fitted to its dtype,
// except in the one that most time is spent in.
Operation binary(ScalarKind kind, DType dtype);
inline bool rounds_itself(DType dtype) { return dtype == dtypes::float32; }
// Wraps or rounds a result to `dtype`. Null where every word fits.
Operation fit(DType dtype);
// To an integer or a double, which has yet to be fitted. Null where the word stays as it is.
Operation convert(DType from, DType to);

struct Builtin {
  Operation operation;
  size_t arity;
  size_t target = 0;
};
// By the dtype of its first operand.
std::optional<Builtin> find_builtin(std::string_view name, DType dtype);

void copy(Machine& machine, const Instruction& instruction);
// condition, then, else
void choose(Machine& machine, const Instruction& instruction);
// Between a float of the instruction's dtype and its bits.
void to_bits(Machine& machine, const Instruction& instruction);
void from_bits(Machine& machine, const Instruction& instruction);

// An address is a base, which does not vary, and an offset.
// base, offset, mask. A lane that is masked off cannot fail, and its result is of no use.
void load(Machine& machine, const Instruction& instruction);
// base, offset, value
void store(Machine& machine, const Instruction& instruction);
// base, offset, value, is_first, initial. Adds, multiplies or takes the least or the greatest into
// memory, one lane after another. Null for other kinds.
Operation accumulate(ScalarKind kind, DType dtype);
// What `accumulate` gives for a float32 sum. It multiplies each value by a sixth operand first.
void add_products(Machine& machine, const Instruction& instruction);

// condition, mask. Fails with the target message where the mask holds and the condition does not.
void require(Machine& machine, const Instruction& instruction);
// index, size, mask. The same, and the message goes on with the index.
void require_below(Machine& machine, const Instruction& instruction);
// condition
void jump_unless(Machine& machine, const Instruction& instruction);

}  // namespace relax::operations

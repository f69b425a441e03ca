// Inference run backwards: which tensors could a call have been given, for it to give its result?
#pragma once

#include <optional>
#include <vector>

#include "core/ir/expr.h"

namespace relax {

// A call of an operator on leaves, and the type that it is known to give.
struct TypedCall {
  const Call* call;
  StructInfo result;
};

struct OperandTypes {
  std::vector<StructInfo> types;  // Each has a dtype and literal sizes.
  bool are_certain;               // No others were found to fit.
};

// Types for the operands `unknown` with which all `calls` give their results. Nothing where the
// search finds none within `inferences`, which it counts down.
std::optional<OperandTypes> solve_operand_types(const std::vector<Expr>& unknown,
                                                const std::vector<TypedCall>& calls,
                                                int64_t& inferences);

// Whether `calls` give their results, and can be lowered, when the operands `unknown` have these `types`.
bool operand_types_fit(const std::vector<Expr>& unknown, const std::vector<StructInfo>& types,
                       const std::vector<TypedCall>& calls);

}  // namespace relax

// What a call of a kernel or of an external function does to the tensors that it is given.
#pragma once

#include <unordered_map>

#include "core/ir/module.h"

namespace relax::memory {

struct OutsideCall {
  const Call* call;
  const PrimFunc* kernel;  // Null for an external function, or a kernel that is out of sight.
  Exprs operands;          // Without the callee, and without outputs that the call allocates.
  bool allocates_results;  // Else a result may be an operand, for all that is known.
  bool is_pure;
};

// The function named `name`, also where ApplyPassToFunction hides it; null for none.
Expr definition_of(const Module& module, std::string_view name);

// Nothing for an operator that computes, and for a call of a Relax function.
std::optional<OutsideCall> as_outside_call(const Call* call, const Module& module);

// Reads each kernel once.
class OperandAccess {
 public:
  // The positions of the operands that `outside` may overwrite.
  std::vector<size_t> written(const OutsideCall& outside);

  // Whether the kernel reads that operand only at the index that it then writes. It may then be the
  // very tensor that is overwritten.
  bool is_read_in_step(const OutsideCall& outside, size_t operand);

 private:
  struct Stores {
    std::vector<size_t> params;   // Those that it stores to.
    const Store* only = nullptr;  // Where there is just one.
    bool is_opaque = false;       // It hands memory to code that is not in sight.
  };

  const Stores& stores_of(const PrimFunc* kernel);

  std::unordered_map<const PrimFunc*, Stores> stores_;
  std::unordered_map<const PrimFunc*, std::vector<Scalar>> read_out_of_step_;  // By pointer.
};

}  // namespace relax::memory

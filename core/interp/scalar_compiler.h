// Turns a kernel's expressions into instructions. A kernel is compiled for the sizes of one call.
#pragma once

#include <unordered_map>

#include "core/arith/analyzer.h"
#include "core/interp/machine.h"

namespace relax {

bool has_load(Scalar scalar);

class ScalarCompiler {
 public:
  explicit ScalarCompiler(Machine& machine);

  // From here on, `var` is another way to write `value`.
  void define(Scalar var, Scalar value) { definitions_[var] = cast_expanded(value, var->dtype); }
  bool is_defined(Scalar var) const { return definitions_.contains(var); }
  // Null unless the definitions so far make it a literal.
  std::optional<int64_t> known_value(Scalar scalar) const;
  // Gives `buffer` and its aliases a memory of zeros, or else that of `shared`, and says which.
  size_t allocate(Buffer buffer, Buffer shared = nullptr);

 protected:
  struct Address {
    size_t memory;
    Register base;
    Register offset;
  };

  // The functions below take expressions that have been through this.
  Scalar expand(Scalar scalar) const { return substitute(scalar, definitions_); }
  Register compile(Scalar scalar);
  // Checks the indices too.
  Address compile_address(Buffer buffer, Scalars indices);
  size_t memory_of(Buffer buffer) const;

  Register new_register(bool varies);
  Register fixed(Word word);
  // Appends an instruction whose result is a new register. `emit_pure` runs it before the kernel
  // where its operands allow.
  Register emit(Instruction instruction);
  Register emit_pure(Instruction instruction);
  Register emit_binary(ScalarKind kind, Register a, Register b, DType dtype = dtypes::int64);
  Register emit_fit(Register value, DType dtype);
  void emit_require(Register condition, std::string message);

  Machine& machine_;
  std::vector<Instruction> prologue_;
  std::vector<Instruction> code_;
  uint32_t lanes_ = 1;
  Register zero_;
  Register one_;
  Analyzer analyzer_;  // Knows the loops, and so which indices need no check.
  std::unordered_map<Scalar, Register> registers_;
  std::unordered_map<Buffer, Region> views_;

 private:
  Scalar cast_expanded(Scalar value, DType dtype) const;
  Register compile_binary(Scalar scalar);
  Register compile_call(Scalar call);
  Register compile_cast(Register value, DType from, DType to);
  Register compile_if_then_else(Scalars operands);
  Register compile_reinterpret(Scalar value, DType dtype);
  void check_indices(Buffer buffer, Scalars indices);
  int64_t required_value(Scalar scalar, Buffer buffer) const;
  std::vector<int64_t> strides_of(Buffer buffer) const;

  ScalarMap definitions_;
  std::unordered_map<Scalar, size_t> memories_;  // By pointer variable.
  Register mask_;  // The lanes that the enclosing if_then_else calls have chosen.
};

}  // namespace relax

// Replaces one call of an operator by what its record lowers it to.
#pragma once

#include <string>
#include <unordered_map>

#include "core/builder/builder.h"
#include "core/builder/kernel.h"

namespace relax {

namespace ops {
class LoopKernel;
}

// Lowers calls into one builder's module. A model repeats an operator on the same types hundreds of
// times, so each kernel is written once and remembered.
class Legalizer {
 public:
  // The interpreter also needs kernels for the calls that LegalizeOps leaves, as TVM's does.
  enum class Purpose : uint8_t { Lowering, Running };

  explicit Legalizer(Builder& builder, Purpose purpose = Purpose::Lowering)
      : builder_(builder), purpose_(purpose) {}

  // The replacement of `call`, which is in normal form, or `call` itself where there is none.
  Expr legalize(const Call* call);
  // Why `legalize` last gave its call back, to follow "because".
  const std::string& reason() const { return reason_; }

  // A call of the kernel that `formula` writes over the operands of `call`.
  Expr call_kernel(const Call* call, FunctionRef<void(Kernel&)> formula);
  // The same, but gives `call` back where a shape is not known.
  Expr call_loop_kernel(const Call* call, void (*formula)(ops::LoopKernel&));

 private:
  struct Written {
    const GlobalVar* name;
    LoweredKernel kernel;
    std::vector<std::string> tvm_faults;
  };

  Expr lower(const Call* call, void (*formula)(Kernel&));
  Expr legalize_nested(Expr expr);
  std::optional<Written> write(const Call* call, FunctionRef<void(Kernel&)> formula);
  Expr call_written(const Written& written, const Call* call);
  const Call* with_tuples_unpacked(const Call* call);

  Builder& builder_;
  Purpose purpose_;
  std::string reason_;
  std::unordered_map<std::string, Written> written_;
};

// Whether every size in `sinfo` has an expression, as a kernel's buffers need.
bool has_known_shape(StructInfo sinfo);
bool has_known_operands(const Call* call);

}  // namespace relax

// Kernels written as formulas. An operator's `lower` takes its operands from a Kernel, says what
// each element of each stage is, and names the outputs:
//
//   const Tensor x = k.input(0);
//   k.output(k.map("T_double", axes_over(x.shape()), [&](const Index& i) { return x[i] * 2; }));
//
// The loops, blocks, buffers and parameters all follow from that.
#pragma once

#include <string>
#include <vector>

#include "core/builder/formula.h"
#include "core/builder/op.h"

namespace relax {

enum class Reducer : uint8_t { Sum, Product, Max, Min };

// A finished kernel, and what a call of it needs.
struct LoweredKernel {
  const PrimFunc* function;
  std::vector<size_t> operands;  // The positions in `flat_operands` of those that it takes.
  std::vector<Scalar> sizes;     // The caller's sizes that no buffer's shape gives.
  StructInfo result;
};

// What an operator's `lower` has written, for a caller that puts it into a larger function.
struct Formulas {
  std::vector<Stage> stages;
  std::vector<Buffer> outputs;
  std::vector<std::pair<size_t, Buffer>> operands;  // Each with its position in `flat_operands`.
  ScalarMap callers_sizes;                          // By the kernel's own variables.
};

// A call's operands, with the fields of a tuple in the tuple's place.
std::vector<Expr> flat_operands(const Call* call);
// Whether a kernel may depend on the operand's values: those of a constant of rank 0, or of indices.
bool is_read_when_lowering(Expr operand);
// The elements of a constant of indices, or the one of a literal, and otherwise nothing.
std::optional<std::vector<int64_t>> known_indices(Expr operand);

class Kernel : public CallSite {
 public:
  Kernel(const Call* call, const Builder& caller);

  // An operand, which becomes the next parameter. An R.prim_value is written into the formula.
  Tensor input(size_t index);
  // The same, but a constant of rank 0 is written into the formula too.
  Tensor folded_input(size_t index);
  // The fields of an operand that is a tuple.
  std::vector<Tensor> inputs(size_t index);
  // The value of an operand that is an R.Prim.
  Scalar scalar(size_t index) { return input(index)[{}]; }

  // A size from the caller's types, in the kernel's own variables.
  Scalar size(Scalar callers_size);
  Scalars sizes(Scalars callers_sizes);
  Scalars result_shape() { return sizes(*call->sinfo->dims); }
  DType result_dtype() const { return call->sinfo->dtype; }

  Tensor map(Name stage, const Axes& axes, FunctionRef<Scalar(const Index&)> element);
  // `term` gets the position in the result, and then the position along `reduced`.
  Tensor reduce(Name stage, Reducer reducer, const Axes& axes, const Axes& reduced,
                FunctionRef<Scalar(const Index&, const Index&)> term);
  // Several reductions in one loop. `combine` gets the totals so far, and the terms.
  using Values = std::vector<Scalar>;
  std::vector<Tensor> reduce_together(Name stage, const Axes& axes, const Axes& reduced,
                                      const Values& initial_values, const Values& terms,
                                      FunctionRef<Values(const Values&, const Values&)> combine);
  // Loops over `axes` and writes `value` at `position` of `target`.
  Tensor scatter(const BufferNode& target, const Axes& axes, const Index& position, Scalar value);
  // Puts a T.sblock_attr on the block that computes `tensor`.
  Tensor annotate(Tensor tensor, Name key, const Attr& value);

  void output(Tensor tensor) { outputs_.push_back(tensor.buffer()); }
  // Leaves the call as it is. The reason follows "because".
  void decline(std::string reason) { declined_because = std::move(reason); }

  // For a formula that is not TVM's because TVM's is wrong. The words follow "to a kernel that".
  template <typename... Parts>
  void tvm_differs(const Parts&... parts) {
    tvm_faults.push_back(cat("lowers R.", call->op->name, " to a kernel that ", parts...));
  }
  // Converts each output that a formula has widened to the dtype that the call was inferred to have.
  void keep_inferred_dtypes();

  // Stages that no output needs are left out.
  LoweredKernel finish(Origins origins) const;
  Formulas formulas() const;

  std::string name;  // At first the operator's, without any "nn.".
  std::string declined_because;
  std::vector<std::string> tvm_faults;
  const Builder& caller;

 private:
  Tensor take_operand(size_t position);
  size_t flat_position(size_t index) const;
  Stage& add_stage(Name stage, const Axes& axes, const Values& terms);
  StructInfo result_for_caller() const;

  std::vector<Expr> operands_;
  std::vector<size_t> taken_operands_;
  std::vector<KernelParam> params_;
  std::vector<Scalar> callers_vars_;  // In the order first met.
  ScalarMap own_vars_;
  std::vector<Stage> stages_;
  std::vector<Buffer> outputs_;
};

// What a reduction starts from, and one step of it.
Scalar identity_of(Reducer reducer, DType dtype);
Scalar accumulate(Reducer reducer, Scalar total, Scalar term);

// `value` as a literal; fails where the dtype is not known.
Scalar number(double value, DType dtype);
// A one-operand intrinsic, such as "exp". Rounding a literal gives a literal.
Scalar math(Name function, Scalar x);

}  // namespace relax

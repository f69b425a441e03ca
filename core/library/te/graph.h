// Tensor expressions. A tensor is a buffer, and the graph knows the stage that computes it. The stages
// are those that our operators' kernels are made of.
#pragma once

#include "core/builder/kernel.h"
#include "core/library/bindings.h"
#include "core/library/host.h"

namespace relax::library::te {

using relax::Stage;

struct Tensor {
  Buffer buffer;

  Scalars shape() const { return buffer->shape; }
  Scalar operator[](const Index& index) const { return load(buffer, index); }
};

struct Operation {
  Stage stage;
  Origins origins;
  std::vector<std::string> tvm_faults{};
  std::vector<Buffer> layout_free{};  // Those that a tuner may lay out as it likes.
};

struct Graph {
  static Graph& of(Host& host);

  HashMap<Buffer, Operation*> writers;                 // A placeholder has none.
  HashMap<Scalar, const Axis*> reduce_axes;            // By their variables.
  HashMap<Buffer, python::Object*> operation_objects;  // What `tensor.op` has given.
};

Tensor placeholder(Name name, Scalars shape, DType dtype);

// A stage over `axes` with one output for each term, and nothing else filled in but its inputs.
Stage stage_of(Name name, const Axes& axes, const std::vector<Scalar>& terms);
// The tensors that `value` reads.
void add_inputs(Stage& stage, Scalar value);
// Makes `stage` a reduction, whose `values` become the terms that `combine` takes after the totals.
using Combine = FunctionRef<Index(const Index& totals, const Index& terms)>;
void reduce_over(Stage& stage, const Axes& reduced, const Index& initial_values, Combine combine);

// Gives the stage's outputs.
std::vector<Tensor> add_operation(Host& host, Stage stage,
                                  std::vector<std::string> tvm_faults = {});

// Marks `operand` as one that the stage of `result` takes in any layout.
void free_layout(Host& host, Tensor result, Tensor operand);

// A tensor, or a list of them where there are several.
Value value_of(const std::vector<Tensor>& tensors);
Tensor tensor_in(const Value& value);
// Python's integers are int32.
Scalars shape_in(const Value& value);

// The tables of this folder.
python::Namespaces tensors();
python::Namespaces operations();
python::Namespaces reducers();
python::Namespaces scalar_functions();
python::Namespaces prim_funcs();
python::Namespaces calls();
python::Namespaces topi_operators();
python::Namespaces topi_formulas();

}  // namespace relax::library::te

namespace relax::python {

template <>
struct Foreign<library::te::Tensor> {
  using Stored = library::te::Tensor;
  static std::string_view class_name(Stored /*tensor*/) { return "tvm.te.Tensor"; }
  static std::string describe(Stored tensor) { return cat("the te.Tensor ", tensor.buffer->name); }
};

}  // namespace relax::python

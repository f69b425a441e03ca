#include "core/library/te/graph.h"

#include "core/support/limits.h"

namespace relax::library::te {

Graph& Graph::of(Host& host) {
  if (!host.tensor_graph) host.tensor_graph = make_object<Graph>();
  return *host.tensor_graph;
}

Tensor placeholder(Name name, Scalars shape, DType dtype) {
  return {make_buffer({.name = name, .dtype = dtype, .shape = shape})};
}

void add_inputs(Stage& stage, Scalar value) {
  for_each_node(value, [&](Scalar node) {
    if (node->kind == ScalarKind::Load) stage.inputs.push_back(node->buffer);
  });
}

Stage stage_of(Name name, const Axes& axes, const std::vector<Scalar>& terms) {
  Stage stage{.name = name, .spatial = axes, .position = index_of(axes)};
  const Scalars shape = map_each(axes, [](const Axis& axis) { return axis.extent; });
  const Analyzer without_facts;
  for (const Scalar term : terms) {
    add_inputs(stage, term);
    const Name own = terms.size() == 1 ? name : Name(cat(name, "_v", stage.outputs.size()));
    stage.outputs.push_back(placeholder(own, shape, term->dtype).buffer);
    stage.values.push_back(without_facts.simplify(term));
  }
  return stage;
}

void reduce_over(Stage& stage, const Axes& reduced, const Index& initial_values, Combine combine) {
  // A reduction sets its initial value in its first step, and here there is none.
  if (std::ranges::any_of(reduced, [](const Axis& axis) { return is_int(axis.extent, 0); })) {
    stage.values = initial_values;
    return;
  }
  stage.reduced = reduced;
  for (const Axis& axis : reduced) {
    add_inputs(stage, axis.extent);
    if (axis.start) add_inputs(stage, axis.start);
  }
  stage.initial_values = initial_values;
  stage.values =
      combine(map_each(stage.outputs, [&](Buffer output) { return load(output, stage.position); }),
              stage.values);
}

std::vector<Tensor> add_operation(Host& host, Stage stage, std::vector<std::string> tvm_faults) {
  host.spend(20 + stage.inputs.size());
  // TVM starts an axis from an int32, which keeps a wider one out of T.axis.remap. Only the loops
  // ax0, ax1... of topi start in their own dtype.
  for (Axes* axes : {&stage.spatial, &stage.reduced}) {
    for (Axis& axis : *axes) {
      if (!axis.start && !axis.name.starts_with("ax")) axis.start = int_imm(0, dtypes::int32);
    }
  }
  auto* operation =
      make_object<Operation>(std::move(stage), host.origins_here(), std::move(tvm_faults));
  return map_each(operation->stage.outputs, [&](Buffer output) {
    Graph::of(host).writers[output] = operation;
    return Tensor{output};
  });
}

void free_layout(Host& host, Tensor result, Tensor operand) {
  Graph::of(host).writers[result.buffer]->layout_free.push_back(operand.buffer);
}

Value value_of(const std::vector<Tensor>& tensors) {
  if (tensors.size() == 1) return tensors[0];
  return Value::list(map_each(tensors, [](Tensor tensor) { return Value(tensor); }));
}

Tensor tensor_in(const Value& value) {
  if (value.as<Expr>()) {
    fail_at(value.range,
            "expected a te.Tensor, but this is a Relax value; give it to emit_te or "
            "call_te together with the function");
  }
  return value.expect<Tensor>("a te.Tensor");
}

Scalars shape_in(const Value& value) {
  const auto* written = script::node_in<ShapeExpr>(value);
  const Scalars shape = written ? written->dims : value.to<Scalars>();
  if (std::ssize(shape) > limits::tensor_rank)
    fail_at(value.range, "a rank of ", shape.size(), " is past the limit of ", limits::tensor_rank);
  for (const Scalar size : shape) {
    if (!size->dtype.is_integer() || as_int(size).value_or(0) < 0)
      fail_at(value.range, "a size must be an integer and not negative, but one is ", size);
  }
  return shape;
}

}  // namespace relax::library::te

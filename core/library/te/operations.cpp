// `tensor.op`: looking into the stage that computes a tensor.

#include "core/library/te/graph.h"
#include "core/python/subscripts.h"

namespace relax::library::te {
namespace {

struct OperationObject final : python::Object {
  OperationObject(Buffer output, const Stage* stage) : output(output), stage(stage) {}
  std::string_view class_name() const override {
    return stage ? "tvm.te.ComputeOp" : "tvm.te.PlaceholderOp";
  }

  Buffer output;       // The first.
  const Stage* stage;  // Null for a placeholder.
};

// One for each stage, so that `==` and sets work.
Value operation_of(Arguments& a) {
  Graph& graph = Graph::of(Host::of(a));
  const Operation* writer = value_or(graph.writers, a.self<Tensor>().buffer);
  const Buffer first = writer ? writer->stage.outputs[0] : a.self<Tensor>().buffer;
  python::Object*& object = graph.operation_objects[first];
  if (!object) object = make_object<OperationObject>(first, writer ? &writer->stage : nullptr);
  return object;
}

const OperationObject& self(Arguments& a) { return a.self<OperationObject>(); }
std::vector<Buffer> outputs(Arguments& a) {
  return self(a).stage ? self(a).stage->outputs : std::vector{self(a).output};
}

const Stage& stage(Arguments& a) {
  if (!self(a).stage) a.self().fail_expecting("a te.ComputeOp");
  return *self(a).stage;
}

Value input_tensors(Arguments& a) {
  Values tensors;
  HashSet<Buffer> met;
  for (const Buffer input : self(a).stage ? stage(a).inputs : std::vector<Buffer>()) {
    a.python.spend(1);
    if (met.insert(input)) tensors.emplace_back(Tensor{input});
  }
  return Value::list(tensors);
}

Value output(Arguments& a) {
  const std::vector<Buffer> all = outputs(a);
  return Tensor{all[python::position_in(all.size(), a.required("index"))]};
}

// As TVM's IterVar, with the loop's name.
Value axes(Arguments& a, const Axes& all) {
  const auto record = [&](std::string_view type,
                          std::initializer_list<std::pair<std::string_view, Value>> fields) {
    auto* made = make_object<python::Instance>(a.python.native_class(type));
    for (const auto& [name, value] : fields) made->attributes.set(name, value);
    return made;
  };
  return Value::list(map_each(all, [&](const Axis& axis) -> Value {
    const DType dtype = axis.var->dtype;
    const Value domain =
        record("tvm.ir.Range",
               {{"min", axis.start ? axis.start : int_imm(0, dtype)}, {"extent", axis.extent}});
    return record("tvm.tirx.IterVar", {{"var", scalar_var(axis.name, dtype)}, {"dom", domain}});
  }));
}

constexpr int property = Member::Property;
constexpr Member of_tensor[] = {{"op", operation_of, property}};
constexpr Member of_any[] = {
    {"name",
     [](Arguments& a) -> Value { return self(a).stage ? stage(a).name : self(a).output->name; },
     property},
    {"input_tensors", input_tensors, property},
    {"num_outputs", [](Arguments& a) -> Value { return outputs(a).size(); }, property},
    {"output", output},
};
constexpr Member of_computed[] = {
    {"axis", [](Arguments& a) { return axes(a, stage(a).spatial); }, property},
    {"reduce_axis", [](Arguments& a) { return axes(a, stage(a).reduced); }, property},
};

constexpr python::Namespace namespaces[] = {
    python::type("tvm.te.Tensor", of_tensor),
    python::type("tvm.te.Operation", of_any),
    python::type("tvm.te.PlaceholderOp", {}, "tvm.te.Operation"),
    python::type("tvm.te.ComputeOp", of_computed, "tvm.te.Operation"),
    python::alias("tvm.te.tensor", "tvm.te"),
};

}  // namespace

python::Namespaces operations() { return namespaces; }

}  // namespace relax::library::te

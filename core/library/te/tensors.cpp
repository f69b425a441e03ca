// `te.placeholder`, `te.compute`, and what a tensor can do.
#include "core/library/te/reducers.h"
#include "core/python/iteration.h"

namespace relax::library::te {
namespace {

Value make_placeholder(Arguments& a) {
  const Scalars shape = shape_in(a.required("shape"));
  const auto dtype = a.get("dtype", "float32").to<DType>();
  return placeholder(a.get("name", "placeholder").to_string(), shape, dtype);
}

// The loops are called after the formula's parameters.
Axes axes_for(const Value& formula, Scalars shape, const std::optional<Value>& rest_names) {
  const auto* method = formula.as<python::BoundMethod>();
  const auto* function = (method ? method->function : formula).as<python::Function>();
  std::vector<Name> names;
  bool takes_any = function == nullptr;
  for (const python::Parameter& parameter :
       function ? function->def.parameters : List<python::Parameter>()) {
    if (parameter.form == python::Parameter::Form::Plain) names.emplace_back(parameter.name);
    takes_any = takes_any || parameter.form == python::Parameter::Form::Rest;
  }
  if (method && !names.empty()) names.erase(names.begin());
  for (const Value& name : rest_names ? rest_names->to_items() : List<Value>())
    names.push_back(name.to_string());
  for (size_t i = 0; takes_any && names.size() < shape.size(); ++i) names.emplace_back(cat("i", i));
  if (names.size() != shape.size()) {
    fail_at(formula.range, "the shape has ", counted(shape.size(), "dimension"),
            ", so this function must take as many indices, but it takes ", names.size());
  }
  Axes axes;
  for (const Scalar size : shape)
    axes.emplace_back(names[axes.size()], size).start = int_imm(0, dtypes::int32);
  return axes;
}

void check_axes_are_reduced(Host& host, const Index& values, const Axes& reduced) {
  const Index allowed = index_of(reduced);
  for (const Scalar value : values) {
    for_each_node(value, [&](Scalar node) {
      host.spend(1);
      const Axis* axis = value_or(Graph::of(host).reduce_axes, node);
      if (axis && !contains(allowed, node))
        fail("the axis ", axis->name,
             " is used but not reduced; write te.sum(..., axis=", axis->name, ")");
    });
  }
}

std::vector<Tensor> add_formula(Host& host, Name name, const Axes& axes, const Value& body,
                                Attrs annotations) {
  if (const auto* reduction = body.as<Reduction>()) {
    check_axes_are_reduced(host, reduction->terms, reduction->axes);
    return reduction->compute(host, name, axes, annotations);
  }
  const Index values = body.to<Scalars>().to_vector();
  if (values.empty()) body.fail_expecting("a value for each element");
  check_axes_are_reduced(host, values, {});
  Stage stage = stage_of(name, axes, values);
  stage.annotations = annotations;
  return add_operation(host, std::move(stage));
}

Value compute(Arguments& a) {
  Host& host = Host::of(a);
  const Scalars shape = shape_in(a.required("shape"));
  const Value formula = a.required("fcompute");
  const Name name = a.get("name", "compute").to_string();
  a.given("tag");
  const Value given = a.get("attrs", make_object<python::Dict>());
  python::Dict* attrs = copy_of(host, given.expect<python::Dict>("a dictionary"));
  const Value layout_free =
      attrs->remove(host, "layout_free_placeholders").value_or(Value::list({}));
  const auto annotations = Value(attrs).to<Attrs>();
  const Axes axes = axes_for(formula, shape, a.optional("varargs_names"));
  const Value body =
      host.call(formula, map_each(axes, [](const Axis& axis) { return Value(axis.var); }));
  const std::vector<Tensor> results = add_formula(host, name, axes, body, annotations);
  for (const Value& operand : layout_free.to_items())
    free_layout(host, results[0], tensor_in(operand));
  return value_of(results);
}

// `A[i]` of a matrix, on the way to `A[i][j]`.
struct Row final : python::Object {
  Row(Tensor tensor, Index index) : tensor(tensor), index(std::move(index)) {}
  std::string_view class_name() const override { return "tvm.te.TensorSlice"; }
  std::string describe() const override {
    return cat(tensor.buffer->name, " with ", index.size(), " of its ", tensor.shape().size(),
               " indices");
  }

  Tensor tensor;
  Index index;
};

Value element(Tensor tensor, Index index, const Value& more) {
  for (const Value& part : more.to_items()) {
    if (part.as<python::Slice>())
      fail_at(part.range, "a te.Tensor cannot be sliced; call topi.strided_slice");
    index.push_back(part.to<Scalar>());
    if (!index.back()->dtype.is_integer())
      fail_at(part.range, "an index must be an integer, but this is ", index.back()->dtype);
  }
  if (index.size() < tensor.shape().size()) return make_object<Row>(tensor, index);
  if (index.size() > tensor.shape().size())
    fail(tensor.buffer->name, " has ", counted(tensor.shape().size(), "dimension"),
         ", but is given ", index.size(), " here");
  return tensor[index];
}

Value call_topi(Arguments& a, std::string_view name, Values operands) {
  return a.python.call(a.python.import_path(cat("tvm.topi.", name)), std::move(operands));
}

Value operate(Arguments& a) {
  constexpr std::pair<std::string_view, std::string_view> functions[] = {
      {"+", "add"},    {"-", "subtract"},      {"*", "multiply"},
      {"/", "divide"}, {"//", "floor_divide"}, {"%", "floor_mod"}};
  const std::string_view symbol = a.required("symbol").to_text();
  const Values operands = a.rest();
  if (operands.size() == 1 && symbol == "-") return call_topi(a, "multiply", {operands[0], -1});
  for (const auto& [written, name] : functions) {
    if (written == symbol && operands.size() == 2) return call_topi(a, name, operands);
  }
  return a.python.not_implemented;
}

Buffer buffer(Arguments& a) { return a.self<Tensor>().buffer; }

constexpr int property = Member::Property;
constexpr Member of_tensor[] = {
    {"shape",
     [](Arguments& a) {
       return Value::list(script::tuple_of(buffer(a)->shape).to_items().to_vector());
     },
     property},
    {"ndim", [](Arguments& a) -> Value { return buffer(a)->shape.size(); }, property},
    {"dtype", [](Arguments& a) -> Value { return cat(buffer(a)->dtype); }, property},
    {"name", [](Arguments& a) -> Value { return buffer(a)->name; }, property},
    {"astype", [](Arguments& a) { return call_topi(a, "cast", {a.self(), a.required("dtype")}); }},
    {"__getitem__",
     [](Arguments& a) { return element(a.self<Tensor>(), {}, a.required("indices")); }},
    {"__call__",
     [](Arguments& a) { return element(a.self<Tensor>(), {}, Value::tuple(a.rest())); }},
    {"__operator__", operate},
    {"__repr__",
     [](Arguments& a) -> Value {
       return cat("Tensor(shape=[", join(buffer(a)->shape), "], op.name=", buffer(a)->name, ")");
     }},
};
constexpr Member of_row[] = {{"__getitem__", [](Arguments& a) {
                                const Row& row = a.self<Row>();
                                return element(row.tensor, row.index, a.required("indices"));
                              }}};
constexpr Member functions[] = {{"placeholder", make_placeholder, Member::BuildsIr},
                                {"compute", compute, Member::BuildsIr}};

constexpr python::Namespace namespaces[] = {
    python::module("tvm.te", functions),
    python::type("tvm.te.Tensor", of_tensor),
    python::type("tvm.te.TensorSlice", of_row),
};

}  // namespace

python::Namespaces tensors() { return namespaces; }

}  // namespace relax::library::te

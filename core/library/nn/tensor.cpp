#include "core/library/nn/tensor.h"

#include "core/ir/scalar_ops.h"
#include "core/library/building/block_builder.h"
#include "core/python/operators.h"
#include "core/script/numpy/array.h"
#include "core/script/read/constants.h"
#include "core/support/limits.h"

namespace relax::library::nn {
namespace {

Tensor* tensor_of(Expr expr, bool is_parameter = false) {
  const StructInfo type = expr->sinfo;
  if (!type || !type->is_tensor() || !type->dims)
    fail("an nn.Tensor needs a tensor of known shape, but this is ", Value(expr).describe());
  return make_object<Tensor>(expr, is_parameter);
}

Expr placeholder(Name name, const Value& shape, DType dtype) {
  return make_var(name,
                  tensor_sinfo(shape_in(shape, [](Name size) { return scalar_var(size); }), dtype));
}

Value from_scalar(const Value& number, DType dtype) {
  const bool truncates = number.as<double>() && dtype.is_integer();
  return tensor_of(script::read_constant(
      truncates ? Value(python::integer_from(number.to_float())) : number, dtype));
}

// A number takes the dtype of the tensor that it meets.
Value beside(Value value, const Value& tensor) {
  if (const auto* array = value.as<script::numpy::Array>(); array && array->shape.empty())
    value = script::float_from(value);
  return value.is_number() ? from_scalar(value, tensor_in(tensor).dtype()) : value;
}

Value operate(Arguments& a) {
  constexpr std::pair<std::string_view, std::string_view> functions[] = {
      {"+", "add"},  {"-", "subtract"},    {"*", "multiply"}, {"/", "divide"},
      {"<", "less"}, {"<=", "less_equal"}, {">", "greater"},  {">=", "greater_equal"}};
  const std::string_view symbol = a.required("symbol").to_text();
  const Values operands = a.rest();
  const auto* function =
      std::ranges::find(functions, symbol, [](const auto& each) { return each.first; });
  if (operands.size() != 2 || function == std::end(functions)) return a.python.not_implemented;
  Value left = operands[0];
  Value right = operands[1];
  // Python leaves `2 * x` to the tensor, which puts itself first where it can.
  if (left.is_number() && (symbol == "+" || symbol == "*")) std::swap(left, right);
  return apply(a, function->second, {beside(left, right), beside(right, left)});
}

Tensor& self(Arguments& a) { return a.self<Tensor>(); }

Value shape(Arguments& a) {
  return Value::list(map_each(self(a).shape(), [](Scalar size) {
    return as_int(size) ? Value(*as_int(size)) : Value(size);
  }));
}

// `x.reshape(2, 3)` is `op.reshape(x, (2, 3))`.
Value with_sequence(Arguments& a) { return apply(a, a.callee, {a.self(), Value::tuple(a.rest())}); }
Value with_number(Arguments& a) {
  return apply(a, a.callee, {a.self(), beside(a.required("other"), a.self())});
}
Value as_it_is_given(Arguments& a) {
  Values positional = a.rest();
  positional.insert(positional.begin(), a.self());
  return apply(a, a.callee, positional, a.rest_by_name());
}

Value set_attribute(Arguments& a) {
  const std::string_view name = a.required("name").to_text();
  const Value value = a.required("value");
  if (name == "_expr") {
    self(a).expr = tensor_of(value.to<Expr>())->expr;
    return {};
  }
  if (const auto* array = name == "data" ? value.as<script::numpy::Array>() : nullptr) {
    const StructInfo type = array->constant()->sinfo;
    if (!same(type, self(a).expr->sinfo))
      python::raise("ValueError", "the parameter is ", self(a).expr->sinfo, ", but this data is ",
                    type);
  }
  self(a).attributes.set(Name(name), value);
  return {};
}

Value convert(Arguments& a) {
  const auto dtype = a.optional("dtype");
  if (!dtype) return {};
  if (!a.python.attribute(a.self(), "data").is_none())
    python::raise("ValueError", "this parameter has data already, so its dtype cannot change");
  self(a).expr = make_var("param", with_dtype(self(a).expr->sinfo, dtype->to<DType>()));
  return {};
}

constexpr int property = Member::Property;
constexpr int builds = Member::BuildsIr;
constexpr int makes = Member::Static | builds;

constexpr Member of_tensor[] = {
    {"__new__", [](Arguments& a) -> Value { return tensor_of(a.required("_expr").to<Expr>()); },
     builds},
    {"from_const",
     [](Arguments& a) -> Value { return tensor_of(script::read_constant(a.required("data"), {})); },
     makes},
    {"from_scalar",
     [](Arguments& a) {
       const Value number = a.required("data");
       return from_scalar(number, a.required("dtype").to<DType>());
     },
     makes},
    {"from_struct_info",
     [](Arguments& a) -> Value {
       const auto* type = a.required("struct_info").to<StructInfo>();
       return tensor_of(make_var(a.get("name", "tensor").to_string(), type));
     },
     makes},
    {"placeholder",
     [](Arguments& a) -> Value {
       const Value sizes = a.required("shape");
       const auto dtype = a.required("dtype").to<DType>();
       return tensor_of(placeholder(a.get("name", "tensor").to_string(), sizes, dtype));
     },
     makes},
    {"_expr", [](Arguments& a) -> Value { return self(a).expr; }, property},
    {"shape", shape, property},
    {"ndim", [](Arguments& a) -> Value { return self(a).shape().size(); }, property},
    {"dtype", [](Arguments& a) -> Value { return cat(self(a).dtype()); }, property},
    {"astype", as_it_is_given, builds},
    {"repeat", as_it_is_given, builds},
    {"maximum", with_number, builds},
    {"minimum", with_number, builds},
    {"reshape", with_sequence, builds},
    {"permute_dims", with_sequence, builds},
    {"__operator__", operate, builds},
    {"__setattr__", set_attribute, Member::Mutates | Member::KeepsUnknown},
    {"__repr__",
     [](Arguments& a) -> Value {
       return cat("Tensor([", join(self(a).shape()), "], \"", self(a).dtype(), "\")");
     }},
};

constexpr Member of_parameter[] = {
    {"__new__",
     [](Arguments& a) {
       const Value sizes = a.required("shape");
       return make_parameter(Host::of(a), sizes, a.get("dtype", {}));
     },
     builds},
    {"to", convert, Member::Mutates},
};

constexpr Member of_package[] = {
    {"get_default_dtype", [](Arguments& a) -> Value { return cat(default_dtype(Host::of(a))); }},
    {"set_default_dtype",
     [](Arguments& a) {
       a.python.settings.set("set_default_dtype", cat(a.required("dtype").to<DType>()));
       return Value();
     },
     builds | Member::Sets},
    {"wrap_nested",
     [](Arguments& a) {
       const auto* value = a.required("expr").to<Expr>();
       return emit(Host::of(a), value, a.required("name").to_text());
     },
     builds},
};

using python::alias;

constexpr python::Namespace namespaces[] = {
    python::module("tvm.relax.frontend"),
    python::module("tvm.relax.frontend.nn", of_package),
    python::type("tvm.relax.frontend.nn.Tensor", of_tensor),
    python::type("tvm.relax.frontend.nn.Parameter", of_parameter, "tvm.relax.frontend.nn.Tensor"),
    alias("tvm.relax.frontend.nn.op", "tvm.relax.frontend.nn"),
    alias("tvm.relax.frontend.nn.core", "tvm.relax.frontend.nn"),
    alias("tvm.relax.frontend.nn.modules", "tvm.relax.frontend.nn"),
    alias("tvm.relax.frontend.nn.visitor", "tvm.relax.frontend.nn"),
};

std::string path_of(std::string_view name) { return cat("tvm.relax.frontend.nn.", name); }

}  // namespace

python::Namespaces tensors() { return namespaces; }

std::string_view Tensor::class_name() const {
  return is_parameter ? "tvm.relax.frontend.nn.Parameter" : "tvm.relax.frontend.nn.Tensor";
}

Tensor* parameter_in(const Value& value) {
  auto* tensor = value.as<Tensor>();
  return tensor && tensor->is_parameter ? tensor : nullptr;
}

Value make_parameter(Host& host, const Value& shape, const Value& dtype) {
  Tensor* made = tensor_of(
      placeholder("param", shape, dtype.is_none() ? default_dtype(host) : dtype.to<DType>()), true);
  made->attributes.set("data", {});
  made->attributes.set("attrs", make_object<python::Dict>());
  return made;
}

DType default_dtype(Host& host) {
  const Value* chosen = host.settings.find("set_default_dtype");
  return chosen ? python::known(*chosen).to<DType>() : dtypes::float32;
}

Scalars shape_in(const Value& value, FunctionRef<Scalar(Name)> variable) {
  if (!script::has_items(value))
    value.fail_expecting("a shape such as (2, 3), or (4,) for one axis");
  const List<Value> sizes = value.to_items();
  if (std::ssize(sizes) > limits::tensor_rank)
    fail_at(value.range, "a rank of ", sizes.size(), " is past the limit of ", limits::tensor_rank);
  return Scalars::of_each(sizes, [&](const Value& item) {
    const Scalar size =
        item.is_string() ? variable(item.to_string()) : item.to<Scalar>(dtypes::int64);
    if (!size->dtype.is_integer() || as_int(size).value_or(0) < 0)
      fail_at(item.range, "a size must be an integer and not negative, but this is ", size);
    return cast(size, dtypes::int64);
  });
}

Expr call(Arguments& caller, std::string_view op, Values operands, Keywords keywords) {
  Arguments arguments(caller.python, caller.callee, std::move(operands), std::move(keywords));
  const std::optional<Expr> made = script::call_operator(Host::of(caller), op, arguments);
  if (!made) unsupported("R.", op, " is not supported");
  return *made;
}

Value emit(Host& host, Expr value, std::string_view name) {
  const auto nested = host.deeper();
  if (!host.block_builder)
    fail("nn computes only inside export_tvm; call model.export_tvm(spec) to run this method");
  const auto* var = value->as<Var>();
  if (!var || !var->is_dataflow) var = host.block_builder->emit(host, value, name);
  if (!var->sinfo->is_tuple()) return tensor_of(var);
  Values fields;
  for (size_t i = 0; i < var->sinfo->fields.size(); ++i)
    fields.push_back(emit(host, tuple_item(var, i), cat(name, "_", i)));
  return Value::tuple(fields);
}

Expr result_in(Host& host, const Value& value) {
  const auto nested = host.deeper();
  host.spend(1);
  if (is_a(host, value, "Object")) return host.attribute(value, "_expr").to<Expr>();
  if (!value.is_sequence())
    return python::known(value)
        .expect<Tensor>("an nn.Tensor, or a tuple of them, as the method's result")
        .expr;
  return tuple_expr(
      map_each(value.to_items(), [&](const Value& field) { return result_in(host, field); }));
}

Value apply(Arguments& caller, std::string_view function, Values positional, Keywords keywords) {
  Arguments arguments(caller.python, function, std::move(positional), std::move(keywords));
  return caller.python.call(member(Host::of(caller), function), arguments);
}

Value member(Host& host, std::string_view name) { return host.import_path(path_of(name)); }

bool is_a(Host& host, const Value& value, std::string_view type) {
  return value.as<python::Instance>() && host.is_instance(value, path_of(type));
}

}  // namespace relax::library::nn

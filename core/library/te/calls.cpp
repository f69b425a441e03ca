// `call_te` and `emit_te`: a function of tensors is run on placeholders for some Relax values, and what
// it computes becomes a PrimFunc of the module.
#include "core/library/te/calls.h"

#include "core/library/building/block_builder.h"
#include "core/library/nn/tensor.h"
#include "core/library/te/prim_func.h"
#include "core/ops/calls.h"
#include "core/python/iteration.h"

namespace relax::library::te {
namespace {

class KernelCall {
 public:
  KernelCall(Host& host, Builder& builder) : host_(host), builder_(builder) {}

  // With a placeholder for each Relax tensor in it.
  Value convert(const Value& value) {
    const auto nested = host_.deeper();
    host_.spend(1);
    if (value.is_sequence()) {
      Values items = map_each(value.to_items(), [&](const Value& item) { return convert(item); });
      return value.is_list() ? Value::list(std::move(items)) : Value::tuple(items);
    }
    if (const auto* dict = value.as<python::Dict>()) {
      auto* converted = python::copy_of(host_, *dict);
      for (const auto& entry : dict->entries())
        converted->set(host_, entry.key, convert(entry.value));
      return converted;
    }
    if (const auto* size = value.as<Scalar>()) note_sizes({*size});
    if (!value.as<Expr>() && !value.as<nn::Tensor>()) return value;
    return located(value.range, [&] {
      return convert(BlockBuilder(builder_).normalize(host_, value.to<Expr>()));
    });
  }

  Expr call(const std::vector<Tensor>& results, Name name, Attrs attrs) {
    Values params = params_;
    std::vector<Buffer> buffers = buffers_;
    std::vector<StructInfo> types;
    for (const Tensor result : results) {
      if (!Graph::of(host_).writers.contains(result.buffer))
        fail("the function gives ", result.buffer->name,
             " as it got it; a kernel must compute its result, as topi.identity does");
      params.emplace_back(result);
      buffers.push_back(result.buffer);
      note_sizes(result.shape());
      const Scalars shape =
          rewrite_each(result.shape(), [](Scalar size) { return cast(size, dtypes::int64); });
      types.push_back(tensor_sinfo(shape, result.buffer->dtype, vdevice_));
    }
    // The caller passes each size that no shape gives.
    std::erase_if(sizes_, [&](Scalar size) {
      return std::ranges::any_of(buffers,
                                 [&](Buffer buffer) { return contains(buffer->shape, size); });
    });
    params.insert(params.end(), sizes_.begin(), sizes_.end());

    const Origins origins = builder_.origins.empty() ? host_.origins_here() : builder_.origins;
    const PrimFunc* kernel = create_prim_func(host_, params, dtypes::int64, attrs, origins);
    std::vector<Expr> args{builder_.add_function(kernel, without_dots(name)),
                           tuple_expr(operands_)};
    if (!sizes_.empty()) args.push_back(shape_expr(sizes_));
    return call_op(ops::call_tir, args, {}, {types.size() == 1 ? types[0] : tuple_sinfo(types)});
  }

 private:
  Value convert(Expr value) {
    const StructInfo type = value->sinfo;
    if (const auto* tuple = value->as<Tuple>())
      return convert(Value::list(script::tuple_of(tuple->fields).to_items().to_vector()));
    if (type->kind == StructKind::Shape && type->dims)
      return convert(Value::list(script::tuple_of(*type->dims).to_items().to_vector()));
    if (type->value) return convert(Value(type->value));
    const bool is_number = type->kind == StructKind::Prim;
    if (!is_number && (!type->is_tensor() || !type->dims || type->dtype.is_void()))
      fail("a kernel needs the shape and the dtype of each tensor, but this is ", type,
           "; give them with match_cast");

    const auto* var = value->as<Var>();
    const size_t position = operands_.size();
    const std::string by_position =
        position < 26 ? cat(static_cast<char>('A' + position)) : cat("tensor_input_", position);
    const Name name = var ? var->name : Name(by_position);
    operands_.push_back(value);
    if (is_number) return params_.emplace_back(scalar_var(name, type->dtype));
    if (vdevice_.empty()) vdevice_ = type->vdevice;
    note_sizes(*type->dims);
    return params_.emplace_back(
        Tensor{buffers_.emplace_back(placeholder(name, *type->dims, type->dtype).buffer)});
  }

  void note_sizes(Scalars sizes) {
    for (const Scalar size : sizes) {
      for_each_node(size, [&](Scalar node) {
        if (is_var(node) && !contains(sizes_, node)) sizes_.push_back(node);
      });
    }
  }

  Host& host_;
  Builder& builder_;
  std::vector<Expr> operands_;
  Values params_;  // One for each operand.
  std::vector<Buffer> buffers_;
  std::vector<Scalar> sizes_;
  Name vdevice_;
};

std::optional<Value> take_keyword(Arguments& a, std::string_view name) {
  const auto found = std::ranges::find(a.keywords, name, &Arguments::Keyword::name);
  if (found == a.keywords.end()) return std::nullopt;
  const Value value = found->value;
  a.keywords.erase(found);
  return value.is_none() ? std::nullopt : std::optional(value);
}

Expr call_te(Arguments& a, Builder& builder) {
  const Name name = take_keyword(a, "primfunc_name_hint").value_or("").to_string();
  const auto attrs = take_keyword(a, "primfunc_attrs").value_or(Value()).to<Attrs>();
  const Value function = a.required("func");
  return te::call_te(builder, function, a.remaining(), name, attrs);
}

constexpr int builds = Member::Mutates | Member::BuildsIr;
constexpr Member of_builder[] = {
    {"call_te", [](Arguments& a) -> Value { return call_te(a, a.self<BlockBuilder>().builder); },
     builds},
    {"emit_te",
     [](Arguments& a) -> Value {
       BlockBuilder& self = a.self<BlockBuilder>();
       const Name name = take_keyword(a, "name_hint").value_or("").to_string();
       return self.emit(Host::of(a), call_te(a, self.builder), name);
     },
     builds},
};

Value in_tvmscript(Arguments& a) {
  Builder& builder = Host::of(a).open_builder();
  if (!builder.is_in_scope()) fail(a.callee, " can be used only inside a Relax function");
  return call_te(a, builder);
}
constexpr Member of_script[] = {{"emit_te", in_tvmscript, Member::BuildsIr}};

constexpr python::Namespace namespaces[] = {
    python::type("tvm.relax.BlockBuilder", of_builder),
    python::module("R", of_script),
};

}  // namespace

python::Namespaces calls() { return namespaces; }

Expr call_te(Builder& builder, const Value& function, Arguments arguments, Name name, Attrs attrs) {
  Host& host = Host::of(arguments);
  KernelCall kernel(host, builder);
  for (Value& argument : arguments.positional) argument = kernel.convert(argument);
  for (Arguments::Keyword& keyword : arguments.keywords)
    keyword.value = kernel.convert(keyword.value);
  const auto tensors = map_each(host.call(function, arguments).to_items(), [](const Value& result) {
    return python::known(result).expect<Tensor>("a te.Tensor from the function");
  });
  if (tensors.empty()) fail("the function gives no tensor");
  if (name.empty()) name = host.attribute(function, "__name__").to_string();
  return kernel.call(tensors, name, attrs);
}

}  // namespace relax::library::te

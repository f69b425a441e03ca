// What follows a dot: `cls.f`, `A.data`, `x.struct_info.shape`, and methods such as
// `x.astype(...)`.

#include "core/ir/scalar_ops.h"
#include "core/ops/registry.h"
#include "core/script/read/evaluator.h"
#include "core/script/read/libraries.h"

namespace relax::script {
namespace {

Value listed(Scalars sizes) {
  return Items{map_each(sizes, [](Scalar size) { return Value(size); })};
}

std::optional<Value> member_of(Buffer buffer, std::string_view member) {
  if (member == "data") return buffer->data;
  if (member == "shape") return listed(buffer->shape);
  if (member == "strides") return listed(buffer->strides);
  if (member == "dtype") return Name(cat(buffer->dtype));
  if (member == "elem_offset") return buffer->elem_offset ? Value(buffer->elem_offset) : Value(0);
  return std::nullopt;
}

std::optional<Value> member_of(StructInfo sinfo, std::string_view member) {
  if ((member == "shape" || member == "values") && sinfo->dims) return listed(*sinfo->dims);
  if (member == "dtype") return Name(cat(sinfo->dtype));
  if (member == "ndim") return int64_t{sinfo->ndim};
  return std::nullopt;
}

// The same memory with another dtype, or another shape.
Buffer view_of(Buffer buffer, Name name, Arguments& arguments) {
  BufferNode view = *buffer;
  view.name = name;
  const std::vector<Value> values = arguments.rest();
  if (values.size() == 1 && values[0].as<Name>()) {
    view.dtype = values[0].to_dtype();
    if (view.dtype.bytes() != buffer->dtype.bytes())
      unsupported("a view with a dtype of another width is not supported");
  } else {
    view.shape = Value(Items{values}).to_scalars();
    for (const Scalar size : view.shape) {
      if (!size->dtype.is_integer() || as_int(size).value_or(0) < 0)
        unsupported("this size of a view is not supported; write each size out");
    }
  }
  return make_buffer(view);
}

// A vector access that only some lanes take part in is an intrinsic around the plain load.
Scalar vector_access(Buffer buffer, std::string_view method, Arguments& arguments) {
  const Scalars indices = arguments.required("begin").to_scalars();
  if (indices.size() != buffer->shape.size())
    fail(buffer->name, " has ", counted(buffer->shape.size(), "dimension"), ", but is given ",
         indices.size(), " here");
  std::vector operands{load(buffer, indices)};
  if (method == "vstore") operands.push_back(arguments.required("value").to_scalar());
  const auto predicate = arguments.optional("predicate");
  if (!predicate)
    unsupported(method, " without a predicate is not supported; index the buffer with a slice");
  operands.push_back(predicate->to_scalar());
  return intrinsic(method, method == "vload" ? operands[0]->dtype : DType(), operands);
}

// The pointer that an external function is given, with what it may read (1) and write (2).
Scalar access_pointer(Buffer buffer, Arguments& arguments) {
  const Value mask = arguments.required("access_mask");
  const auto has = [&](char letter) { return contains(mask.to_string(), letter) ? 1 : 0; };
  const int64_t access = mask.as<Name>() ? has('r') + 2 * has('w') : mask.to_int();
  arguments.optional("ptr_type");
  if (arguments.get("content_lanes", 1).to_int() != 1)
    unsupported("content_lanes is not supported");
  const Scalar offset = arguments.get("offset", 0).to_scalar();
  Scalar size = int_imm(1, dtypes::int32);
  for (const Scalar extent : buffer->shape) size = size * extent;
  if (!buffer->strides.empty() && !buffer->shape.empty())
    size = buffer->strides[0] * buffer->shape[0];
  return intrinsic(
      "tvm_access_ptr", dtypes::handle,
      {intrinsic("type_annotation", buffer->dtype, {}), buffer->data,
       buffer->elem_offset ? buffer->elem_offset + offset : offset,
       arguments.get("extent", size - offset).to_scalar(), int_imm(access, dtypes::int32)});
}

}  // namespace

Value read_member(Evaluator& evaluator, const Value& owner, std::string_view member) {
  if (const auto* path = owner.as<Path>()) {
    const Name full = cat(path->text, ".", member);
    return library_constant(full).value_or(Path{full});
  }
  if (owner.as<ModuleClass>()) {
    const Module& module = evaluator.builder.module();
    const Expr function = module.find(member);
    if (!function)
      fail("the module has no function ", member, did_you_mean(member, module.names()));
    return Expr{global_var(member, function->sinfo)};
  }
  std::optional<Value> value;
  if (const auto* buffer = owner.as<Buffer>()) value = member_of(*buffer, member);
  if (owner.as<Scalar>() && (member == "dtype" || member == "ty"))
    value = Name(cat(owner.to_scalar()->dtype));
  if (const auto* sinfo = owner.as<StructInfo>()) value = member_of(*sinfo, member);
  if (const auto* expr = owner.as<Expr>();
      expr && (*expr)->sinfo && our_spelling(evaluator.dialect, member) == "struct_info")
    value = (*expr)->sinfo;
  if (!value) unsupported("the attribute .", member, " of ", owner.describe(), " is not supported");
  return *value;
}

Value call_method(Evaluator& evaluator, const Value& owner, Arguments& arguments) {
  const std::string_view method = arguments.callee();
  if (const auto* buffer = owner.as<Buffer>()) {
    if (method == "view") return view_of(*buffer, evaluator.assigned_name, arguments);
    if (method == "access_ptr") return access_pointer(*buffer, arguments);
    if (method == "vload" || method == "vstore") return vector_access(*buffer, method, arguments);
  }
  if (owner.as<Scalar>() && method == "astype")
    return cast(owner.to_scalar(), arguments.required("dtype").to_dtype());
  if (owner.as<Expr>() && method == "astype") {
    const Op& astype = op_named("astype");
    return Expr{
        call_op(astype, {owner.to_expr()},
                complete_attrs(astype, {{"dtype", arguments.required("dtype").to_dtype()}}))};
  }
  if (owner.as<Expr>() && !owner.to_expr()->as<Var>() && method == "reshape")
    return Expr{reshaped(array_in(owner), arguments.rest())};
  unsupported("the method .", method, " of ", owner.describe(), " is not supported");
}

}  // namespace relax::script

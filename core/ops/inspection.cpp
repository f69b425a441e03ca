#include "core/ops/inspection.h"

#include "core/builder/builder.h"
#include "core/ops/inference.h"

namespace relax::ops {
namespace {

constexpr DType uint16{DType::Code::UInt, 16};
constexpr DType uint64{DType::Code::UInt, 64};

// The numbers by which T.tvm_struct_get knows the fields of a DLTensor.
enum class Field : uint8_t { Shape = 2, Strides, Rank, Code, Bits, Lanes, ByteOffset };

// Writes a kernel that takes a DLTensor and returns a number.
class Inspector {
 public:
  Scalar let(Name name, Scalar value) { return define(scalar_var(name, value->dtype), value); }
  Scalar field(Name name, Field field, DType dtype) { return let(name, read(field, dtype)); }
  // A field that points to one integer for each axis.
  Scalar pointer(Name name, Field field) {
    const Buffer target = make_buffer({.name = name, .dtype = dtypes::int64});
    return define(
        make_scalar(
            {.kind = ScalarKind::Var, .dtype = dtypes::handle, .name = name, .buffer = target}),
        read(field, dtypes::handle));
  }
  Buffer declare(const BufferNode& node) {
    const Buffer buffer = make_buffer(node);
    const auto form = node.data ? Declare::Form::Alias : Declare::Form::Allocation;
    add(make(Declare{{}, buffer, form}));
    return buffer;
  }
  void add(Stmt stmt) { stmts_.push_back(stmt); }
  void give(Scalar value) {
    add(make(Evaluate{{}, intrinsic(intrinsics::ret, value->dtype, {value})}));
  }
  Stmt nested(FunctionRef<void()> write) {
    const ScopedValue inner(stmts_, {});
    write();
    return sequence(stmts_);
  }

  // Adds the parameter `axis` and checks it. Gives it, and the rank.
  std::pair<Scalar, Scalar> take_axis() {
    const Scalar axis = scalar_var("axis");
    params_.push_back({axis});
    add(make(
        Assert{{}, int_imm(0) <= axis, "RuntimeError", {"Specified axis may not be negative"}}));
    const Scalar rank = field("ndim", Field::Rank, dtypes::int32);
    add(make(Assert{{},
                    axis < rank,
                    "RuntimeError",
                    {"Specified axis may not be larger than the tensor's dimensionality"}}));
    return {axis, rank};
  }

  Expr finish(DType result, bool is_plain) const {
    Attrs attrs{{"tirx.is_host_func", true}, {"tirx.is_scheduled", true}};
    if (is_plain) attrs = attrs.with(plain_tirx_attr, true);
    return make_prim_func(params_, sequence(stmts_), attrs, result);
  }

 private:
  Scalar read(Field field, DType dtype) const {
    return intrinsic("tvm_struct_get", dtype,
                     {params_[0].var, int_imm(0, dtypes::int32),
                      int_imm(static_cast<int64_t>(field), dtypes::int32)});
  }
  Scalar define(Scalar var, Scalar value) {
    add(make(Let{{}, var, value}));
    return var;
  }

  std::vector<KernelParam> params_{{scalar_var("dlpack_handle", dtypes::handle)}};
  std::vector<Stmt> stmts_;
};

Expr field_kernel(Field field, DType dtype) {
  Inspector k;
  k.give(k.field("value", field, dtype));
  return k.finish(dtype, true);
}

Expr size_kernel() {
  Inspector k;
  const auto [axis, rank] = k.take_axis();
  const Buffer shape = k.declare({.name = "shape",
                                  .dtype = dtypes::int64,
                                  .shape = {rank},
                                  .data = k.pointer("shape", Field::Shape),
                                  .options = {{"layout", Attr()}}});
  k.give(k.let("extent", load(shape, {axis})));
  return k.finish(dtypes::int64, true);
}

// A tensor without strides is row-major.
Expr stride_kernel() {
  Inspector k;
  const auto checked = k.take_axis();
  const Scalar axis = checked.first;
  const Scalar rank = checked.second;
  const auto per_axis = [&](Name name, Scalar data) {
    return k.declare({.name = name, .dtype = dtypes::int64, .shape = {rank}, .data = data});
  };
  const Scalar strides = k.pointer("strides_ptr", Field::Strides);
  const Stmt from_shape = k.nested([&] {
    const Buffer shape = per_axis("shape", k.pointer("shape_ptr", Field::Shape));
    const Buffer product = k.declare({.name = "product", .dtype = dtypes::int64});
    k.add(make(Store{{}, product, {}, int_imm(1)}));
    const Scalar step = scalar_var("dim_offset");
    const Stmt multiply = k.nested([&] {
      const Scalar size = load(shape, {k.let("dim", step + (axis + 1))});
      k.add(make(Store{{}, product, {}, load(product, {}) * size}));
    });
    k.add(make(For{{}, step, {int_imm(0), rank - axis - 1}, multiply}));
    k.give(load(product, {}));
  });
  const Stmt stored =
      k.nested([&] { k.give(k.let("stride", load(per_axis("strides", strides), {axis}))); });
  k.add(make(IfElse{{}, intrinsic("isnullptr", dtypes::boolean, {strides}), from_shape, stored}));
  return k.finish(dtypes::int64, false);
}

Expr offset_kernel(bool in_elements) {
  Inspector k;
  Scalar offset = k.field("byte_offset", Field::ByteOffset, uint64);
  if (in_elements) {
    const Scalar bits = cast(k.field("scalar_bits", Field::Bits, dtypes::uint8), uint64);
    const Scalar lanes = cast(k.field("lanes", Field::Lanes, uint16), uint64);
    const Scalar bytes = k.let("bytes_per_element", floor_div(bits * lanes + 8 - 1, 8));
    offset = k.let("elem_offset", floor_div(offset, bytes));
  }
  k.give(offset);
  return k.finish(uint64, false);
}

Expr kernel_for(std::string_view property, DType dtype) {
  if (property == "shape_i") return size_kernel();
  if (property == "stride_i") return stride_kernel();
  if (property == "ndim") return field_kernel(Field::Rank, dtype);
  if (property == "dtype_code") return field_kernel(Field::Code, dtype);
  if (property == "dtype_bits") return field_kernel(Field::Bits, dtype);
  if (property == "dtype_lanes") return field_kernel(Field::Lanes, dtype);
  return offset_kernel(property == "elem_offset");
}

Expr expand(const Call* call, Builder& builder) {
  if (call->sinfo->value) return prim_value(call->sinfo->value);
  const std::string_view property = call->op->name.substr(call->op->name.find('_') + 1);
  const Expr kernel = kernel_for(property, call->sinfo->dtype);
  return call_function(builder.add_function(kernel, cat("_get_tensor_", property)), call->args);
}

StructInfo number_if(bool is_known, int64_t value, DType dtype) {
  return is_known ? prim_sinfo(int_imm(value, dtype)) : prim_sinfo(dtype);
}

// The sizes from the axis on, where both are known.
std::optional<Scalars> sizes_from_axis(const CallSite& site) {
  const StructInfo tensor = site.tensor(0);
  const StructInfo given = prim_operand(site, 1);
  if (!given->dtype.is_integer()) site.fail("needs an integer as its axis, but got ", given);
  const auto axis = given->value ? as_int(given->value) : std::nullopt;
  if (!axis) return std::nullopt;
  if (*axis < 0 || (has_rank(tensor) && *axis >= tensor->ndim))
    site.fail("counts axes from 0, and ", tensor, " has no axis ", *axis);
  if (!tensor->dims) return std::nullopt;
  return tensor->dims->slice(static_cast<size_t>(*axis), tensor->dims->size());
}

StructInfo infer_size(const CallSite& site) {
  const auto sizes = sizes_from_axis(site);
  return sizes ? prim_sinfo(sizes->front()) : prim_sinfo(dtypes::int64);
}

StructInfo infer_stride(const CallSite& site) {
  const auto sizes = sizes_from_axis(site);
  return sizes ? prim_sinfo(product_of(sizes->slice(1, sizes->size()))) : prim_sinfo(dtypes::int64);
}

StructInfo infer_rank(const CallSite& site) {
  return number_if(has_rank(site.tensor(0)), site.tensor(0)->ndim, dtypes::int32);
}

StructInfo infer_dtype_part(const CallSite& site) {
  const DType dtype = site.tensor(0)->dtype;
  const std::string_view name = site.call->op->name;
  if (name.ends_with("lanes")) return number_if(!dtype.is_void(), dtype.lanes, uint16);
  return number_if(!dtype.is_void(), name.ends_with("bits") ? dtype.bits : dlpack_code(dtype),
                   dtypes::uint8);
}

// No type says where a tensor begins: it may be a view.
StructInfo infer_offset(const CallSite& site) {
  site.tensor(0);
  return prim_sinfo(uint64);
}

Op inspection(std::string_view name, std::string_view summary,
              StructInfo (*infer)(const CallSite&)) {
  Op op{.name = name, .summary = summary, .inputs = {"tensor"}, .infer = infer, .expand = expand};
  if (name.ends_with("_i")) op.inputs.emplace_back("axis");
  return op;
}

}  // namespace

int64_t dlpack_code(DType dtype) {
  switch (dtype.code) {
    case DType::Code::Int: return 0;
    case DType::Code::UInt: return 1;
    case DType::Code::Float: return 2;
    case DType::Code::BFloat: return 4;
    case DType::Code::Bool: return 6;
    case DType::Code::Float8E4M3: return 10;
    case DType::Code::Float8E5M2: return 12;
    case DType::Code::Float4E2M1: return 17;
    default: return 3;
  }
}

std::vector<const Op*> inspection_ops() {
  static const std::vector<Op> records{
      inspection("inspect.tensor_shape_i", "One size of a tensor: x.shape[i].", infer_size),
      inspection("inspect.tensor_stride_i", "The step along one axis: x.strides[i].", infer_stride),
      inspection("inspect.tensor_ndim", "A tensor's rank: x.ndim.", infer_rank),
      inspection("inspect.tensor_dtype_code", "DLPack's number for the kind of element.",
                 infer_dtype_part),
      inspection("inspect.tensor_dtype_bits", "The bits in one lane of an element.",
                 infer_dtype_part),
      inspection("inspect.tensor_dtype_lanes", "The lanes of an element.", infer_dtype_part),
      inspection("inspect.tensor_byte_offset", "Where a tensor begins in its memory, in bytes.",
                 infer_offset),
      inspection("inspect.tensor_elem_offset", "Where a tensor begins in its memory, in elements.",
                 infer_offset),
  };
  return map_each(records, [](const Op& op) { return &op; });
}

}  // namespace relax::ops

#include "core/ir/expr.h"

#include <unordered_set>

#include "core/ir/tir_rewriter.h"

namespace relax {
namespace {

StructInfo sinfo_of(const KernelParam& param) {
  if (param.buffer) return tensor_sinfo(param.buffer->shape, param.buffer->dtype);
  return param.var->dtype.is_handle() ? object_sinfo() : prim_sinfo(param.var->dtype);
}

// Whether a kernel writes to memory that it is given, or calls out to what might.
bool writes_outside(Stmt body) {
  std::unordered_set<Buffer> own;
  bool found = false;
  for_each_stmt(body, [&](Stmt stmt) {
    if (const auto* block = stmt->as<Block>())
      own.insert(block->allocations.begin(), block->allocations.end());
    if (const auto* declare = stmt->as<Declare>(); declare && declare->form != Declare::Form::Alias)
      own.insert(declare->buffer);
    if (const auto* store = stmt->as<Store>(); store && !own.contains(store->buffer)) found = true;
    if (const auto* evaluate = stmt->as<Evaluate>();
        evaluate && evaluate->value->kind == ScalarKind::Call) {
      found = found || !is_call(evaluate->value, intrinsics::ret);
    }
  });
  return found;
}

}  // namespace

const Var* make_var(Name name, StructInfo sinfo, bool is_dataflow) {
  return make(Var{sinfo, name, is_dataflow});
}

const GlobalVar* global_var(Name name, StructInfo sinfo) { return make(GlobalVar{sinfo, name}); }

const Constant* constant(const TensorData& data) {
  if (data.dtype.is_handle() || data.dtype.is_void())
    unsupported("a constant of dtype ", data.dtype, " is not supported");
  const auto dims = map_each(data.shape, [](int64_t size) { return int_imm(size); });
  return make(Constant{tensor_sinfo(dims, data.dtype), data});
}

const Constant* scalar_constant(Scalar value) {
  return constant(TensorData::of(value->dtype, {}, {value}));
}

const ShapeExpr* shape_expr(Scalars dims) {
  const StructInfo sinfo = shape_sinfo(dims);
  return make(ShapeExpr{sinfo, sinfo->dims.value_or(dims)});
}

const PrimValue* prim_value(Scalar value) { return make(PrimValue{prim_sinfo(value), value}); }

const StringValue* string_value(Name value) { return make(StringValue{object_sinfo(), value}); }

const DTypeValue* dtype_value(DType value) { return make(DTypeValue{object_sinfo(), value}); }

const ExternFunc* extern_func(Name symbol) {
  return make(ExternFunc{opaque_func_sinfo(object_sinfo(), false), symbol});
}

List<StructInfo> types_of(Exprs values) {
  return List<StructInfo>::of_each(values, [](Expr value) { return value->sinfo; });
}

const Tuple* tuple_expr(Exprs fields) {
  const List<StructInfo> types = types_of(fields);
  return make(Tuple{contains(types, nullptr) ? nullptr : tuple_sinfo(types), fields});
}

const TupleItem* tuple_item(Expr tuple, size_t index) { return make(TupleItem{{}, tuple, index}); }

const Call* call_op(const Op& op, Exprs args, Attrs attrs, List<StructInfo> sinfo_args) {
  return make(Call{{}, &op, nullptr, args, attrs, sinfo_args});
}

const Call* call_function(Expr callee, Exprs args, List<StructInfo> sinfo_args) {
  return make(Call{{}, nullptr, callee, args, {}, sinfo_args});
}

const Function* make_function(List<const Var*> params, const Seq* body, StructInfo result,
                              bool is_pure, Attrs attrs, Origins origins) {
  const auto types = map_each(params, [](const Var* param) { return param->sinfo; });
  // One that a pass has made comes from where its first binding does.
  if (origins.empty() && !body->blocks.empty() && !body->blocks[0].bindings.empty())
    origins = body->blocks[0].bindings[0].origins;
  return make(Function{func_sinfo(types, result, is_pure), params, body, attrs, origins});
}

const PrimFunc* make_prim_func(List<KernelParam> params, Stmt body, Attrs attrs, DType result_dtype,
                               Origins origins) {
  const bool is_pure = !writes_outside(body);
  const StructInfo result = result_dtype.is_void() ? tuple_sinfo({}) : prim_sinfo(result_dtype);
  return make(PrimFunc{func_sinfo(map_each(params, sinfo_of), result, is_pure), params, body, attrs,
                       result_dtype, origins});
}

const Call* as_call_of(const Op& op, Expr expr) {
  const auto* call = expr->as<Call>();
  return call && call->op == &op ? call : nullptr;
}

Attrs attrs_of(Expr function) {
  if (const auto* relax_function = function->as<Function>()) return relax_function->attrs;
  if (const auto* kernel = function->as<PrimFunc>()) return kernel->attrs;
  return {};
}

Expr with_attrs(Expr function, Attrs attrs) {
  const auto copy = [&](auto node) -> Expr {
    node.attrs = attrs;
    return make(node);
  };
  if (const auto* relax_function = function->as<Function>()) return copy(*relax_function);
  if (const auto* kernel = function->as<PrimFunc>()) return copy(*kernel);
  return function;
}

}  // namespace relax

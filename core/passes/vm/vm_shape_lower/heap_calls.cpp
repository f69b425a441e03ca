#include "core/passes/vm/vm_shape_lower/heap_calls.h"

#include "core/builder/subtyping.h"
#include "core/ir/spelling.h"
#include "core/ops/runtime.h"
#include "core/passes/memory/allocation.h"
#include "core/passes/vm/builtins.h"

namespace relax::passes {
namespace {

// The runtime takes each size as two integers: one of these codes, then a literal or a slot.
enum MatchCode : uint8_t { CompareWithLiteral, StoreInSlot, Skip, CompareWithSlot };
enum MakeCode : uint8_t { UseLiteral, LoadSlot };

[[noreturn]] void fail_on_unknown(Scalar size) {
  if (size->dtype != dtypes::int64)
    fail("the shape heap holds only int64, but ", size, " is ", size->dtype,
         "; run ComputePrimValue first");
  fail("nothing gives the size ", size, " a value by this point");
}

Expr allocation_of(const ShapeHeap& heap) {
  if (heap.size() == 0) return call_op(ops::null_value, {});
  return call_builtin_with_machine("alloc_shape_heap",
                                   {int_value(static_cast<int64_t>(heap.size()))},
                                   tensor_sinfo_of_rank(1, dtypes::int64));
}

Expr field_of(Expr value, size_t index) {
  if (const auto* tuple = value->as<Tuple>()) return tuple->fields[index];
  if (value->sinfo->is_tuple()) return make(TupleItem{value->sinfo->fields[index], value, index});
  Call read = *call_builtin("tuple_getitem", {value, int_value(static_cast<int64_t>(index))},
                            object_sinfo());
  read.sinfo = object_sinfo();
  return make(read);
}

}  // namespace

HeapCalls::HeapCalls(Builder& builder, ShapeHeap& heap)
    : builder_(builder), heap_(heap), heap_var_(builder.emit(allocation_of(heap), "shape_heap")) {}

Expr HeapCalls::number(int64_t value) {
  Expr& node = numbers_[value];
  if (!node) node = int_value(value);
  return node;
}

void HeapCalls::add_pair(std::vector<Expr>& args, int64_t code, int64_t operand) {
  args.push_back(number(code));
  args.push_back(number(operand));
}

void HeapCalls::emit_effect(std::string_view builtin, Exprs args) {
  builder_.emit(call_builtin(builtin, args, tuple_sinfo({})), "_");
}

void HeapCalls::check(Expr value, StructInfo type, Rigour rigour, Expr explanation) {
  const auto needs = [&](StructInfo outline) {
    return rigour != Rigour::Unproved || !is_subtype(value->sinfo, outline);
  };
  if (!needs(type)) return;
  const Expr rank = int_value(type->ndim);
  switch (type->kind) {
    case StructKind::Object: return;
    case StructKind::Tuple: return check_tuple(value, type, rigour, explanation);
    case StructKind::Func:
      if (rigour != Rigour::Unproved || value->sinfo->kind != StructKind::Func)
        emit_effect("check_func_info", {value, explanation});
      return;
    case StructKind::Prim:
      if (needs(prim_sinfo(type->dtype)))
        emit_effect("check_prim_value_info", {value, dtype_value(type->dtype), explanation});
      if (type->value) matches_.push_back({value, {type->value}, explanation});
      return;
    case StructKind::Shape:
      if (needs(shape_sinfo_of_rank(type->ndim)))
        emit_effect("check_shape_info", {value, rank, explanation});
      break;
    case StructKind::Tensor:
      if (type->shape_var) {
        unsupported("checking a tensor against the shape in ", type->shape_var->name,
                    " is not supported, in TVM 0.25 either; name its sizes with R.match_cast");
      }
      if (rigour == Rigour::Weights && type->dims && as_ints(*type->dims)) return;
      if (needs(tensor_sinfo_of_rank(type->ndim, type->dtype)))
        emit_effect("check_tensor_info", {value, rank, dtype_value(type->dtype), explanation});
      break;
  }
  if (type->dims) matches_.push_back({value, *type->dims, explanation});
}

void HeapCalls::check_tuple(Expr value, StructInfo type, Rigour rigour, Expr explanation) {
  const StructInfo known = value->sinfo;
  if (known->is_tuple() && known->fields.size() != type->fields.size())
    fail("a value of type ", known, " can never be ", type);
  if (rigour != Rigour::Unproved || !known->is_tuple())
    emit_effect("check_tuple_info", {value, int_value(std::ssize(type->fields)), explanation});
  for (size_t i = 0; i < type->fields.size(); ++i)
    check(field_of(value, i), type->fields[i], rigour, explanation);
}

// A size such as `n + 1` can be compared only once `n` is stored and a kernel has added 1, so
// such a match is made twice.
void HeapCalls::emit_matches() {
  std::vector<Match> unfinished;
  for (const Match& match : std::exchange(matches_, {})) {
    if (emit_match(match)) unfinished.push_back(match);
  }
  if (const PrimFunc* kernel = heap_.take_kernel())
    builder_.emit(call_function(builder_.add_function(kernel, "shape_func"), {heap_var_}), "_");
  for (const Match& match : unfinished) {
    if (const Scalar skipped = emit_match(match)) fail_on_unknown(skipped);
  }
}

Scalar HeapCalls::emit_match(const Match& match) {
  const bool is_scalar = match.value->sinfo->kind == StructKind::Prim;
  std::vector<Expr> args{match.value, heap_var_};
  if (!is_scalar) args.push_back(int_value(std::ssize(match.sizes)));
  std::vector<Scalar> skipped;
  for (const Scalar size : match.sizes) {
    if (const auto literal = as_int(size)) {
      add_pair(args, CompareWithLiteral, *literal);
    } else if (const size_t slot = heap_.slot_of(size); heap_.is_filled(slot)) {
      add_pair(args, CompareWithSlot, static_cast<int64_t>(slot));
    } else if (is_var(size)) {
      add_pair(args, StoreInSlot, static_cast<int64_t>(slot));
      heap_.fill(slot);
    } else {
      add_pair(args, Skip, 0);
      skipped.push_back(size);
    }
  }
  args.push_back(match.explanation);
  if (skipped.size() < match.sizes.size())
    emit_effect(is_scalar ? "match_prim_value" : "match_shape", args);
  return skipped.empty() ? Scalar() : skipped[0];
}

Expr HeapCalls::make_shape(const ShapeExpr* shape) {
  std::vector<Expr> args{heap_var_, number(shape->sinfo->ndim)};
  args.reserve(2 + 2 * shape->dims.size());
  for (const Scalar size : shape->dims) add_recipe(args, size);
  return call_builtin("make_shape", args, shape_sinfo_of_rank(shape->sinfo->ndim));
}

Expr HeapCalls::make_prim_value(const PrimValue* prim) {
  std::vector<Expr> args{heap_var_};
  add_recipe(args, prim->value);
  return call_builtin("make_prim_value", args, prim->sinfo);
}

void HeapCalls::add_recipe(std::vector<Expr>& args, Scalar size) {
  if (const auto literal = as_int(size)) return add_pair(args, UseLiteral, *literal);
  const size_t slot = heap_.slot_of(size);
  if (!heap_.is_filled(slot)) fail_on_unknown(size);
  add_pair(args, LoadSlot, static_cast<int64_t>(slot));
}

}  // namespace relax::passes

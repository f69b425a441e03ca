#include "core/ops/legalize_call.h"

#include <algorithm>

#include "core/ir/structural_key.h"
#include "core/ops/calls.h"
#include "core/ops/loop_kernel.h"

namespace relax {
namespace {

// Equal for two calls that lower to the same kernel.
std::string kernel_key(const Call* call) {
  std::vector<Expr> folded;
  for (const Expr operand : flat_operands(call))
    folded.push_back(is_read_when_lowering(operand) ? operand : tuple_expr({}));
  return structural_key(call_op(*call->op, folded, call->attrs, types_of(call->args)));
}

// Has an error in `work` name the operator, unless it does already.
void blaming(const Op& op, FunctionRef<void()> work) {
  try {
    work();
  } catch (Diagnostic& error) {
    const std::string subject = cat("R.", op.name);
    if (!error.message.starts_with(subject))
      error.message = cat(subject, " cannot be lowered: ", error.message);
    throw;
  }
}

}  // namespace

bool has_known_shape(StructInfo sinfo) {
  if (sinfo->is_tuple()) return std::ranges::all_of(sinfo->fields, has_known_shape);
  return sinfo->kind == StructKind::Prim || sinfo->dims.has_value();
}

bool has_known_operands(const Call* call) {
  return std::ranges::all_of(call->args, [](Expr arg) { return has_known_shape(arg->sinfo); });
}

Expr Legalizer::legalize(const Call* call) {
  reason_ = "it has no lowering, in TVM 0.25 either";
  if (!call->op) return call;
  const auto formula =
      purpose_ == Purpose::Running && call->op->run ? call->op->run : call->op->lower;
  if (call->op->expand) {
    const Expr expanded = call->op->expand(call, builder_);
    if (expanded != call) return legalize_nested(expanded);
  } else if (!formula) {
    return call;
  }

  if (!has_known_operands(call)) {
    reason_ = "the shape of an operand is not known; R.match_cast can give its sizes names";
  } else if (!has_known_shape(call->sinfo)) {
    reason_ = "the shape of its result is not known; R.match_cast can say which sizes are equal";
  } else if (formula) {
    return lower(call, formula);
  }
  return call;
}

// What `expand` gives may itself call operators, nested in one another.
Expr Legalizer::legalize_nested(Expr expr) {
  const auto* call = expr->as<Call>();
  if (!call || !call->op) return builder_.normalize(expr);
  const Exprs args = rewrite_each(call->args, [&](Expr arg) {
    return arg->is_leaf() ? arg : builder_.to_leaf(legalize_nested(arg));
  });
  const Expr normal = builder_.normalize(call_op(*call->op, args, call->attrs, call->sinfo_args));
  return normal->as<Call>() ? legalize(normal->as<Call>()) : normal;
}

Expr Legalizer::lower(const Call* call, void (*formula)(Kernel&)) {
  const Call* unpacked = with_tuples_unpacked(call);
  std::string key = kernel_key(unpacked);
  if (const auto found = written_.find(key); found != written_.end()) {
    builder_.add_origins_to(found->second.name);
    return call_written(found->second, unpacked);
  }
  const auto written = write(unpacked, [&](Kernel& kernel) {
    formula(kernel);
    kernel.keep_inferred_dtypes();
  });
  if (!written) return call;
  written_.emplace(std::move(key), *written);
  return call_written(*written, unpacked);
}

Expr Legalizer::call_kernel(const Call* call, FunctionRef<void(Kernel&)> formula) {
  const auto written = write(call, formula);
  return written ? call_written(*written, call) : call;
}

Expr Legalizer::call_loop_kernel(const Call* call, void (*formula)(ops::LoopKernel&)) {
  if (!has_known_operands(call) || !has_known_shape(call->sinfo)) return call;
  const Call* unpacked = with_tuples_unpacked(call);
  ops::LoopKernel kernel(unpacked, builder_);
  LoweredKernel lowered{};
  blaming(*call->op, [&] {
    formula(kernel);
    lowered = kernel.finish_with_loops(builder_.origins);
  });
  return call_written(
      {builder_.add_function(lowered.function, kernel.name), lowered, kernel.tvm_faults}, unpacked);
}

std::optional<Legalizer::Written> Legalizer::write(const Call* call,
                                                   FunctionRef<void(Kernel&)> formula) {
  Kernel kernel(call, builder_);
  std::optional<Written> written;
  blaming(*call->op, [&] {
    formula(kernel);
    if (!kernel.declined_because.empty()) return;
    const LoweredKernel lowered = kernel.finish(builder_.origins);
    written = {builder_.add_function(lowered.function, kernel.name), lowered, kernel.tvm_faults};
  });
  if (!written) reason_ = kernel.declined_because;
  return written;
}

Expr Legalizer::call_written(const Written& written, const Call* call) {
  const std::vector<Expr> operands = flat_operands(call);
  const auto inputs =
      map_each(written.kernel.operands, [&](size_t position) { return operands[position]; });
  std::vector<Expr> args{written.name, tuple_expr(inputs)};
  if (!written.kernel.sizes.empty()) args.push_back(shape_expr(written.kernel.sizes));
  for (const std::string& fault : written.tvm_faults)
    builder_.corrections.add(builder_.origins, fault);
  const Expr result = call_op(ops::call_tir, args, {}, {written.kernel.result});
  // R.call_tir cannot give a tuple of one tensor.
  return builder_.normalize(call->sinfo->fields.size() == 1 ? tuple_expr({result}) : result);
}

// A kernel takes tensors one by one, so a variable that holds a tuple of them is taken apart.
const Call* Legalizer::with_tuples_unpacked(const Call* call) {
  Call unpacked = *call;
  unpacked.args = rewrite_each(call->args, [&](Expr arg) -> Expr {
    const List<StructInfo> types = arg->sinfo->fields;
    if (arg->as<Tuple>() || types.empty() || !types[0]->is_tensor()) return arg;
    if (const Expr value = builder_.resolve(arg); value->as<Tuple>()) return value;
    std::vector<Expr> fields;
    while (fields.size() < types.size())
      fields.push_back(builder_.emit(tuple_item(arg, fields.size())));
    return tuple_expr(fields);
  });
  return unpacked.args == call->args ? call : make(unpacked);
}

}  // namespace relax

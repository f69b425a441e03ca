// Computes now what depends only on constants.
//
//   a = R.add(R.const(1), R.const(2))       =>     b = R.multiply(x, R.const(3))
//   b = R.multiply(x, a)
//
// A call_tir is folded by running its kernel. An operator is lowered to a kernel first, and only in
// a dataflow block. Bindings that nothing needs any more are removed.

#include "core/analysis/uses.h"
#include "core/interp/run_kernel.h"
#include "core/ir/omitted_values.h"
#include "core/ir/scalar_ops.h"
#include "core/ir/tir_rewriter.h"
#include "core/ops/calls.h"
#include "core/ops/legalize_call.h"
#include "core/ops/runtime.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {
namespace {

// R.zeros is cheaper to run than to store.
constexpr int64_t max_created_elements = 1024;

bool holds_tensor(StructInfo sinfo) {
  return sinfo->is_tuple() ? std::ranges::any_of(sinfo->fields, holds_tensor) : sinfo->is_tensor();
}

bool holds_only_constants(Expr expr) {
  if (const auto* tuple = expr->as<Tuple>())
    return std::ranges::all_of(tuple->fields, holds_only_constants);
  return expr->as<Constant>() || !holds_tensor(expr->sinfo);
}

bool has_literal_shape(StructInfo sinfo) {
  if (sinfo->is_tuple())
    return !sinfo->fields.empty() && std::ranges::all_of(sinfo->fields, has_literal_shape);
  return sinfo->is_tensor() && !sinfo->dtype.is_void() && sinfo->dims && as_ints(*sinfo->dims);
}

bool creates_large_tensor(const Call* call) {
  if (!call->sinfo->is_tensor() || std::ranges::any_of(call->args, holds_tensor, &ExprNode::sinfo))
    return false;
  double elements = 1;
  for (const Scalar size : *call->sinfo->dims) elements *= static_cast<double>(size->int_value);
  return elements > max_created_elements;
}

bool is_for_a_gpu(const PrimFunc* kernel) {
  bool binds_threads = false;
  for_each_stmt(kernel->body, [&](Stmt stmt) {
    binds_threads =
        binds_threads || (stmt->as<For>() && stmt->as<For>()->loop_kind == LoopKind::ThreadBinding);
  });
  return binds_threads;
}

// What the kernel of a call_tir is to be given, if all of it is known.
std::optional<std::vector<KernelArgument>> constant_arguments(const Call* call) {
  std::vector<KernelArgument> arguments;
  for (const Expr input : ops::kernel_inputs_of(call)) {
    if (!input->as<Constant>()) return std::nullopt;
    arguments.push_back({.tensor = input->as<Constant>()->data});
  }
  for (const StructInfo output : ops::kernel_outputs_of(call)) {
    if (!output->is_tensor()) return std::nullopt;
    arguments.push_back(
        {.tensor = {output->dtype, *as_ints(*output->dims), {}}, .is_output = true});
  }
  if (call->args.size() > 2) {
    const std::optional<Scalars> sizes = call->args[2]->sinfo->dims;
    if (!sizes || !as_ints(*sizes)) return std::nullopt;
    for (const Scalar size : *sizes) arguments.push_back({.scalar = size});
  }
  return arguments;
}

// What omitted values give is omitted too, and prints as it would in TVM. A scalar would not.
Expr folded_without_values(StructInfo type) {
  if (type->is_tuple()) return tuple_expr(map_each(type->fields, folded_without_values));
  const Constant* result = omitted_constant(type);
  if (type->ndim == 0) known_values(result->data);
  return result;
}

// A shape of literals as a tensor, or the reverse. Null for any other call.
Expr fold_shape_conversion(const Call* call) {
  if (as_call_of(ops::shape_to_tensor, call)) {
    const std::optional<Scalars> sizes = call->args[0]->sinfo->dims;
    if (!sizes || !as_ints(*sizes)) return nullptr;
    return constant(
        TensorData::of(dtypes::int64, {static_cast<int64_t>(sizes->size())}, sizes->to_vector()));
  }
  const auto* tensor =
      as_call_of(ops::tensor_to_shape, call) ? call->args[0]->as<Constant>() : nullptr;
  if (!tensor || is_omitted(tensor->data) || !tensor->data.dtype.is_integer()) return nullptr;
  std::vector<Scalar> sizes;
  while (sizes.size() < tensor->data.size())
    sizes.push_back(cast(tensor->data.element(sizes.size()), dtypes::int64));
  return shape_expr(sizes);
}

class ConstantFolder : public PassRewriter {
 public:
  using PassRewriter::PassRewriter;

 protected:
  void rewrite_binding(const Binding& binding) override {
    Expr value = rewrite(binding.value);
    if (const auto* call = value->as<Call>(); call && call->op) {
      binding_ = &binding;
      value = fold(call);
      // As in TVM, an operator inside a match_cast gets a binding of its own, folded or not.
      if (binding.cast && call->op != &ops::call_tir) value = to_leaf(value);
    }
    rebind(binding, value);
    if (value->as<Constant>() && !binding.cast) replace(binding.var, value);
  }

 private:
  Expr fold(const Call* call) {
    if (call->op != &ops::call_tir && !has_shapeless_constant(call->args))
      call = inferred_again(call);
    if (const Expr converted = in_dataflow() ? fold_shape_conversion(call) : nullptr)
      return meets_a_write() ? call : converted;
    if (!has_literal_shape(call->sinfo)) return call;
    try {
      const Expr folded =
          call->op == &ops::call_tir ? fold_kernel_call(call, module(), call) : fold_operator(call);
      return folded ? folded : call;
    } catch (const Diagnostic& error) {
      if (has_constant_operands(call)) explain(call, error.message);
      return call;
    }
  }

  // With shapes written in place, so that R.reshape(x, s) knows its result once s has been folded.
  // As in TVM, what is inferred replaces an annotation that said more or less.
  const Call* inferred_again(const Call* call) {
    const Exprs args = rewrite_each(call->args, [&](Expr arg) {
      return arg->sinfo->kind == StructKind::Shape && resolve(arg)->as<ShapeExpr>() ? resolve(arg)
                                                                                    : arg;
    });
    const Expr again = normalize(call_op(*call->op, args, call->attrs, call->sinfo_args));
    return args == call->args && same(again->sinfo, call->sinfo) ? call : again->as<Call>();
  }

  // Operands need not be constants: the kernel of R.zeros_like(x) never takes x.
  Expr fold_operator(const Call* call) {
    if (!call->op->lower && !call->op->expand) return nullptr;
    if (!in_dataflow()) {
      if (call->op->lower && has_constant_operands(call)) {
        explain(call, "it is outside a dataflow block. Run LegalizeOps first");
      }
      return nullptr;
    }
    Call unpacked = *call;
    unpacked.args = rewrite_each(call->args, [&](Expr arg) { return as_written(arg); });
    Expr lowered = nullptr;
    scratch_.corrections = {};
    scratch_.build_seq([&] {
      lowered = legalizer_.legalize(make(unpacked));
      return tuple_expr({});
    });
    const Call* kernel_call = as_call_of(ops::call_tir, lowered);
    if (kernel_call) return fold_kernel_call(kernel_call, scratch_.module(), /*original=*/call);
    if (!has_constant_operands(call)) return nullptr;
    explain(call, lowered && lowered->as<Constant>()
                      ? "as in TVM 0.25, it is LegalizeOps that makes it a constant"
                      : "it does not lower to one kernel");
    return nullptr;
  }

  // `kernel_call` is `original`, or what it lowers to. Null where it cannot be folded.
  Expr fold_kernel_call(const Call* kernel_call, const Module& kernels, const Call* original) {
    const auto* kernel =
        kernel_call->args[0]->as<GlobalVar>() ? ops::kernel_of(kernel_call, kernels) : nullptr;
    const auto arguments = kernel && has_literal_shape(kernel_call->sinfo)
                               ? constant_arguments(kernel_call)
                               : std::nullopt;
    if (!arguments) return nullptr;
    if (creates_large_tensor(original)) {
      explain(original, cat("it makes more than ", max_created_elements,
                            " elements from no tensor, which is cheaper to do than to store"));
      return nullptr;
    }
    if (is_for_a_gpu(kernel)) {
      explain(original, "its kernel is scheduled for a GPU");
      return nullptr;
    }
    if (meets_a_write()) return nullptr;
    const auto lacks_values = [](Expr input) { return is_omitted(input->as<Constant>()->data); };
    if (std::ranges::any_of(ops::kernel_inputs_of(kernel_call), lacks_values))
      return folded_without_values(kernel_call->sinfo);
    std::vector<Expr> results;
    for (const TensorData& output : run_kernel(kernel, *arguments, budget_)) {
      budget_.bytes -= static_cast<int64_t>(output.bytes.size());  // It stays until the run ends.
      results.push_back(constant(output));
    }
    if (kernel_call != original) corrections.take(scratch_.corrections, origins);
    return kernel_call->sinfo->is_tuple() ? tuple_expr(results) : results[0];
  }

  // A constant is one tensor on every call of its function, so nothing may overwrite it.
  bool meets_a_write() {
    Aliasing& memory = aliasing();
    if (!memory.has_writes()) return false;
    bool has_changing_operand = false;
    for (const Expr operand : binding_->value->as<Call>()->args)
      has_changing_operand = has_changing_operand || memory.is_overwritten_constant(operand);
    if (!has_changing_operand && !memory.is_overwritten(binding_->var)) return false;
    memory.tvm_differs(origins, has_changing_operand
                                    ? "folds this, although an in-place call overwrites its operand"
                                    : "folds this into a constant, which an in-place call then "
                                      "overwrites for every later call");
    return true;
  }

  // A variable that holds a tuple, as that tuple.
  Expr as_written(Expr arg) const {
    const Expr value = value_of(arg);
    return value && value->as<Tuple>() ? value : arg;
  }

  bool has_constant_operands(const Call* call) const {
    return std::ranges::all_of(call->args,
                               [&](Expr arg) { return holds_only_constants(as_written(arg)); });
  }

  void explain(const Call* call, std::string_view reason) {
    remark("R.", call->op->name, " is not folded: ", reason);
  }

  const Binding* binding_ = nullptr;  // The one being folded.
  Budget budget_;
  Builder scratch_;  // Keeps the kernels of folded operators out of the module.
  Legalizer legalizer_{scratch_};
};

}  // namespace

Module fold_constant(const Module& module, PassContext& context) {
  ConstantFolder folder(module, context);
  const Module folded = folder.rewrite_module();
  folder.corrections.report(context.diagnostics);
  return remove_unused_bindings(folded, context);
}

}  // namespace relax::passes

// Makes symbolic sizes real: numbers in an array, which the running function reads and writes.
//
//   def main(x: R.Tensor(("n",))):         shape_heap = alloc_shape_heap(2)
//                                          check_tensor_info(x, ndim=1)
//                                   =>     match_shape(x, store n in slot 0)
//                                          cls.shape_func(shape_heap)     # H[1] = H[0] * 4
//       ... R.shape([n * 4]) ...           gv = make_shape(load slot 1)
//
// Types were promises until now. Each parameter, match_cast and result gets the calls that check
// its promise. The first shape that has a variable stores it, and later ones compare with it.

#include "core/analysis/num_input.h"
#include "core/builder/rewriter.h"
#include "core/ir/function_attrs.h"
#include "core/ir/module_walk.h"
#include "core/ir/walk.h"
#include "core/passes/form/form.h"
#include "core/passes/vm/builtins.h"
#include "core/passes/vm/vm.h"
#include "core/passes/vm/vm_shape_lower/heap_calls.h"
#include "core/script/script.h"

namespace relax::passes {
namespace {

class ShapeLowerer : public Rewriter {
 public:
  ShapeLowerer(const Module& module, bool explains_errors, FaultNotes notes)
      : Rewriter(module), explains_errors_(explains_errors), notes_(notes) {}

  Module run() {
    for (const NamedFunction& global : relax_functions(module())) {
      origins = global.function->origins;
      update_function(global.name,
                      located(origins, [&] { return lower(global.name, global.function); }));
    }
    return finish();
  }

 private:
  const Function* lower(Name name, const Function* function) {
    heap_.emplace(function);
    cast_sizes_ = {};
    const StructInfo result_type = function->result_sinfo();
    const Seq* body = build_body(function->params, [&] {
      calls_.emplace(*this, *heap_);
      check_params(name, function);
      const Expr result = to_leaf(Rewriter::rewrite_scope(function->body));
      calls_->check(result, result_type, Rigour::Unproved,
                    explain(cat("fn=", name, ", loc=return, annotation="), result_type));
      calls_->emit_matches();
      return result;
    });
    return make_function(function->params, body, result_type, function->is_pure(), function->attrs,
                         function->origins);
  }

  void check_params(Name name, const Function* function) {
    const size_t inputs = function->params.size() - hinted_weights(function).size();
    for (size_t i = 0; i < function->params.size(); ++i) {
      const Var* param = function->params[i];
      calls_->check(
          param, param->sinfo, i < inputs ? Rigour::All : Rigour::Weights,
          explain(cat("fn=", name, ", loc=param[", i, "], param=", param->name, ", annotation="),
                  param->sinfo));
    }
    calls_->emit_matches();
  }

  const Function* rewrite_function(const Function* local) override {
    if (local->attrs.has(composite_attr))
      fail("this region is for a back end, not for the virtual machine; run RunCodegen first");
    fail("the virtual machine has no local functions; run LambdaLift first");
  }

  Expr rewrite_scope(const Seq* branch) override {
    const auto scope = heap_->scope();
    return Rewriter::rewrite_scope(branch);
  }

  void rewrite_binding(const Binding& binding) override {
    if (binding.cast) {
      for (const Scalar size : definable_size_vars(binding.cast)) {
        if (!is_defined(size) && !cast_sizes_.insert(size))
          notes_.tvm_differs(
              origins, cat("compares ", size->name, " with a slot that only another branch fills"));
      }
      calls_->check(rewrite(binding.value), binding.cast, Rigour::Unproved,
                    explain("match_cast, struct_info=", binding.cast));
      calls_->emit_matches();
    }
    Rewriter::rewrite_binding(binding);
  }

  Expr rewrite(Expr expr) override {
    if (const auto* shape = expr->as<ShapeExpr>();
        shape &&
        !std::ranges::all_of(shape->dims, [](Scalar size) { return as_int(size).has_value(); }))
      return normalize(calls_->make_shape(shape));
    if (const auto* prim = expr->as<PrimValue>();
        prim && !as_int(prim->value) && prim->value->kind != ScalarKind::Float)
      return normalize(calls_->make_prim_value(prim));
    const Expr rewritten = Rewriter::rewrite(expr);
    return rewritten == expr ? expr : without_sizes_if_view(rewritten);
  }

  // A view's sizes were those of its operand, which is now a run-time value.
  Expr without_sizes_if_view(Expr value) {
    const auto* call = value->as<Call>();
    const auto* external = call && call->callee ? call->callee->as<ExternFunc>() : nullptr;
    if (!external || external->symbol != view_function || !call->sinfo->is_tensor() ||
        call->args.size() < 2 || call->args[1]->sinfo->dims) {
      return value;
    }
    const StructInfo type = call->sinfo;
    return normalize(
        call_view(call->args, tensor_sinfo_of_rank(type->ndim, type->dtype, type->vdevice)));
  }

  Expr explain(std::string_view place, StructInfo type) const {
    if (!explains_errors_) return string_value("");
    // TVM prints the type apart from its module, where a device has no number.
    type = rewrite_types(type, [](StructInfo part) {
      const std::string_view device = part->vdevice;
      if (device.empty()) return part;
      const size_t colon = device.find(':');
      StructInfoNode node = *part;
      node.vdevice =
          cat(device.substr(0, colon), ":-1", device.substr(device.find(':', colon + 1)));
      return make_sinfo(node);
    });
    return string_value(cat("ErrorContext(", place, script::print_type(type), ") "));
  }

  bool explains_errors_;
  FaultNotes notes_;
  HashSet<Scalar> cast_sizes_;  // Those that a match_cast has defined, in any branch.
  std::optional<ShapeHeap> heap_;
  std::optional<HeapCalls> calls_;
};

}  // namespace

Module vm_shape_lower(const Module& module, bool explains_errors, FaultNotes notes) {
  return admit_effects(ShapeLowerer(module, explains_errors, notes).run(), notes);
}

}  // namespace relax::passes

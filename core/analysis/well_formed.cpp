#include "core/analysis/well_formed.h"

#include "core/analysis/uses.h"
#include "core/builder/substitution.h"
#include "core/builder/subtyping.h"
#include "core/ir/function_attrs.h"
#include "core/ir/module_walk.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/support/scoped_map.h"

namespace relax {
namespace {

std::string name_of_call(const Call* call) {
  if (call->op) return cat("R.", call->op->name);
  if (call->callee->as<ExternFunc>()) return "R.call_packed";
  if (const auto* global = call->callee->as<GlobalVar>()) return std::string(global->name);
  return call->callee->as<Var>() ? std::string(call->callee->as<Var>()->name) : "this call";
}

// What a kernel receives from a call_tir: the inputs, the fresh outputs, then the sizes.
// False where the sizes are not known.
bool find_kernel_arguments(const Call* call, std::vector<StructInfo>& types) {
  types.clear();
  for (const Expr input : ops::kernel_inputs_of(call)) types.push_back(input->sinfo);
  const List<StructInfo> outputs = ops::kernel_outputs_of(call);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!ops::input_under(call, i)) types.push_back(outputs[i]);
  }
  if (call->args.size() > 2) {
    const auto sizes = call->args[2]->sinfo->dims;
    if (!sizes) return false;
    for (const Scalar size : *sizes) types.push_back(prim_sinfo(size));
  }
  return true;
}

// `arguments` is only room to work in, which is kept from call to call.
void check_kernel_call(const Call* call, StructInfo kernel, std::vector<StructInfo>& arguments) {
  if (kernel->is_opaque || !find_kernel_arguments(call, arguments)) return;
  const Name name = ops::kernel_name_of(call);
  if (arguments.size() != kernel->fields.size()) {
    fail("the kernel ", name, " has ", counted(kernel->fields.size(), "parameter"),
         ", but its inputs, outputs and tir_vars here come to ", arguments.size());
  }
  if (std::ranges::equal(kernel->fields, arguments, plainly_may_fit)) return;
  ScalarMap sizes;
  for (size_t i = 0; i < arguments.size(); ++i) match_sizes(kernel->fields[i], arguments[i], sizes);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const StructInfo param = substitute(kernel->fields[i], sizes);
    if (param->is_tensor() && fit(param, arguments[i]) == Fit::Never) {
      fail("parameter ", i + 1, " of the kernel ", name, " is ", kernel->fields[i], ", but gets ",
           arguments[i]);
    }
  }
}

// Most calls plainly fit, and then need no list of their arguments' types.
void check_function_call(const Call* call, Name name, StructInfo callee) {
  const auto plainly_fits = [](StructInfo param, Expr arg) {
    return plainly_may_fit(param, arg->sinfo);
  };
  if (!std::ranges::equal(callee->fields, call->args, plainly_fits))
    check_arguments(name, callee, types_of(call->args), {});
}

class Checker {
 public:
  Checker(const Module& module, const Function* function)
      : module_(module), outermost_(function->body) {
    size_t count = function->params.size();
    for (const BindingBlock& block : outermost_->blocks) count += block.bindings.size();
    depths_.reserve(count);
  }

  void check_function(const Function* function) {
    const auto sizes = sizes_.scope();
    const bool is_forced = function->attrs.is_set(force_pure_attr);
    const ScopedValue purity(must_be_pure_, function->is_pure() && !is_forced);
    const ScopedValue outside(in_dataflow_, false);
    const ScopedValue depth(function_depth_, function_depth_ + 1);
    located(function->origins, [&] {
      if (is_forced && !function->is_pure())
        fail("a function with relax.force_pure cannot also say pure=False");
      for (const Var* param : function->params) define_sizes(param->sinfo);
      for (const Var* param : function->params) {
        check_sizes(param->sinfo);
        define(param, function_depth_);
      }
      check_seq(function->body);
    });
    for (const Var* param : function->params) depths_[param] = out_of_scope;
  }

 private:
  void check_seq(const Seq* seq) {
    const auto sizes = sizes_.scope();
    for (const BindingBlock& block : seq->blocks) {
      const ScopedValue inside(in_dataflow_, block.is_dataflow);
      for (const Binding& binding : block.bindings) {
        located(binding.origins, [&] { check_binding(binding); });
      }
      if (!block.is_dataflow) continue;
      for (const Binding& binding : block.bindings) {
        if (binding.var->is_dataflow) depths_[binding.var] = expired;
      }
    }
    check_value(seq->result);
    if (seq == outermost_) return;
    for (const BindingBlock& block : seq->blocks) {
      for (const Binding& binding : block.bindings) depths_[binding.var] = out_of_scope;
    }
  }

  void check_binding(const Binding& binding) {
    if (binding.var->is_dataflow && !in_dataflow_) {
      fail(binding.var->name, " is a dataflow variable, but is not in a dataflow block");
    }
    if (const auto* function = binding.value->as<Function>()) {
      define(binding.var, function_depth_ + 1);  // It may call itself.
      check_function(function);
      depths_[binding.var] = function_depth_;
    } else if (const auto* branch = binding.value->as<If>()) {
      if (in_dataflow_) fail("a dataflow block cannot hold an `if`; move it out of the block");
      check_value(branch->condition);
      check_seq(branch->then_branch);
      check_seq(branch->else_branch);
    } else {
      check_value(binding.value);
    }
    if (binding.cast) define_sizes(binding.cast);
    check_sizes(binding.var->sinfo);
    if (binding.value->as<Function>()) return;
    check_shapes(binding.var->sinfo);
    define(binding.var, function_depth_);
  }

  // A walk of its own, since `for_each_expr` pays for a callback at each leaf after every pass.
  void check_operand(Expr operand) {
    if (const auto* var = operand->as<Var>()) return check_use(var);
    if (const auto* global = operand->as<GlobalVar>()) definition_of(global);
    if (operand->as<ShapeExpr>() || operand->as<PrimValue>()) check_sizes(operand->sinfo);
    if (const auto* tuple = operand->as<Tuple>()) {
      for (const Expr field : tuple->fields) check_operand(field);
    }
    if (const auto* item = operand->as<TupleItem>()) check_operand(item->tuple);
    if (const auto* call = operand->as<Call>()) {
      if (call->callee) check_operand(call->callee);
      for (const Expr arg : call->args) check_operand(arg);
      for (const StructInfo sinfo : call->sinfo_args) check_shapes(sinfo);
    }
    if (operand->as<If>() || operand->as<Seq>() || operand->as<Function>())
      fail("a branch or a function is used as an operand, without a variable of its own");
  }

  void check_value(Expr value) {
    check_operand(value);
    const auto* call = value->as<Call>();
    if (!call) return;
    if (ops::as_kernel_call(call))
      check_kernel_call(call, definition_of(call->args[0]->as<GlobalVar>())->sinfo, arguments_);
    if (const auto* callee = call->callee ? call->callee->as<GlobalVar>() : nullptr) {
      check_function_call(call, callee->name, definition_of(callee)->sinfo);
    }
    if (!has_effects(call)) return;
    if (in_dataflow_) fail(name_of_call(call), " is impure, so it cannot be in a dataflow block");
    if (must_be_pure_) {
      fail(name_of_call(call),
           " is impure, but its function is pure; declare that with @R.function(pure=False)");
    }
  }

  // A callee is asked for twice in a row: as a part of its call, and for its parameters.
  Expr definition_of(const GlobalVar* global) {
    if (global != latest_global_) latest_definition_ = module_.find(global->name);
    latest_global_ = global;
    if (!latest_definition_) fail("the module has no function ", global->name);
    return latest_definition_;
  }

  void check_use(const Var* var) const {
    const int* depth = depths_.find(var);
    if (!depth || *depth != function_depth_) check_distant_use(var, depth ? *depth : out_of_scope);
  }

  static void check_distant_use(const Var* var, int depth) {
    if (depth == out_of_scope) {
      Diagnostic error(Severity::Error, {}, cat(var->name, " is used where it is not defined"));
      error.subject = var->name;
      throw Diagnostic(error);
    }
    if (depth == expired)
      fail(var->name, " is used outside its dataflow block, and is not one of its outputs");
    if (var->is_dataflow) {
      fail("a local function cannot capture the dataflow variable ", var->name,
           "; add it to R.output");
    }
  }

  void check_shapes(StructInfo sinfo) const {
    if (sinfo->has_shape_vars)
      for_each_shape_var(sinfo, [&](const Var* shape) { check_use(shape); });
  }

  void check_sizes(StructInfo sinfo) const {
    if (sinfo->has_size_vars && sinfo->kind != StructKind::Func) check_size_vars(sinfo);
  }

  void check_size_vars(StructInfo sinfo) const {
    if (sinfo->is_tuple()) {
      for (const StructInfo field : sinfo->fields) check_sizes(field);
      return;
    }
    const auto is_plain = [&](Scalar size) { return !size->has_vars || sizes_.contains(size); };
    if (sinfo->dims && std::ranges::all_of(*sinfo->dims, is_plain)) return;
    for_each_size_var(sinfo, [&](Scalar var) {
      if (!sizes_.contains(var)) {
        fail(
            "nothing gives the size ", var,
            " a value: it must stand alone in the shape of a parameter or an earlier R.match_cast");
      }
    });
  }

  void define(const Var* var, int depth) {
    if (!depths_.try_add(var, depth).second) fail(var->name, " is defined twice");
  }
  void define_sizes(StructInfo sinfo) {
    for (const Scalar size : definable_size_vars(sinfo)) sizes_.set(size, true);
  }

  static constexpr int out_of_scope = -2;
  static constexpr int expired = -1;  // With its dataflow block.

  const Module& module_;
  const Seq* outermost_;
  HashMap<const Var*, int> depths_;  // Of the function that defines it, while it is in scope.
  const GlobalVar* latest_global_ = nullptr;
  Expr latest_definition_ = nullptr;
  ScopedMap<Scalar, bool> sizes_;
  std::vector<StructInfo> arguments_;
  int function_depth_ = 0;
  bool in_dataflow_ = false;
  bool must_be_pure_ = false;
};

}  // namespace

std::optional<Diagnostic> find_ill_formed(const Module& module) {
  Arena scratch;
  const ArenaScope scope(scratch);
  try {
    for (const auto& [name, function] : relax_functions(module)) {
      const Attr* symbol = function->attrs.find(symbol_attr);
      if (symbol && (!symbol->as<Name>() || symbol->to_string() != name)) {
        fail_at(function->origins.first(), "the global_symbol of ", name, " must be its name");
      }
      Checker(module, function).check_function(function);
    }
  } catch (const Diagnostic& error) {
    return error;
  }
  return std::nullopt;
}

}  // namespace relax

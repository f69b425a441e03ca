// Does the heavy arithmetic of dataflow blocks in float16, and keeps float32 where it matters.
//
//                               x16 = R.astype(x, "float16")
//                               w16 = R.astype(w, "float16")
//   a = R.matmul(x, w)          a32 = R.matmul(x16, w16, out_dtype="float32")
//   b = R.nn.relu(a)      =>    a = R.astype(a32, "float16")
//   y = R.nn.softmax(b)         b = R.nn.relu(a)
//                               b32 = R.astype(b, "float32")
//                               y = R.nn.softmax(b32)
//
// Each operator's record has its `Precision`: products always take halves, element-wise work takes
// them if it has them already, and the rest gets what it was written with. So do a block's outputs.
// A value that only products use is converted once, where it is made, and not at each use.

#include <cmath>
#include <unordered_set>

#include "core/builder/tuple_leaves.h"
#include "core/ir/omitted_values.h"
#include "core/ir/walk.h"
#include "core/ops/registry.h"
#include "core/passes/layout/layout.h"
#include "core/passes/outside_dataflow.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {
namespace {

constexpr double largest_half = 65504;

bool is_convertible(DType dtype) { return dtype == dtypes::float16 || dtype == dtypes::float32; }

// Finds the variables that dataflow blocks use only as halves. Reading one field of a tuple counts
// as another use of the rest, so a variable has at most one such tensor.
class HalfOnlyValues {
 public:
  HalfOnlyValues() = default;
  explicit HalfOnlyValues(const Seq* body) {
    note(body->result, std::nullopt);
    for (size_t b = body->blocks.size(); b-- > 0;) {
      const BindingBlock& block = body->blocks[b];
      for (size_t i = block.is_dataflow ? block.bindings.size() : 0; i-- > 0;)
        note_uses_in(block.bindings[i]);
    }
  }

  std::optional<FieldPath> in(const Var* var) const {
    return paths_.contains(var) ? paths_.at(var) : std::nullopt;
  }

 private:
  void note_uses_in(const Binding& binding) {
    std::optional<FieldPath> path = binding.cast ? std::nullopt : in(binding.var);
    const auto* call = binding.value->as<Call>();
    if (call && call->op && call->op->precision == Precision::Half && !binding.cast) {
      for (const Expr arg : call->args) note(arg, FieldPath());
    } else if (const auto* item = binding.value->as<TupleItem>()) {
      if (path) path->insert(path->begin(), item->index);
      note(item->tuple, path);
    } else {
      note(binding.value, binding.value->as<Tuple>() ? path : std::nullopt);
    }
  }

  void note(Expr value, const std::optional<FieldPath>& path) {
    if (const auto* tuple = value->as<Tuple>(); tuple && path && !path->empty()) {
      for (size_t i = 0; i < tuple->fields.size(); ++i) {
        note(tuple->fields[i], i == path->front()
                                   ? std::optional(FieldPath(path->begin() + 1, path->end()))
                                   : std::nullopt);
      }
      return;
    }
    for_each_use(value, [&](const Var* var) {
      const auto [entry, is_first] = paths_.try_emplace(var, path);
      if (entry->second != path || var != value) entry->second.reset();
    });
  }

  std::unordered_map<const Var*, std::optional<FieldPath>> paths_;
};

// Whether making `operand` a half costs no conversion at run time, and overflows nothing.
bool is_as_good_as_half(Expr operand) {
  if (const auto* tuple = operand->as<Tuple>())
    return std::ranges::all_of(tuple->fields, is_as_good_as_half);
  const StructInfo type = operand->sinfo;
  const auto* constant = operand->as<Constant>();
  if (!constant) return type->is_tensor() ? type->dtype == dtypes::float16 : !type->is_tuple();
  for (size_t i = 0; type->dtype == dtypes::float32 && i < constant->data.size(); ++i) {
    if (std::abs(constant->data.element(i)->float_value) > largest_half) return false;
  }
  return true;
}

Expr converted(Expr leaf, StructInfo type, DType dtype) {
  if (!type->is_tensor() || !is_convertible(type->dtype) || type->dtype == dtype) return leaf;
  if (dtype.is_void()) return leaf;  // An annotation may have left the dtype open.
  return call_op(op_named("astype"), {leaf}, {{"dtype", dtype}});
}

Expr all_as(Expr value, DType dtype) {
  return rewrite_leaves(value, value->sinfo, [&](Expr leaf, StructInfo type, const FieldPath&) {
    return converted(leaf, type, dtype);
  });
}

// With the dtypes of `written`.
Expr restored(Expr value, StructInfo written) {
  return rewrite_leaves(value, value->sinfo,
                        [&](Expr leaf, StructInfo type, const FieldPath& path) {
                          StructInfo wanted = written;
                          for (const size_t index : path)
                            wanted = wanted->is_tuple() ? wanted->fields[index] : wanted;
                          return wanted->is_tensor() ? converted(leaf, type, wanted->dtype) : leaf;
                        });
}

class PrecisionRewriter : public PassRewriter {
 public:
  PrecisionRewriter(const Module& module, PassContext& context, DType accumulator,
                    const std::vector<std::string>& half_inputs)
      : PassRewriter(module, context), accumulator_(accumulator), half_inputs_(half_inputs) {}

  const Function* rewrite_function(const Function* function) override {
    const ScopedValue depth(depth_, depth_ + 1);
    if (depth_ == 1) {
      half_only_ = HalfOnlyValues(function->body);
      has_met_dataflow_ = false;
    }
    // As in TVM, a local function's parameters also stand for those of what follows it.
    half_only_params_.clear();
    for (const Var* param : function->params) {
      if (half_only_.in(param)) half_only_params_.push_back(param);
      if (!is_half_input(param)) continue;
      narrowed_.insert(param);
      narrowed_names.insert(param->name);
    }
    return Rewriter::rewrite_function(function);
  }

  Expr rewrite(Expr expr) override {
    const auto* var = expr->as<Var>();
    if (const Var* half = value_or(halves_, var)) return half;
    const Expr rewritten = Rewriter::rewrite(expr);
    const bool is_outside = has_met_dataflow_ && !in_dataflow() && narrowed_.contains(var);
    return is_outside ? normalize(restored(rewritten, var->sinfo)) : rewritten;
  }

  std::unordered_set<std::string_view> narrowed_names;

 private:
  bool is_half_input(const Var* param) const {
    return param->sinfo->is_tensor() && contains(half_inputs_, param->name);
  }

  const Var* rewrite_definition(const Var* var) override {
    if (!narrowed_.contains(var)) return Rewriter::rewrite_definition(var);
    return make_var(var->name, with_dtype(rewrite_sinfo(var->sinfo), dtypes::float16));
  }

  void rewrite_block(const BindingBlock& block) override {
    const ScopedValue halves(halves_, {});
    if (block.is_dataflow) {
      has_met_dataflow_ = true;
      for (const Var* param : half_only_params_) convert_once(param);
    }
    Rewriter::rewrite_block(block);
  }

  void rewrite_binding(const Binding& binding) override {
    if (!in_dataflow()) return rewrite_outside_dataflow(binding);
    const Expr value = binding.value;
    const auto* call = value->as<Call>();
    const bool is_wrapper = call && call->op && call->op->name == "wrap_param";
    Expr mixed = nullptr;
    if (is_wrapper) {
      mixed = rewrite(call->args[0]);
    } else if (binding.cast && call) {
      mixed = rewrite_call(call, /*may_use_halves=*/false);
    } else if (binding.cast || value->as<Var>()) {
      mixed = restored(rewrite(value), value->sinfo);
    } else {
      mixed = call ? rewrite_call(call) : rewrite(value);
      if (!binding.var->is_dataflow) {
        mixed = restored(mixed, value->sinfo);
      } else if (call && call->op && call->op->precision == Precision::Half) {
        mixed = all_as(mixed, dtypes::float16);
      }
    }
    rebind(binding, mixed);
    convert_once(binding.var);
  }

  // Halves from the parameters flow on only as far as the code there can take them.
  void rewrite_outside_dataflow(const Binding& binding) {
    const auto* call = binding.value->as<Call>();
    if (!call || half_inputs_.empty()) return Rewriter::rewrite_binding(binding);
    const auto is_half = [&](Expr arg) { return is_as_good_as_half(rewrite(arg)); };
    if (call->op && (has_met_dataflow_ || std::ranges::all_of(call->args, is_half)))
      return Rewriter::rewrite_binding(binding);
    rebind(binding, rewrite_call(call, false));
  }

  Expr rewrite_call(const Call* call, bool may_use_halves = true) {
    Call copy = *call;
    if (copy.callee) copy.callee = rewrite(copy.callee);
    std::vector<Expr> args;
    for (const Expr arg : call->args) {
      const bool stays_half =
          narrowed_.contains(arg->as<Var>()) && passes_half_input(copy, args.size());
      args.push_back(stays_half ? Rewriter::rewrite(arg) : rewrite(arg));
    }
    const Precision precision = call->op && may_use_halves ? call->op->precision : Precision::Full;
    const bool uses_halves =
        precision == Precision::Half ||
        (precision == Precision::Follow && std::ranges::all_of(args, is_as_good_as_half));
    for (size_t i = 0; i < args.size(); ++i) {
      if (uses_halves || passes_half_input(copy, i)) {
        args[i] = all_as(args[i], dtypes::float16);
      } else {
        args[i] = precision == Precision::Follow ? all_as(args[i], dtypes::float32)
                                                 : restored(args[i], call->args[i]->sinfo);
      }
    }
    if (precision == Precision::Half) set_up_product(copy, args);
    copy.args = map_each(args, [&](Expr arg) { return to_leaf(arg); });

    // What gets the dtypes that it had gives the type that it gave. So does any function.
    const auto dtype_of = [](Expr arg) { return arg->sinfo->dtype; };
    if (precision != Precision::Full ||
        (call->op && !std::ranges::equal(copy.args, call->args, {}, dtype_of, dtype_of)))
      copy.sinfo = nullptr;
    const Expr mixed = normalize(make(copy));
    const bool is_unchanged = precision != Precision::Half && copy.args == call->args &&
                              copy.callee == call->callee && same(mixed->sinfo, call->sinfo);
    return is_unchanged ? call : mixed;
  }

  bool passes_half_input(const Call& call, size_t index) const {
    if (call.op || half_inputs_.empty()) return false;
    const auto* global = call.callee->as<GlobalVar>();
    const Expr callee = global ? module().find(global->name) : resolve(call.callee);
    const auto* function = callee ? callee->as<Function>() : nullptr;
    return function && is_half_input(function->params[index]);
  }

  void set_up_product(Call& call, std::vector<Expr>& args) {
    for (const Expr arg : call.args) {
      if (is_convertible(arg->sinfo->dtype) || call.op->name.starts_with("nn.attention")) continue;
      warn("R.", call.op->name, " gets ", arg->sinfo,
           ", but ToMixedPrecision takes every product for a float32 one");
      break;
    }
    if (call.attrs.has("out_dtype")) call.attrs = call.attrs.with("out_dtype", accumulator_);
    if (!call.op->name.starts_with("nn.attention")) return;
    const auto is_given = [](const NamedAttr& attr) { return !attr.value.is_none(); };
    if (args.size() > 3 || std::ranges::any_of(call.attrs, is_given)) {
      warn("as in TVM, R.", call.op->name,
           " keeps only its query, key and value, which changes the result");
    }
    call.op = &op_named("nn.attention");
    call.attrs = {};
    args.resize(3);
  }

  void convert_once(const Var* var) {
    const std::optional<FieldPath> path = half_only_.in(var);
    if (!path) return;
    const Expr value = rewrite(var);
    const Expr half =
        rewrite_leaves(value, value->sinfo, [&](Expr leaf, StructInfo type, const FieldPath& here) {
          return here == *path ? converted(leaf, type, dtypes::float16) : leaf;
        });
    if (half != value) halves_[var] = emit(half);
  }

  DType accumulator_;
  const std::vector<std::string>& half_inputs_;

  int depth_ = 0;
  bool has_met_dataflow_ = false;
  std::vector<const Var*> half_only_params_;
  std::unordered_set<const Var*> narrowed_;
  HalfOnlyValues half_only_;
  std::unordered_map<const Var*, const Var*> halves_;  // For the rest of the block.
};

}  // namespace

Module to_mixed_precision(const Module& module, PassContext& context, DType accumulator,
                          const std::vector<std::string>& half_inputs) {
  PrecisionRewriter rewriter(module, context, accumulator, half_inputs);
  Module result = rewriter.rewrite_module({.restarts_names = true});
  for (const std::string& name : half_inputs) {
    if (!rewriter.narrowed_names.contains(name))
      context.remark({}, cat("no function has a tensor parameter named ", name));
  }
  bool lacks_values = false;
  for (const Global& global : module.functions()) {
    for_each_expr(global.function, [&](Expr expr) {
      lacks_values =
          lacks_values || (expr->as<Constant>() && is_omitted(expr->as<Constant>()->data));
    });
  }
  if (lacks_values)
    context.remark({}, "the metadata is omitted, so constants are taken to fit in float16");
  remark_if_outside_dataflow(module, context,
                             [](const Op& op) { return op.precision == Precision::Half; });
  return result;
}

}  // namespace relax::passes

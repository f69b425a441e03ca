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

bool is_attention(const Call* call) { return call->op->name.starts_with("nn.attention"); }

// Why a product cannot take halves; empty where it can.
std::string_view obstacle_to_halves(const Call* product) {
  const size_t factors = is_attention(product) ? 3 : product->args.size();
  for (const Expr arg : product->args.slice(0, factors)) {
    const DType dtype = arg->sinfo->dtype;
    if (!dtype.is_void() && !is_convertible(dtype)) return "its operands are not float32";
  }
  // A row that is masked throughout would hold only -inf.
  return factors < product->args.size() && product->args[3]->sinfo->dtype == dtypes::float32
             ? "its bias may be a mask, such as -1e9, which float16 cannot hold"
             : "";
}

Precision precision_of(const Call* call) {
  if (!call || !call->op) return Precision::Full;
  const Precision precision = call->op->precision;
  return precision == Precision::Half && !obstacle_to_halves(call).empty() ? Precision::Full
                                                                           : precision;
}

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
    if (precision_of(call) == Precision::Half && !binding.cast) {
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
      if (aliasing().is_seen_to_change(param))
        unsupported("making ", param->name,
                    " float16 is not supported: an in-place call overwrites it");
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
    note_open_dtype(binding);
    const bool is_wrapper = call && call->op && call->op->name == "wrap_param";
    Expr mixed = nullptr;
    if (is_wrapper) {
      mixed = kept_apart(binding, rewrite(call->args[0]));
      if (aliasing().is_seen_to_change(binding.var))
        mixed = restored(normalize(mixed), value->sinfo);
    } else if (binding.cast && call) {
      mixed = rewrite_call(call, /*may_use_halves=*/false);
    } else if (binding.cast || value->as<Var>()) {
      mixed = restored_as_written(rewrite(value), value);
    } else {
      mixed = call ? rewrite_call(call) : rewrite(value);
      // A use that gets a converted copy would hide an in-place call from the others.
      if (!binding.var->is_dataflow || aliasing().is_seen_to_change(binding.var)) {
        const bool is_half =
            precision_of(call) == Precision::Half || mixed->sinfo->dtype != value->sinfo->dtype;
        if (binding.var->is_dataflow && is_half)
          aliasing().tvm_differs(origins,
                                 cat("lets an in-place call overwrite a converted copy of ",
                                     binding.var->name, ", which its later readers do not see"));
        mixed = restored(mixed, value_or(inferred_, binding.var, value->sinfo));
      } else if (precision_of(call) == Precision::Half) {
        mixed = all_as(mixed, dtypes::float16);
      }
    }
    rebind(binding, mixed);
    convert_once(binding.var);
  }

  // An annotation may leave out the dtype that a value has to get back.
  void note_open_dtype(const Binding& binding) {
    const StructInfo written = binding.var->sinfo;
    const auto* call = binding.value->as<Call>();
    if (binding.cast || !call || !call->op || !written->is_tensor() || !written->dtype.is_void())
      return;
    const Exprs args = rewrite_each(call->args, [&](Expr arg) -> Expr {
      return inferred_.contains(arg) ? make_var({}, *inferred_.find(arg)) : arg;
    });
    inferred_[binding.var] =
        Builder().normalize(call_op(*call->op, args, call->attrs, call->sinfo_args))->sinfo;
  }

  Expr restored_as_written(Expr value, Expr written) {
    const Expr result = restored(value, value_or(inferred_, written, written->sinfo));
    if (result != value && inferred_.contains(written))
      tvm_differs(R"(converts a value whose annotation has no dtype to "void", which cannot run)");
    return result;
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
    const Precision precision = may_use_halves ? precision_of(call) : Precision::Full;
    if (may_use_halves && call->op && precision != call->op->precision) explain_full_product(call);
    const bool uses_halves =
        precision == Precision::Half ||
        (precision == Precision::Follow && std::ranges::all_of(args, is_as_good_as_half));
    for (size_t i = 0; i < args.size(); ++i) {
      if (uses_halves || passes_half_input(copy, i)) {
        if (!uses_halves && !is_as_good_as_half(args[i]))
          tvm_differs("still passes float32 to a parameter that is now float16");
        args[i] = all_as(args[i], dtypes::float16);
      } else {
        args[i] = precision == Precision::Follow ? all_as(args[i], dtypes::float32)
                                                 : restored_as_written(args[i], call->args[i]);
      }
    }
    if (precision == Precision::Half) set_up_product(copy);
    copy.args = map_each(args, [&](Expr arg) { return to_leaf(arg); });

    // What gets the dtypes that it had gives the type that it gave. So does any function.
    const auto dtype_of = [](Expr arg) { return arg->sinfo->dtype; };
    if (precision != Precision::Full ||
        (call->op && !std::ranges::equal(copy.args, call->args, {}, dtype_of, dtype_of)))
      copy.sinfo = nullptr;
    Expr mixed = normalize(make(copy));
    if (precision == Precision::Half && !is_convertible(accumulator_) &&
        copy.attrs.has("out_dtype"))
      mixed = normalize(op("astype", {mixed}, {{"dtype", dtypes::float32}}));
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

  void explain_full_product(const Call* call) {
    remark("R.", call->op->name, " keeps its precision: ", obstacle_to_halves(call));
    tvm_differs(is_attention(call) && call->args.size() > 3
                    ? "drops the bias of this attention"
                    : "takes this for a product of float32 tensors, and changes its dtype");
  }

  void set_up_product(Call& call) {
    if (call.attrs.has("out_dtype")) call.attrs = call.attrs.with("out_dtype", accumulator_);
    const auto is_given = [](const NamedAttr& attr) { return !attr.value.is_none(); };
    if (is_attention(&call) && (call.args.size() > 3 || std::ranges::any_of(call.attrs, is_given)))
      tvm_differs("keeps only the query, key and value of R.", call.op->name);
  }

  void convert_once(const Var* var) {
    const std::optional<FieldPath> path = half_only_.in(var);
    if (!path || aliasing().is_seen_to_change(var)) return;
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
  HashMap<Expr, StructInfo> inferred_;  // For variables whose annotations have no dtype.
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

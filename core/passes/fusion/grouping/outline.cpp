// Whatever the group takes from outside becomes a parameter, as a rule constants too, so that
// groups which differ only in their weights become equal functions and can share one.
#include "core/passes/fusion/grouping/outline.h"

#include <unordered_map>
#include <unordered_set>

#include "core/analysis/call_graph.h"
#include "core/analysis/size_uses.h"
#include "core/builder/builder.h"
#include "core/builder/substitution.h"
#include "core/ops/calls.h"

namespace relax::fusion {
namespace {

// Something that the group takes from outside.
struct Import {
  Expr value;
  Name name;
  // Of a tuple that is only ever indexed, the function takes just the fields that it reads.
  std::vector<const TupleItem*> reads;
  bool is_used_whole = false;
};

// A shape or a number with no symbolic size in it means the same in any function.
bool is_literal(Expr leaf) {
  return (leaf->as<ShapeExpr>() || leaf->as<PrimValue>()) && !leaf->sinfo->has_size_vars;
}

class Outliner {
 public:
  Outliner(const BindingBlock& block, const Group& group, bool keeps_constants)
      : block_(block), group_(group), keeps_constants_(keeps_constants) {}

  Outlined run(Attrs attrs) {
    find_imports();
    add_parameters();
    const Seq* body = copy_members();
    const std::vector<Scalar> missing = sizes_not_given_by(params_, body);
    if (!missing.empty()) {
      params_.push_back(make_var("tir_vars", shape_sinfo(missing)));
      arguments_.push_back(
          shape_expr(map_each(missing, [&](Scalar var) { return outer_sizes_[var]; })));
    }
    return {make_function(params_, body, body->sinfo, true, attrs), arguments_, name_hint()};
  }

 private:
  void find_imports() {
    for (const size_t member : group_.members) {
      const Binding& binding = block_.bindings[member];
      if (const auto* item = binding.value->as<TupleItem>()) {
        import(item->tuple, item);
      } else if (const Call* kernel_call = ops::as_kernel_call(binding.value)) {
        import(kernel_call->args[1]);
        // Sizes that are written out stay with the call.
        if (kernel_call->args.size() > 2 && kernel_call->args[2]->as<Var>())
          import(kernel_call->args[2]);
      } else if (const auto* call = binding.value->as<Call>()) {
        if (call->callee && call->callee->as<Var>()) import(call->callee);
        for (const Expr arg : call->args) import(arg);
      } else {
        import(binding.value);
      }
      defined_.insert(binding.var);
    }
  }

  void import(Expr leaf, const TupleItem* read = nullptr) {
    if (const auto* tuple = leaf->as<Tuple>()) {
      for (const Expr field : tuple->fields) import(field);
      return;
    }
    if (defined_.contains(leaf) || (keeps_constants_ && leaf->as<Constant>())) return;
    if (is_literal(leaf)) {
      ++unnamed_count_;
      return;
    }
    const auto [position, is_new] = import_positions_.try_add(leaf, imports_.size());
    if (is_new) {
      const auto* var = leaf->as<Var>();
      imports_.push_back({leaf, var ? var->name : Name(cat("param_", unnamed_count_++))});
    }
    if (read) {
      imports_[position].reads.push_back(read);
    } else {
      imports_[position].is_used_whole = true;
    }
  }

  void add_parameters() {
    const auto add = [&](Name name, Expr argument) {
      params_.push_back(make_var(name, inner_sinfo(argument->sinfo)));
      arguments_.push_back(argument);
      return params_.back();
    };
    for (const Import& import : imports_) {
      if (import.is_used_whole) {
        inner_values_[import.value] = add(import.name, import.value);
        continue;
      }
      // Each read gets a parameter, as in TVM, though of two for one field only the last is used.
      std::unordered_map<size_t, const Var*> fields;
      for (const TupleItem* read : import.reads) {
        fields[read->index] = add(cat(import.name, "_", read->index), make(*read));
      }
      for (const TupleItem* read : import.reads) inner_values_[read] = fields[read->index];
    }
  }

  const Seq* copy_members() {
    const std::unordered_set<size_t> outputs(group_.outputs.begin(), group_.outputs.end());
    NameSupply names;
    std::vector<Binding> bindings;
    for (const size_t member : group_.members) {
      const Binding& binding = block_.bindings[member];
      Expr value = inner_value(binding.value);
      if (!binding.value->as<TupleItem>() || !value->as<Var>()) {
        const Var* var = outputs.contains(member) ? make_var(names.fresh("gv"), value->sinfo)
                                                  : make_var(binding.var->name, value->sinfo, true);
        bindings.push_back({var, value, nullptr, binding.origins});
        value = var;
      }
      inner_values_[binding.var] = value;
    }
    const std::vector<Expr> results = map_each(
        group_.outputs, [&](size_t output) { return inner_values_[block_.bindings[output].var]; });
    const Expr result = results.size() == 1 ? results[0] : tuple_expr(results);
    if (bindings.empty()) return make(Seq{result->sinfo, {}, result});
    return make(Seq{result->sinfo, {{true, bindings}}, result});
  }

  // `expr` as the new function says it. A kernel call's type is copied, which saves inferring it.
  Expr inner_value(Expr expr) {
    const auto values = [&](Exprs exprs) {
      return rewrite_each(exprs, [&](Expr part) { return inner_value(part); });
    };
    if (const Expr known = value_or(inner_values_, expr)) return known;
    if (const auto* tuple = expr->as<Tuple>()) return tuple_expr(values(tuple->fields));
    if (const auto* shape = expr->as<ShapeExpr>())
      return shape_expr(*inner_sinfo(shape->sinfo)->dims);
    if (const auto* item = expr->as<TupleItem>()) {
      return make(TupleItem{inner_sinfo(item->sinfo), inner_value(item->tuple), item->index});
    }
    if (const auto* call = expr->as<Call>()) {
      Call copy = *call;
      copy.sinfo = inner_sinfo(call->sinfo);
      if (call->callee) copy.callee = inner_value(call->callee);
      copy.args = values(call->args);
      copy.sinfo_args =
          rewrite_each(call->sinfo_args, [&](StructInfo sinfo) { return inner_sinfo(sinfo); });
      if (!call->op || ops::as_kernel_call(call)) return make(copy);
      copy.sinfo = nullptr;  // As in TVM, an operator's annotation does not move with it.
      return Builder().normalize(make(copy));
    }
    return expr;
  }

  // A symbolic variable belongs to one function, so the new one gets copies.
  StructInfo inner_sinfo(StructInfo sinfo) {
    for_each_size_var(sinfo, [&](Scalar var) {
      if (inner_sizes_.contains(var)) return;
      const Scalar copy = make_scalar(*var);
      inner_sizes_[var] = copy;
      outer_sizes_[copy] = var;
    });
    return substitute(sinfo, inner_sizes_);
  }

  std::string name_hint() const {
    std::string name = "fused";
    for (const size_t member : group_.members) {
      const Expr value = block_.bindings[member].value;
      const auto* call = value->as<Call>();
      if (const GlobalVar* global = global_callee(value))
        name += cat("_", global->name.substr(global->name.starts_with("fused_") ? 6 : 0));
      if (!call || !call->op) continue;
      name += ops::as_kernel_call(call) ? cat("_", ops::kernel_name_of(call))
                                        : cat("_relax_", call->op->name);
    }
    std::ranges::replace(name, '.', '_');
    return name;
  }

  const BindingBlock& block_;
  const Group& group_;
  bool keeps_constants_;

  HashSet<Expr> defined_;
  std::vector<Import> imports_;
  HashMap<Expr, size_t> import_positions_;
  size_t unnamed_count_ = 0;

  std::vector<const Var*> params_;
  std::vector<Expr> arguments_;
  HashMap<Expr, Expr> inner_values_;
  ScalarMap inner_sizes_;
  ScalarMap outer_sizes_;
};

}  // namespace

Outlined outline(const BindingBlock& block, const Group& group, Attrs attrs, bool keeps_constants) {
  return Outliner(block, group, keeps_constants).run(attrs);
}

}  // namespace relax::fusion

#include "core/driver/reduce/binding_cuts.h"

#include "core/analysis/num_input.h"
#include "core/analysis/scopes.h"
#include "core/builder/rewriter.h"
#include "core/ir/walk.h"

namespace relax {
namespace {

class Cutter : public Rewriter {
 public:
  Cutter(const Function* function, const Vars& unwanted, bool is_entry)
      : function_(function), unwanted_(unwanted), is_entry_(is_entry), used_(used_vars(function)) {}

  const Function* cut() {
    if (!is_entry_) return rewrite_function(function_);
    find_orphans();
    const Seq* body =
        build_body(function_->params, [&] { return results(rewrite_scope(function_->body)); });
    const Vars used = used_vars(body);
    std::erase_if(inputs_, [&](const Var* input) { return !used.contains(input); });
    return with_inputs(
        infer_function(function_->params, body, nullptr, function_->is_pure(), function_->attrs),
        inputs_);
  }

 private:
  void find_orphans() {
    Vars still_used = used_vars(function_->body->result);
    std::vector<const Var*> kept;
    for (const BindingBlock& block : function_->body->blocks) {
      for (const Binding& binding : block.bindings) {
        if (unwanted_.contains(binding.var)) continue;
        kept.push_back(binding.var);
        for_each_use(binding.value, [&](const Var* var) { still_used.insert(var); });
      }
    }
    for (const Var* var : kept) {
      if (!used_.contains(var) || still_used.contains(var)) continue;
      orphans_.push_back(var);
      is_orphan_.insert(var);
    }
  }

  Expr results(Expr result) {
    const auto* tuple = result->as<Tuple>();
    std::vector<Expr> fields = tuple ? tuple->fields.to_vector() : std::vector{result};
    const Vars inputs(inputs_.begin(), inputs_.end());
    const size_t dropped =
        std::erase_if(fields, [&](Expr field) { return inputs.contains(field->as<Var>()); });
    if (dropped == 0 && orphans_.empty()) return result;
    for (const Var* orphan : orphans_) fields.push_back(rewrite(orphan));
    return fields.size() == 1 ? fields[0] : tuple_expr(fields);
  }

  const Var* rewrite_definition(const Var* var) override {
    return is_orphan_.contains(var) ? make_var(var->name, var->sinfo) : var;
  }

  void rewrite_binding(const Binding& binding) override {
    if (!unwanted_.contains(binding.var) || (!is_entry_ && used_.contains(binding.var)))
      return Rewriter::rewrite_binding(binding);
    replace(binding.var, inputs_.emplace_back(make_var(binding.var->name, binding.var->sinfo)));
  }

  const Function* function_;
  const Vars& unwanted_;
  bool is_entry_;
  Vars used_;
  std::vector<const Var*> inputs_;
  std::vector<const Var*> orphans_;
  Vars is_orphan_;
};

class Bypasser : public Rewriter {
 public:
  Bypasser(const Module& module, const Vars& unwanted) : Rewriter(module) {
    for (const Global& global : module.functions()) {
      for_each_binding(global.function, [&](const Binding& binding) {
        if (unwanted.contains(binding.var)) choose_stand_in(binding);
      });
    }
  }

 private:
  void choose_stand_in(const Binding& binding) {
    if (binding.value->as<If>() || binding.value->as<Function>()) return;
    for_each_use(binding.value, [&](const Var* operand) {
      if (!same(operand->sinfo, binding.var->sinfo)) return;
      const auto [entry, is_first] =
          stand_ins_.emplace(binding.var, value_or(stand_ins_, operand, operand));
      if (is_first && !binding.var->is_dataflow) escaping_.insert(entry->second);
    });
  }

  void rewrite_binding(const Binding& binding) override {
    const Var* stand_in = value_or(stand_ins_, binding.var);
    if (!stand_in) return Rewriter::rewrite_binding(binding);
    replace(binding.var, rewrite(stand_in));
  }

  // What stands for an output of a dataflow block has to be one too.
  const Var* rewrite_definition(const Var* var) override {
    return var->is_dataflow && escaping_.contains(var) ? make_var(var->name, var->sinfo) : var;
  }

  std::unordered_map<const Var*, const Var*> stand_ins_;
  Vars escaping_;
};

class BranchTaker : public Rewriter {
 public:
  BranchTaker(const Module& module, const Vars& unwanted, bool takes_then)
      : Rewriter(module), unwanted_(unwanted), takes_then_(takes_then) {}

 private:
  void rewrite_binding(const Binding& binding) override {
    if (!unwanted_.contains(binding.var)) return Rewriter::rewrite_binding(binding);
    const If* branch = binding.value->as<If>();
    replace(binding.var, rewrite_scope(takes_then_ ? branch->then_branch : branch->else_branch));
  }

  const Vars& unwanted_;
  bool takes_then_;
};

}  // namespace

const Function* with_inputs(const Function* function, std::vector<const Var*> inputs) {
  Attrs attrs = function->attrs;
  if (const Attr* count = attrs.find(num_input_attr))
    attrs = attrs.with(num_input_attr, count->to_int() + static_cast<int64_t>(inputs.size()));
  inputs.insert(inputs.end(), function->params.begin(), function->params.end());
  return infer_function(inputs, function->body, nullptr, function->is_pure(), attrs);
}

Module cut_out(const Module& module, const FunctionNames& entries, const Vars& unwanted) {
  Module result = module;
  for (const auto& [name, global] : module.functions()) {
    if (const auto* function = global->as<Function>())
      result.set(name, Cutter(function, unwanted, entries.contains(name)).cut());
  }
  return result;
}

Module bypass(const Module& module, const Vars& unwanted) {
  return Bypasser(module, unwanted).rewrite_module();
}

Module take_branches(const Module& module, const Vars& unwanted, bool takes_then) {
  return BranchTaker(module, unwanted, takes_then).rewrite_module();
}

}  // namespace relax

#include "core/builder/restore_outputs.h"

#include <unordered_map>
#include <unordered_set>

#include "core/builder/rewriter.h"
#include "core/ir/walk.h"

namespace relax {
namespace {

class OutputRestorer : public Rewriter {
 public:
  explicit OutputRestorer(const Function* function) {
    keeps_declared_results = true;
    scan(function->body);
  }

 private:
  void scan(const Seq* seq) {
    for (const BindingBlock& block : seq->blocks) {
      for (const Binding& binding : block.bindings) {
        homes_[binding.var] = &block;
        if (const auto* branch = binding.value->as<If>()) {
          note_uses(branch->condition, &block);
          scan(branch->then_branch);
          scan(branch->else_branch);
        } else if (const auto* function = binding.value->as<Function>()) {
          scan(function->body);
        } else {
          note_uses(binding.value, &block);
        }
      }
    }
    note_uses(seq->result, nullptr);
  }

  void note_uses(Expr expr, const BindingBlock* block) {
    for_each_use(expr, [&](const Var* var) {
      if (var->is_dataflow && value_or(homes_, var) != block) escaping_.insert(var);
    });
  }

  const Var* rewrite_definition(const Var* var) override {
    return Rewriter::rewrite_definition(escaping_.contains(var) ? make_var(var->name, var->sinfo)
                                                                : var);
  }

  std::unordered_map<const Var*, const BindingBlock*> homes_;
  std::unordered_set<const Var*> escaping_;
};

}  // namespace

const Function* restore_outputs(const Function* function) {
  return OutputRestorer(function).rewrite_function(function);
}

}  // namespace relax

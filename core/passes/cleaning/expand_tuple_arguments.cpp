// Passes a tuple to a private function as its separate fields.
//
//   def f(t: R.Tuple(A, B)):              def f(t_0: A, t_1: B):
//       return R.exp(t[0])         =>         return R.exp(t_0)
//
//   y = f(p)                              y = f(p[0], p[1])
//
// A kernel cannot take a tuple, and RemoveUnusedParameters can now drop the fields that go unused.
// The function first packs its parameters into the tuple again; CanonicalizeBindings and
// DeadCodeElimination then remove that wherever only fields are read.
#include <unordered_map>
#include <unordered_set>

#include "core/builder/rewriter.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/cleaning/signatures.h"

namespace relax::passes {
namespace {

// Null where the function takes no tuple.
const Function* with_spread_params(const Function* function, FaultNotes notes) {
  std::vector<const Var*> params;
  std::vector<Binding> packing;
  for (const Var* param : function->params) {
    const Expr value = spread_param(param, params);
    if (value != param) packing.push_back({param, value});
  }
  if (packing.empty()) return nullptr;
  std::vector<BindingBlock> blocks = function->body->blocks.to_vector();
  blocks.insert(blocks.begin(), {false, packing});
  const Seq* body = make(Seq{function->body->sinfo, blocks, function->body->result});
  const auto count_fields = [](const Var* input) {
    std::vector<const Var*> fields;
    spread_param(input, fields);
    return fields.size();
  };
  return make_function(params, body, function->result_sinfo(), function->is_pure(),
                       with_inputs_counted(function, count_fields, notes), function->origins);
}

class ArgumentSpreader : public CallUpdater {
 public:
  ArgumentSpreader(const Module& module, const std::vector<Global>& changed)
      : CallUpdater(with_changed_last(module, changed)) {
    for (const Global& global : changed) {
      changed_types_[global.name] = global.function->sinfo;
      changed_bodies_.insert(global.function->as<Function>()->body);
    }
  }

 private:
  bool has_changed(Name callee) const override { return changed_types_.contains(callee); }

  Expr update_call(Name callee, const Call* call) override {
    return call_function(global_var(callee, changed_types_.at(callee)), spread_tuples(call, *this));
  }

  Expr rewrite_scope(const Seq* seq) override {
    const Expr result = Rewriter::rewrite_scope(seq);
    // TVM gives a name to what such a function returns, and the name can outlast the cleaning.
    return changed_bodies_.contains(seq) ? emit(result) : result;
  }

  std::unordered_map<std::string_view, StructInfo> changed_types_;
  std::unordered_set<const Seq*> changed_bodies_;
};

Module spread_parameters(const Module& module, FaultNotes notes) {
  std::vector<Global> changed;
  for (const Global& global : changeable_functions(module)) {
    if (const Function* function = with_spread_params(global.function->as<Function>(), notes)) {
      changed.push_back({global.name, function});
    }
  }
  std::ranges::reverse(changed);  // TVM's order, which decides the names that later passes give.
  return changed.empty() ? module : ArgumentSpreader(module, changed).rewrite_module();
}

}  // namespace

Module expand_tuple_arguments(const Module& module, PassContext& context) {
  return tidy_up(spread_parameters(module, context), context);
}

}  // namespace relax::passes

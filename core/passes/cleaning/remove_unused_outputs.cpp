// Stops a private function returning the fields of its tuple that no caller reads.
//
//   def f(x):                           def f(x):
//       a = R.exp(x)                        b = R.sin(x)
//       b = R.sin(x)           =>           return b
//       return (a, b)
//   y = f(x)[1]                         y = f(x)
//
// Each call first builds the old tuple again, with placeholders for what has gone.
// CanonicalizeBindings and DeadCodeElimination then remove it, and the work that is now unused.

#include "core/analysis/call_graph.h"
#include "core/ir/module_walk.h"
#include "core/ir/walk.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/cleaning/signatures.h"

namespace relax::passes {
namespace {

using FieldsRead = std::unordered_map<std::string_view, std::vector<bool>>;

// For each private function that returns a tuple, which fields some caller may read.
FieldsRead find_fields_read(const Module& module, PassContext& context) {
  FieldsRead read;
  for (const Global& global : changeable_functions(module)) {
    const StructInfo result = global.function->sinfo->result;
    if (result->is_tuple()) read[global.name].resize(result->fields.size());
  }
  for (const Global& global : module.functions()) {
    std::unordered_map<Expr, const Binding*> calls;  // By the variable that holds the result.
    for_each_binding(global.function, [&](const Binding& binding) {
      const GlobalVar* callee = global_callee(binding.value);
      if (callee && read.contains(callee->name)) calls[binding.var] = &binding;
    });
    Expr indexed = nullptr;  // The tuple of a read is visited straight after the read.
    for_each_expr(global.function, [&](Expr part) {
      const auto* item = part->as<TupleItem>();
      const bool is_indexed = std::exchange(indexed, item ? item->tuple : nullptr) == part;
      const Binding* call = value_or(calls, item ? item->tuple : part);
      if (!call || is_indexed) return;
      const Name callee = global_callee(call->value)->name;
      const auto fields = read.find(callee);
      if (fields == read.end()) return;
      if (item) {
        fields->second[item->index] = true;
      } else {
        context.remark(call->origins, cat(callee, " keeps all its outputs: ", call->var->name,
                                          " is used whole, and not only field by field"));
        read.erase(fields);
      }
    });
  }
  std::erase_if(read, [](const auto& entry) { return !contains(entry.second, false); });
  for (const auto& [name, function] : relax_functions(module)) {
    if (read.contains(name) && !contains(read.at(name), true) && !function->is_pure())
      context.tvm_differs(
          function->origins,
          cat("drops the calls of ", name, ", whose outputs are not read, and so its effects"));
  }
  return read;
}

Expr one_or_tuple(const std::vector<Expr>& fields) {
  return fields.size() == 1 ? fields[0] : tuple_expr(fields);
}

class OutputTrimmer : public CallUpdater {
 public:
  OutputTrimmer(const Module& module, const FieldsRead& read) : CallUpdater(module), read_(read) {}

  // Callers go first, as in TVM, which decides the names of the new variables.
  Module trim() {
    const Module original = module();
    for (const auto& [name, fields] : read_) {
      const auto* function = original.find_as<Function>(name);
      std::vector<StructInfo> kept;
      for (size_t i = 0; i < fields.size(); ++i) {
        if (fields[i]) kept.push_back(function->result_sinfo()->fields[i]);
      }
      trimmed_bodies_[function->body] = &fields;
      update_function(name, make_function(function->params, function->body,
                                          kept.size() == 1 ? kept[0] : tuple_sinfo(kept),
                                          function->is_pure(), function->attrs, function->origins));
    }
    rewrite_module({.selects = [&](const Global& global) { return !has_changed(global.name); }});
    return rewrite_module(
        {.selects = [&](const Global& global) { return has_changed(global.name); }});
  }

 private:
  bool has_changed(Name callee) const override { return read_.contains(callee); }

  Expr update_call(Name callee, const Call* call) override {
    const std::vector<bool>& is_read = read_.at(callee);
    const Var* result =
        emit(call_function(global_var(callee, module().find(callee)->sinfo), call->args));
    const bool is_lone = std::ranges::count(is_read, true) == 1;
    size_t next = 0;
    return tuple_expr(map_each(is_read, [&](bool is_kept) -> Expr {
      if (!is_kept) return prim_value(int_imm(0));
      return is_lone ? Expr{result} : tuple_item(result, next++);
    }));
  }

  Expr rewrite_scope(const Seq* seq) override {
    const Expr result = Rewriter::rewrite_scope(seq);
    const std::vector<bool>* is_read = value_or(trimmed_bodies_, seq);
    if (!is_read) return result;
    std::vector<Expr> fields;
    for (size_t i = 0; i < is_read->size(); ++i) {
      if ((*is_read)[i]) fields.push_back(tuple_item(result, i));
    }
    return one_or_tuple(fields);
  }

  const FieldsRead& read_;
  std::unordered_map<const Seq*, const std::vector<bool>*> trimmed_bodies_;
};

}  // namespace

Module remove_unused_outputs(const Module& module, PassContext& context) {
  const FieldsRead read = find_fields_read(module, context);
  return tidy_up(read.empty() ? module : OutputTrimmer(module, read).trim(), context);
}

}  // namespace relax::passes

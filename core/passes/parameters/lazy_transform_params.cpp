// Makes a transform of the weights work on one at a time, for models too large to hold twice.
//
//   def main_transform_params(params):       def main_transform_params():
//       w = params[0]                            w = R.call_packed("get_item", 0)
//       t = R.permute_dims(w)          =>        t = R.permute_dims(w)
//       result = (t,)                            R.vm.kill_object(w)
//       return result                            R.call_packed("set_item", 0, t)
//
// A weight is loaded where it is read, and freed after its last use; a result is stored after its
// last use. This applies to the functions whose names end in "transform_params".

#include <unordered_set>

#include "core/ir/function_attrs.h"
#include "core/ir/module_walk.h"
#include "core/ir/spelling.h"
#include "core/ir/walk.h"
#include "core/ops/memory.h"
#include "core/passes/cleaning/signatures.h"
#include "core/passes/parameters/parameters.h"
#include "core/passes/parameters/weight_fetcher.h"
#include "core/passes/parameters/weights.h"

namespace relax::passes {
namespace {

// The one tuple that holds all the weights, or null where each is a parameter.
const Var* bundle_of(const Function* function) {
  const List<const Var*> weights = weights_of(function);
  return weights.size() == 1 && weights[0]->sinfo->is_tuple() ? weights[0] : nullptr;
}

Expr call_accessor(const ItemAccessor& accessor, size_t index, Expr value = nullptr) {
  std::vector<Expr> args(accessor.extra_params.begin(), accessor.extra_params.end());
  args.push_back(prim_value(int_imm(index)));
  if (value) args.push_back(value);
  return call_function(extern_func(accessor.symbol), args, {object_sinfo()});
}

// First stage: stores the results in place of returning them, and frees the weights.
class ItemSetter : public Builder {
 public:
  ItemSetter(const Function* function, const ItemAccessor& setter, Aliasing& aliasing)
      : aliasing_(aliasing), function_(function), setter_(setter), bundle_(bundle_of(function)) {
    for (const BindingBlock& block : function->body->blocks)
      bindings_.insert(bindings_.end(), block.bindings.begin(), block.bindings.end());
    for_each_expr(function, [&](Expr part) {
      const auto* item = part->as<TupleItem>();
      if (item && item->tuple == bundle_) ++read_counts_[item->index];
    });
    origins = function->origins;
  }

  const Function* make_lazy() {
    find_outputs();
    const Seq* body = build_body(function_->params, [&] { return emit_body(); });
    return make_function(function_->params, body, body->sinfo, false, function_->attrs, origins);
  }

 private:
  void find_outputs() {
    Expr result = function_->body->result;
    if (!result->sinfo->is_tuple()) {
      fail_at(origins.first(), "a transform of the weights must return a tuple, but this returns ",
              result->sinfo);
    }
    if (!result->as<Var>() || contains(function_->params, result))
      aliasing_.tvm_differs(origins,
                            "stores no result unless the tuple of them has a binding of its own");
    // The tuple that only gathers the results is needed no longer.
    size_t uses = 0;
    for_each_use(function_, [&](const Var* var) { uses += var == result ? 1 : 0; });
    const auto gatherer = std::ranges::find(bindings_, result, &Binding::var);
    if (gatherer != bindings_.end() && gatherer->value->as<Tuple>() && uses == 1) {
      result = gatherer->value;
      const Expr nothing = tuple_expr({});
      *gatherer = {make_var("_", nothing->sinfo), nothing, nullptr, gatherer->origins};
    }
    const auto* tuple = result->as<Tuple>();
    for (size_t i = 0; i < result->sinfo->fields.size(); ++i) {
      outputs_.push_back(tuple ? tuple->fields[i] : tuple_item(result, i));
      positions_[outputs_.back()].push_back(i);
    }
  }

  // For each binding, the variables that nothing after it uses.
  std::vector<std::vector<const Var*>> last_uses() const {
    std::vector<std::vector<const Var*>> last(bindings_.size());
    std::unordered_set<const Var*> used_later;
    for (const Expr output : outputs_) {
      if (!output->as<Var>()) for_each_use(output, [&](const Var* var) { used_later.insert(var); });
    }
    for (size_t i = bindings_.size(); i-- > 0;) {
      const auto note = [&](const Var* var) {
        if (used_later.insert(var).second) last[i].push_back(var);
      };
      for_each_use(bindings_[i].value, note);
      note(bindings_[i].var);
    }
    return last;
  }

  Expr emit_body() {
    const std::vector<std::vector<const Var*>> last = last_uses();
    for (size_t i = 0; i < bindings_.size(); ++i) {
      const ScopedValue where(origins, bindings_[i].origins);
      emit_binding(bindings_[i]);
      for (const Var* var : last[i]) {
        if (aliasing_.is_overwritten_after(var, bindings_[i].var)) {
          if (!positions_[var].empty())
            aliasing_.tvm_differs(
                origins, cat("stores ", var->name, " before an in-place call has overwritten it"));
          continue;
        }
        for (const size_t position : std::exchange(positions_[var], {}))
          emit(call_accessor(setter_, position, var), fresh_name("_"));
        const auto* item = value_of(var) ? value_of(var)->as<TupleItem>() : nullptr;
        if (item && item->tuple == bundle_ && !is_shared(item))
          emit(call_op(ops::kill_object, {var}), fresh_name("_"));
      }
    }
    for (size_t i = 0; i < outputs_.size(); ++i) {
      if (positions_[outputs_[i]].empty()) continue;
      emit(call_accessor(setter_, i, outputs_[i]), "_");
    }
    return tuple_expr({});
  }

  // An overwritten weight is loaded once for all its reads, so no one of them may free it.
  bool is_shared(const TupleItem* read) {
    if (!aliasing_.is_overwritten(read)) return false;
    const size_t reads = read_counts_[read->index];
    if (reads > 1)
      aliasing_.tvm_differs(
          origins, "loads a weight anew for each read, although an in-place call overwrites it");
    return reads > 1;
  }

  Aliasing& aliasing_;
  const Function* function_;
  const ItemAccessor& setter_;
  const Var* bundle_;
  std::vector<Binding> bindings_;
  std::vector<Expr> outputs_;
  HashMap<size_t, size_t> read_counts_;                      // For each field of the bundle.
  std::unordered_map<Expr, std::vector<size_t>> positions_;  // Of the outputs not yet stored.
};

// Second stage: loads the weights in place of taking them.
class ItemGetter : public WeightFetcher {
 public:
  ItemGetter(const Function* function, const ItemAccessor& getter, FaultNotes notes)
      : WeightFetcher(items_of(function), notes), getter_(getter), bundle_(bundle_of(function)) {}

  const Function* make_lazy(const Function* function, List<const Var*> extra_params,
                            Aliasing& aliasing) {
    fetch_overwritten_once(function, aliasing, [&](Expr value) {
      const auto* item = value->as<TupleItem>();
      return item && item->tuple == bundle_ ? item->index : index_of(value);
    });
    std::vector<const Var*> params = inputs_of(function).to_vector();
    params.insert(params.end(), extra_params.begin(), extra_params.end());
    const List<const Var*> inputs = params;
    // Shapes and numbers among the weights are still passed, since they define sizes. As in TVM,
    // the result's type does without those.
    for (const Var* item : weights_) {
      if (item->sinfo->kind == StructKind::Shape || item->sinfo->kind == StructKind::Prim)
        params.push_back(make_var("symbolic_var_holder", item->sinfo));
    }
    const Function* lazy = with_fetches(function, params, function->attrs.without(force_pure_attr));
    return make_function(params, lazy->body, in_terms_of(inputs, lazy->result_sinfo()), false,
                         lazy->attrs, lazy->origins);
  }

  Expr rewrite(Expr expr) override {
    if (const auto* item = expr->as<TupleItem>(); item && item->tuple == bundle_)
      return rewrite(weights_[item->index]);
    if (expr == bundle_)
      return rewrite(tuple_expr(std::vector<Expr>(weights_.begin(), weights_.end())));
    return WeightFetcher::rewrite(expr);
  }

 protected:
  Expr fetch(size_t index) override {
    if (const Expr* earlier = fetched_.find(index)) return *earlier;
    const Var* loaded = emit_match_cast(emit(call_accessor(getter_, index)), weights_[index]->sinfo,
                                        weights_[index]->name);
    // What is read from the tuple is also freed, and so is loaded anew for each read.
    if (!bundle_) fetched_.set(index, loaded);
    return loaded;
  }

  Expr rewrite_scope(const Seq* seq) override {
    const auto scope = fetched_.scope();
    return Rewriter::rewrite_scope(seq);
  }

 private:
  static List<const Var*> items_of(const Function* function) {
    const Var* bundle = bundle_of(function);
    if (!bundle) return weights_of(function);
    return map_each(bundle->sinfo->fields, [](StructInfo field) { return make_var({}, field); });
  }

  const ItemAccessor& getter_;
  const Var* bundle_;
  ScopedMap<size_t, Expr> fetched_;
};

}  // namespace

Module lazy_transform_params(const Module& module, const ItemAccessor& getter,
                             const std::optional<ItemAccessor>& setter, PassContext& context) {
  std::vector<const Var*> extra_params = getter.extra_params;
  for (const Var* param : setter ? setter->extra_params : std::vector<const Var*>()) {
    if (!contains(extra_params, param)) extra_params.push_back(param);
  }
  Module result = module;
  ModuleMemory memory(module, context);
  bool has_transform = false;
  for (auto [name, function] : relax_functions(module)) {
    if (!name.ends_with(transform_suffix)) continue;
    has_transform = true;
    if (has_dataflow_block(function)) {
      fail_at(function->origins.first(),
              "loading a weight is an effect, which this function's dataflow block cannot hold; "
              "run ToNonDataflow first");
    }
    Aliasing aliasing({memory, name}, function);
    if (setter) function = ItemSetter(function, *setter, aliasing).make_lazy();
    result.set(name,
               ItemGetter(function, getter, context).make_lazy(function, extra_params, aliasing));
  }
  if (!has_transform) {
    context.remark({},
                   "LazyTransformParams changed nothing: no function's name ends in "
                   "transform_params. Run LiftTransformParams first.");
  }
  return with_copies_for_callers(module, result, context);
}

}  // namespace relax::passes

// Lets a GPU replay a run of kernels as one recorded graph, which saves launching each.
//
//   storage = R.memory.alloc_storage(...)          gv = get_cached_alloc(cls.cuda_graph_alloc)
//   ...                                     =>     storage = gv[0]
//   cls.exp(a, b)                                  ...
//   cls.relu(b, c)                                 run_or_capture(cls.main_cuda_graph_capture, ...)
//
// A recording holds addresses, so it can use only memory that is in the same place on every call:
// weights, and planned storage, which is now allocated once and kept. regions.cpp finds the runs
// that keep to those, and this file moves each into a function of its own.

#include <map>
#include <unordered_set>

#include "core/analysis/call_graph.h"
#include "core/builder/rewriter.h"
#include "core/ir/function_attrs.h"
#include "core/ir/module_walk.h"
#include "core/ir/structural_key.h"
#include "core/ir/walk.h"
#include "core/ops/memory.h"
#include "core/passes/form/form.h"
#include "core/passes/memory/allocation.h"
#include "core/passes/memory/memory.h"
#include "core/passes/memory/rewrite_cuda_graph/regions.h"
#include "core/passes/vm/builtins.h"

namespace relax::passes {
namespace {

// Builds one function from bindings of another, with variables of its own.
class Lifter : Rewriter {
 public:
  const Function* lift(List<const Var*> params, List<Binding> bindings, List<const Var*> outputs) {
    for (const Binding& binding : bindings) origins = merge(origins, binding.origins);
    params = rewrite_each(params, [&](const Var* param) {
      const Var* own = rewrite_definition(param);
      replace(param, own);
      return own;
    });
    const Seq* body = build_body(params, [&] {
      for (const Binding& binding : bindings) rewrite_located(binding);
      return emit(tuple_expr(map_each(outputs, [&](const Var* var) { return rewrite(var); })));
    });
    return infer_function(params, body, nullptr, true, {{force_pure_attr, true}}, origins);
  }

 private:
  const Var* rewrite_definition(const Var* var) override {
    return make_var(var->name, rewrite_sinfo(var->sinfo));
  }
};

int64_t bytes_of(const Binding& storage) {
  return *as_int(storage.value->as<Call>()->args[0]->sinfo->dims->front());
}

// The functions that may run while a tensor in a caller's storage is still needed.
HashSet<std::string_view> called_beside_live_storage(ModuleMemory& memory) {
  HashSet<std::string_view> called;
  const Module& module = memory.module();
  for (auto names = callees_first(module); !names.empty(); names.pop_back()) {
    const auto* function = module.find_as<Function>(names.back());
    if (!function) continue;
    const memory::Trace trace = memory::trace(function, memory);
    const std::vector<memory::Time> needed_until = memory::last_uses_through_links(trace);
    std::map<memory::Time, memory::Time> lives;  // From each birth, the latest use of any so far.
    memory::Time latest = called.contains(names.back()) ? memory::forever : 0;
    lives[0] = latest;
    for_each_binding(function, [&](const Binding& binding) {
      if (!as_call_of(ops::plan_tensor, binding.value)) return;
      const memory::Piece piece = trace.place_of(binding.var).piece;
      if (needed_until[piece] != memory::forever) latest = std::max(latest, needed_until[piece]);
      lives[trace.lives[piece].born] = latest;
    });
    for (const memory::Trace::FunctionCall& call : trace.calls) {
      if (std::prev(lives.lower_bound(call.end))->second > call.end) called.insert(call.callee);
    }
  }
  return called;
}

// The storages that are kept. Functions that run one at a time share: in each place, the
// largest of every function is one storage, the second largest another, and so on.
struct Cache {
  explicit Cache(const std::vector<StaticParts>& functions) {
    std::map<std::string, size_t> place_numbers;
    std::vector<std::vector<std::vector<Binding>>> sharers;  // By place, and then by rank.
    for (const StaticParts& function : functions) {
      std::map<size_t, std::multimap<int64_t, Binding, std::greater<>>> by_place;
      for (const Binding& storage : function.storages) {
        const Exprs device_and_scope = storage.value->as<Call>()->args.slice(1, 3);
        const std::string key = structural_key(tuple_expr(device_and_scope));
        const size_t place = place_numbers.try_emplace(key, place_numbers.size()).first->second;
        by_place[place].emplace(bytes_of(storage), storage);
      }
      sharers.resize(place_numbers.size());
      for (const auto& [place, by_size] : by_place) {
        sharers[place].resize(std::max(sharers[place].size(), by_size.size()));
        size_t rank = 0;
        for (const auto& [bytes, storage] : by_size) sharers[place][rank++].push_back(storage);
      }
    }
    for (const auto& ranks : sharers) {
      for (const std::vector<Binding>& group : ranks) add(group);
    }
  }

  void add(const std::vector<Binding>& group) {
    Binding largest = *std::ranges::max_element(group, {}, bytes_of);
    for (const Binding& storage : group) {
      positions[storage.var] = storages.size();
      largest.origins = merge(largest.origins, storage.origins);
    }
    storages.push_back(largest);
  }

  std::vector<Binding> storages;
  std::unordered_map<const Var*, size_t> positions;
};

class GraphLauncher : public Rewriter {
 public:
  using Rewriter::Rewriter;

  Module run(PassContext& context) {
    std::vector<StaticParts> functions;
    std::vector<Name> names;
    ModuleMemory memory(module(), context);
    const HashSet<std::string_view> nested = called_beside_live_storage(memory);
    for (const auto& [name, function] : relax_functions(module())) {
      names.push_back(name);
      functions.push_back(find_static_parts(function, memory, !nested.contains(name)));
      if (functions.back().regions.empty()) {
        context.remark(function->origins, cat("nothing in ", name,
                                              " is captured: no kernel keeps to weights and "
                                              "storage that StaticPlanBlockMemory has planned"));
      }
    }
    cache_.emplace(functions);
    if (!cache_->storages.empty()) {
      const auto outputs = map_each(cache_->storages, [](const Binding& kept) { return kept.var; });
      allocator_ = add_function(Lifter().lift({}, cache_->storages, outputs), "cuda_graph_alloc");
    }
    for (size_t i = 0; i < functions.size(); ++i) {
      for (const CaptureRegion& region : functions[i].regions) {
        starts_[region.bindings[0].var] = &region;
        for (const Binding& binding : region.bindings) captured_.insert(binding.var);
      }
      name_ = names[i];
      update_function(name_, rewrite_function(module().find_as<Function>(name_)));
    }
    return finish();
  }

 private:
  Expr rewrite_scope(const Seq* seq) override {
    const ScopedValue visible(cached_, cached_);
    return Rewriter::rewrite_scope(seq);
  }

  void rewrite_binding(const Binding& binding) override {
    if (const CaptureRegion* region = value_or(starts_, binding.var)) launch(*region);
    if (cache_->positions.contains(binding.var)) {
      fetch_storage(binding.var);
    } else if (!captured_.contains(binding.var)) {
      Rewriter::rewrite_binding(binding);
    } else if (const Expr output = value_or(outputs_, binding.var)) {
      redefine(binding.var, output);
    }
  }

  void redefine(const Var* var, Expr value) {
    const std::string name = fresh_name(var->name);
    replace(var, var->is_dataflow ? emit(value, name) : emit_output(value, name));
  }

  void fetch_storage(const Var* storage) {
    if (!fetched_.insert(storage).second) return;
    if (!cached_) {
      cached_ = emit_output(call_builtin_with_machine(
          "cuda_graph.get_cached_alloc", {allocator_, int_value(0)}, allocator_->sinfo->result));
    }
    redefine(storage, tuple_item(cached_, cache_->positions.at(storage)));
  }

  void launch(const CaptureRegion& region) {
    std::vector<const Var*> params = region.inputs;
    std::vector<Expr> inputs;
    for (const Var* input : region.inputs) {
      // A storage may have been allocated in the middle of the region.
      if (cache_->positions.contains(input)) fetch_storage(input);
      inputs.push_back(rewrite(input));
    }
    if (!region.sizes.empty()) {
      params.push_back(make_var("shape_expr", shape_sinfo(region.sizes)));
      inputs.push_back(shape_expr(region.sizes));
    }
    const Function* lifted = Lifter().lift(params, region.bindings, region.outputs);
    const ScopedValue where(origins, lifted->origins);
    std::vector<Expr> args{add_function(lifted, cat(name_, "_cuda_graph_capture")),
                           tuple_expr(inputs), int_value(launches_++)};
    if (!region.sizes.empty()) args.push_back(inputs.back());
    const Var* results =
        emit(call_builtin_with_machine("cuda_graph.run_or_capture", args, lifted->result_sinfo()));
    for (size_t i = 0; i < region.outputs.size(); ++i)
      outputs_[region.outputs[i]] = tuple_item(results, i);
  }

  std::optional<Cache> cache_;
  const GlobalVar* allocator_ = nullptr;
  const Var* cached_ = nullptr;  // The tuple of storages, where it is in scope.
  Name name_;
  int64_t launches_ = 0;
  std::unordered_map<const Var*, const CaptureRegion*> starts_;
  std::unordered_set<const Var*> captured_;
  std::unordered_set<const Var*> fetched_;
  std::unordered_map<const Var*, Expr> outputs_;
};

}  // namespace

Module rewrite_cuda_graph(const Module& module, PassContext& context) {
  if (context.options.config.is_set("relax.backend.use_cuda_graph"))
    return admit_effects(GraphLauncher(module).run(context), context);
  return module;
}

}  // namespace relax::passes

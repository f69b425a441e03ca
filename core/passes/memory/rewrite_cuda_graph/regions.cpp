#include "core/passes/memory/rewrite_cuda_graph/regions.h"

#include <unordered_set>

#include "core/analysis/num_input.h"
#include "core/analysis/scopes.h"
#include "core/analysis/size_limits.h"
#include "core/analysis/size_uses.h"
#include "core/ir/walk.h"
#include "core/ops/memory.h"
#include "core/passes/vm/builtins.h"
#include "core/support/scoped_map.h"

namespace relax::passes {
namespace {

using VarSet = std::unordered_set<const Var*>;

bool launches_nothing(const Op* op) { return ops::is_view(op) || op->name.starts_with("memory."); }

// The variables whose memory the function returns. The caller keeps it, so it cannot be cached.
VarSet returned_memory(const Function* function, ModuleMemory& module) {
  const memory::Trace trace = memory::trace(function, module);
  const std::vector<memory::Time> needed_until = memory::last_uses_through_links(trace);
  VarSet returned;
  for (const auto& [value, site] : trace.sites) {
    if (site.place.piece != memory::no_piece && needed_until[site.place.piece] == memory::forever)
      returned.insert(value->as<Var>());
  }
  return returned;
}

// The storages of the tensors that the function returns under their own names, which TVM sees.
VarSet plainly_returned_storage(const Function* function) {
  std::vector<const Binding*> bindings;
  for_each_binding(function, [&](const Binding& binding) { bindings.push_back(&binding); });
  VarSet returned = used_vars(function->body->result);
  for (size_t i = bindings.size(); i-- > 0;) {
    const Expr value = bindings[i]->value;
    if (returned.contains(bindings[i]->var) &&
        (!value->as<Call>() || as_call_of(ops::plan_tensor, value)))
      returned.merge(used_vars(value));
  }
  return returned;
}

enum class Role : uint8_t {
  Launch,       // Work for the device, which starts a region.
  Bookkeeping,  // Joins a region that has started.
  Host,         // Must run on every call, so it ends a region.
};

class RegionFinder {
 public:
  RegionFinder(const Function* function, ModuleMemory& module, bool may_cache)
      : module_(module.module()),
        notes_(module.notes),
        may_cache_(may_cache),
        returned_(returned_memory(function, module)),
        plainly_returned_(plainly_returned_storage(function)) {
    // Weights stay where they are from call to call.
    for (const Var* weight : hinted_weights(function)) static_vars_.insert(weight);
    const auto named = names_in_attr(function, "relax.rewrite_cuda_graph.capture_symbolic_vars");
    for (const Var* param : function->params) {
      const bool is_weight = static_vars_.contains(param);
      for (const Scalar size : definable_size_vars(param->sinfo)) {
        if (is_weight || contains(named, size->name)) static_sizes_.insert(size);
      }
    }
    scan(function->body);
  }

  StaticParts found;

 private:
  void scan(const Seq* seq) {
    for (const BindingBlock& block : seq->blocks) {
      for (const Binding& binding : block.bindings) scan(binding);
      is_open_ = false;
    }
    for_each_use(seq->result, [&](const Var* var) {
      if (!region_of_.contains(var) || outputs_seen_.contains(var)) return;
      notes_.tvm_differs(
          found.regions[region_of_.at(var)].bindings.back().origins,
          cat("leaves ", var->name, " undefined, which is captured and is a result"));
    });
    note_uses(seq->result, false);
  }

  void scan(const Binding& binding) {
    const Expr value = binding.value;
    if (const auto* branch = value->as<If>()) {
      if (std::exchange(is_open_, false))
        notes_.tvm_differs(binding.origins, "goes on capturing into this `if`");
      note_uses(branch->condition, false);
      scan(branch->then_branch);
      scan(branch->else_branch);
    } else if (const auto* function = value->as<Function>()) {
      is_open_ = false;
      scan(function->body);
    } else if (is_static_storage(binding)) {
      static_vars_.insert(binding.var);
      found.storages.push_back(binding);
    } else if (binding.cast || (value->is_leaf() && !value->as<Var>() && !value->as<Tuple>() &&
                                !value->as<Constant>())) {
      note_uses(value, false);  // It touches no memory, so a region can go on around it.
    } else {
      place(binding, is_static(value) ? role_of(value) : Role::Host);
    }
  }

  void place(const Binding& binding, Role role) {
    if (role == Role::Launch && !is_open_) {
      found.regions.emplace_back();
      inputs_seen_ = VarSet();
      sizes_seen_ = std::unordered_set<Scalar>();
    }
    if (role != Role::Bookkeeping) is_open_ = role == Role::Launch;
    if (role != Role::Host) static_vars_.insert(binding.var);
    note_uses(binding.value, is_open_);
    if (!is_open_) return;
    CaptureRegion& region = found.regions.back();
    region.bindings.push_back(binding);
    region_of_[binding.var] = found.regions.size() - 1;
    for_each_size_var(binding.value, [&](Scalar size) {
      if (sizes_seen_.insert(size).second) region.sizes.push_back(size);
    });
  }

  // What crosses the edge of a region is its input or its output.
  void note_uses(Expr value, bool is_in_region) {
    for_each_use(value, [&](const Var* var) {
      if (const auto home = region_of_.find(var); home != region_of_.end()) {
        if (is_in_region && home->second + 1 == found.regions.size()) return;
        if (outputs_seen_.insert(var).second) found.regions[home->second].outputs.push_back(var);
      }
      if (is_in_region && inputs_seen_.insert(var).second)
        found.regions.back().inputs.push_back(var);
    });
  }

  bool is_static_storage(const Binding& binding) const {
    const Call* call = as_call_of(ops::plan_storage, binding.value);
    if (!call) return false;
    const auto* bytes = call->args[0]->as<ShapeExpr>();
    const bool is_fixed =
        bytes && bytes->dims.size() == 1 && as_int(bytes->dims[0]) &&
        std::ranges::none_of(call->args, [](Expr arg) { return arg->as<Var>(); }) &&
        is_static(call);
    if (!is_fixed) return false;
    const bool is_returned = returned_.contains(binding.var);
    if (!is_returned && may_cache_) return true;
    if (!plainly_returned_.contains(binding.var)) {
      notes_.tvm_differs(
          binding.origins,
          is_returned ? "keeps this storage for the next call, although a view of it is returned"
                      : "shares this storage with a caller that is still using it");
    }
    return false;
  }

  bool is_static(Expr value) const {
    bool holds = true;
    for_each_use(value, [&](const Var* var) { holds = holds && static_vars_.contains(var); });
    for_each_size_var(value, [&](Scalar size) { holds = holds && static_sizes_.contains(size); });
    return holds;
  }

  Role role_of(Expr value) const {
    const auto* call = value->as<Call>();
    if (!call) return Role::Bookkeeping;
    if (const Op* op = call->op) {
      if (op == &ops::plan_storage || op == &ops::call_builtin_with_ctx ||
          op->name.starts_with("builtin.")) {
        return Role::Host;
      }
      return launches_nothing(op) ? Role::Bookkeeping : Role::Launch;
    }
    if (const auto* external = call->callee->as<ExternFunc>())
      return external->symbol.starts_with(builtin_prefix) ? Role::Host : Role::Launch;
    const auto* global = call->callee->as<GlobalVar>();
    return global && module_.find_as<PrimFunc>(global->name) ? Role::Launch : Role::Host;
  }

  const Module& module_;
  FaultNotes notes_;
  bool may_cache_;
  VarSet returned_;
  VarSet plainly_returned_;
  VarSet static_vars_;
  std::unordered_set<Scalar> static_sizes_;
  bool is_open_ = false;  // Whether the last region can still grow.
  VarSet inputs_seen_;
  std::unordered_set<Scalar> sizes_seen_;
  VarSet outputs_seen_;
  std::unordered_map<const Var*, size_t> region_of_;
};

}  // namespace

StaticParts find_static_parts(const Function* function, ModuleMemory& module, bool may_cache) {
  return located(function->origins,
                 [&] { return RegionFinder(function, module, may_cache).found; });
}

}  // namespace relax::passes

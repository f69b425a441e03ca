#include "core/driver/views/figures.h"

#include <unordered_set>

#include "core/builder/op.h"
#include "core/driver/views/graph.h"
#include "core/ir/walk.h"
#include "core/ops/memory.h"
#include "core/ops/registry.h"
#include "core/support/scoped_map.h"

namespace relax {
namespace {

// Sums stay exact as JavaScript numbers; anything larger counts as unknown.
constexpr double most_bytes = 1e15;

std::optional<int64_t> product(std::optional<Scalars> sizes, size_t unit) {
  if (!sizes || unit == 0) return std::nullopt;
  auto bytes = static_cast<double>(unit);
  for (const Scalar size : *sizes) {
    if (!as_int(size)) return std::nullopt;
    bytes *= static_cast<double>(size->int_value);
  }
  return bytes >= 0 && bytes < most_bytes ? std::optional(static_cast<int64_t>(bytes))
                                          : std::nullopt;
}

std::optional<int64_t> bytes_of(StructInfo sinfo) {
  if (sinfo->is_tensor()) return product(sinfo->dims, sinfo->dtype.bytes());
  double total = 0;
  for (const StructInfo field : sinfo->is_tuple() ? sinfo->fields : List<StructInfo>()) {
    const std::optional<int64_t> bytes = bytes_of(field);
    if (!bytes) return std::nullopt;
    total += static_cast<double>(*bytes);
  }
  return static_cast<int64_t>(std::min(total, most_bytes));
}

std::string_view callee_of(const Call* call) {
  if (call->op) return call->op->name;
  return call->callee->as<ExternFunc>() ? std::string_view(call->callee->as<ExternFunc>()->symbol)
                                        : "";
}

bool is_view(std::string_view callee) {
  return ops::is_view(find_op(callee)) || callee == "vm.builtin.reshape";
}

bool is_in_place(std::string_view callee) {
  return callee == "call_tir_inplace" || callee == "call_inplace_packed";
}

bool is_bookkeeping(std::string_view callee) {
  return callee != "vm.call_tir_dyn" &&
         (callee.starts_with("vm.") || callee.starts_with("memory.") ||
          callee.starts_with("builtin.") || callee == "null_value" ||
          callee == "call_builtin_with_ctx");
}

bool makes_memory(std::string_view callee) {
  if (is_bookkeeping(callee)) return callee == "builtin.alloc_tensor";
  return !is_view(callee) && !is_in_place(callee);
}

class FunctionCounter {
 public:
  FunctionCounter(std::string_view name, Figures& figures) : name_(name), figures_(figures) {}

  void count(const Function* function) {
    for_each_binding(function, [&](const Binding& binding) { bindings_.push_back(&binding); });
    find_last_uses(function->body->result);
    for (size_t at = 0; at < bindings_.size(); ++at) {
      if (const auto* call = bindings_[at]->value->as<Call>()) count_call(at, call);
    }
  }

 private:
  // Backwards, so that what a view or a tuple holds lives as long as that does.
  void find_last_uses(Expr result) {
    for_each_use(result, [&](const Var* var) { last_uses_[var] = bindings_.size(); });
    for (size_t at = bindings_.size(); at-- > 0;) {
      const Binding& binding = *bindings_[at];
      const auto* call = binding.value->as<Call>();
      const std::string_view callee = call ? callee_of(call) : "";
      if (call && ops::is_kill(call->op)) continue;
      const bool holds_operands = !call || is_view(callee) || callee.ends_with(".alloc_tensor");
      const size_t until = holds_operands ? value_or(last_uses_, binding.var, at) : at;
      const auto* branch = binding.value->as<If>();
      const auto use = [&](const Var* var) { last_uses_[var] = std::max(last_uses_[var], until); };
      if (!branch) {
        for_each_use(binding.value, use);
        continue;
      }
      for_each_use(branch->then_branch->result, use);
      for_each_use(branch->else_branch->result, use);
    }
  }

  void count_call(size_t at, const Call* call) {
    const Binding& binding = *bindings_[at];
    const std::string_view callee = callee_of(call);
    const size_t last = value_or(last_uses_, binding.var, at);
    const bool is_returned = last == bindings_.size();
    if (!is_bookkeeping(callee) && !is_view(callee)) ++figures_.calls;
    if (callee.ends_with(".alloc_storage") && call->op) {
      const std::optional<int64_t> bytes = product(call->args[0]->sinfo->dims, 1);
      storages_[binding.var] = figures_.storages.size();
      figures_.storages.push_back({std::string(name_), std::string(binding.var->name), bytes});
      if (!is_returned) add(bytes);
    } else if (const auto storage = storages_.find(call->args.empty() ? nullptr : call->args[0]);
               callee.ends_with(".alloc_tensor") && storage != storages_.end()) {
      figures_.storages[storage->second].tensors.push_back({std::string(binding.var->name),
                                                            cat(call->sinfo), bytes_of(call->sinfo),
                                                            at, last, binding.origins});
    } else if (makes_memory(callee) && !is_returned) {
      add(bytes_of(call->sinfo));
    }
  }

  void add(std::optional<int64_t> bytes) {
    const bool fits =
        bytes && static_cast<double>(figures_.intermediate_bytes + *bytes) < most_bytes;
    figures_.intermediate_bytes += fits ? *bytes : 0;
    figures_.has_unknown_sizes = figures_.has_unknown_sizes || !fits;
  }

  std::string_view name_;
  Figures& figures_;
  std::vector<const Binding*> bindings_;
  std::unordered_map<const Var*, size_t> last_uses_;  // Past the end for what is returned.
  std::unordered_map<Expr, size_t> storages_;
};

}  // namespace

Figures figures_of(const Module& module) {
  Figures figures;
  for (const Global& global : module.functions())
    figures.kernels += global.function->as<PrimFunc>() ? 1 : 0;
  for (const std::string_view name : graph_subjects(module))
    FunctionCounter(name, figures).count(module.find_as<Function>(name));
  return figures;
}

}  // namespace relax

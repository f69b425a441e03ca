// Gathers neighbouring composites of one back end into one region for it.
//
//   a = npu_matmul(x, w)
//   b = npu_tanh(a)          =>     b = region_npu(x, w)
//   c = R.exp(b)                    c = R.exp(b)
//
// The composites become local functions of the region. A back end that gets a larger region can
// keep more values on its device. A call joins the region of an operand unless another operand is
// computed from that region, which would then have to stop halfway and wait.
#include <unordered_set>

#include "core/analysis/call_graph.h"
#include "core/ir/function_attrs.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/form/form.h"
#include "core/passes/fusion/grouping/group_rewriter.h"
#include "core/passes/offloading/regions.h"

namespace relax::passes {
namespace {

// The composite that `value` calls; null for anything else.
const Function* composite_called_by(Expr value, const Module& module) {
  const GlobalVar* callee = global_callee(value);
  const auto* function = callee ? module.find_as<Function>(callee->name) : nullptr;
  return label_of(function, composite_attr).empty() ? nullptr : function;
}

// The bindings of a block in regions, which grow as bindings are added. A region goes by the
// position of one of its members, and whatever belongs to no back end is a region by itself.
class Regions {
 public:
  size_t add(Name backend, const Dependencies& needs) {
    const size_t position = regions_.size();
    regions_.push_back({position, backend, {}});
    for (const Positions* sources : {&needs.operands, &needs.awaited}) {
      for (const size_t source : *sources) regions_[of(source)].users.push_back(position);
    }
    return position;
  }

  size_t of(size_t position) {
    while (regions_[position].parent != position)
      position = regions_[position].parent = regions_[regions_[position].parent].parent;
    return position;
  }

  Name backend(size_t position) { return regions_[of(position)].backend; }

  // Whether something outside of both comes after `first` and before `second`.
  bool are_separated(size_t first, size_t second) {
    first = of(first);
    second = of(second);
    std::unordered_set<size_t> seen{first};
    for (Positions pending{first}; !pending.empty();) {
      const size_t region = pending.back();
      pending.pop_back();
      Positions& users = regions_[region].users;
      std::erase_if(users, [&](size_t user) { return of(user) == region; });
      for (const size_t user : users) {
        if (of(user) == second && region != first) return true;
        if (of(user) != second && seen.insert(of(user)).second) pending.push_back(of(user));
      }
    }
    return false;
  }

  void join(size_t kept, size_t other) {
    Region& from = regions_[of(other)];
    Region& into = regions_[of(kept)];
    if (&from == &into) return;
    if (from.users.size() > into.users.size()) from.users.swap(into.users);
    into.users.insert(into.users.end(), from.users.begin(), from.users.end());
    from.parent = into.parent;
  }

 private:
  struct Region {
    size_t parent;
    Name backend;
    Positions users;
  };
  std::vector<Region> regions_;
};

class Merger : public fusion::GroupRewriter {
 public:
  Merger(const Module& module, PassContext& context) : GroupRewriter(module, context) {
    groups_inner_blocks = true;
  }

  bool found_composite = false;

 private:
  void group_block(const BindingBlock& block) override {
    const std::vector<Dependencies> dependencies = find_dependencies(block, *this, &aliasing());
    Regions regions;
    for (size_t i = 0; i < dependencies.size(); ++i)
      place(block.bindings[i], dependencies[i], regions);
    Positions labels;
    for (size_t i = 0; i < dependencies.size(); ++i) labels.push_back(regions.of(i));

    note_wrong_order(block, dependencies, labels);
    const auto groups = fusion::schedule_groups(block, dependencies, labels);
    for (const fusion::Group& group : groups.value()) {
      const Name backend = regions.backend(group.members[0]);
      if (backend.empty()) {
        rewrite_located(block.bindings[group.members[0]]);
      } else {
        call_group(block, group, {{codegen_attr, backend}});
        found_composite = true;
      }
    }
  }

  void place(const Binding& binding, const Dependencies& needs, Regions& regions) {
    const Function* composite =
        binding.cast ? nullptr : composite_called_by(binding.value, module());
    Name backend = composite ? backend_of(composite) : Name();
    // Another name for a value stays with it.
    if (!binding.cast && binding.value->as<Var>() && !needs.operands.empty())
      backend = regions.backend(needs.operands[0]);
    const size_t position = regions.add(backend, needs);
    Positions neighbours;
    for (const size_t operand : needs.operands) {
      if (backend.empty() || regions.backend(operand) != backend) continue;
      if (needs.operands.size() + needs.awaited.size() == 1 ||
          !regions.are_separated(operand, position)) {
        neighbours.push_back(operand);
      } else {
        context_.remark(binding.origins,
                        cat("this starts a new region for ", backend,
                            ": one of its inputs is computed outside from the region before it"));
      }
    }
    for (const size_t neighbour : neighbours) regions.join(neighbour, position);
  }
};

// A back end sees only its region, so the composites have to be inside.
class CompositeInliner : public Rewriter {
 public:
  using Rewriter::Rewriter;

  const Function* inline_into(const Function* region) {
    Module alone;
    alone.set("region", region);
    locals_.clear();
    return rewrite_function(to_non_dataflow(alone).find_as<Function>("region"));
  }

 private:
  void rewrite_binding(const Binding& binding) override {
    const Function* composite = composite_called_by(binding.value, module());
    if (!composite) return Rewriter::rewrite_binding(binding);
    const Function*& local = locals_[composite];
    if (!local) local = as_local_function(composite, false);
    const auto args =
        map_each(binding.value->as<Call>()->args, [&](Expr arg) { return rewrite(arg); });
    rebind(binding, call_function(local, args));
  }

  std::unordered_map<const Function*, const Function*> locals_;
};

}  // namespace

Module merge_composite_functions(const Module& module, PassContext& context) {
  Merger merger(module, context);
  const Module grouped = merger.group_module();
  if (!merger.found_composite) {
    context.remark({},
                   "MergeCompositeFunctions merged nothing: no dataflow block calls a composite. "
                   "Run FuseOpsByPattern first, without annotate_codegen.");
  }
  CompositeInliner inliner(grouped);
  return eliminate_dead_code_if_enabled(
      publish_regions(grouped, codegen_attr,
                      [&](const Function* region) { return inliner.inline_into(region); }),
      context);
}

}  // namespace relax::passes

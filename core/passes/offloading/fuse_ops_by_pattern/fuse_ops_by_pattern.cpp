// Moves each match of a pattern into a function of its own, a composite, named for the pattern.
//
//   a = R.matmul(x, w)
//   b = R.nn.relu(a)         =>     b = fused_relax_matmul_relax_nn_relu(x, w)
//
// Where FuseOps asks what can share a loop, this asks what a library has a routine for. The
// patterns take turns over the whole module, so put the larger ones first. With `annotate_codegen`
// each composite is wrapped in a region for the back end that its name starts with; without it,
// MergeCompositeFunctions can gather neighbours into larger regions.
#include "core/analysis/patterns/explain.h"
#include "core/builder/shared_origins.h"
#include "core/ir/function_attrs.h"
#include "core/passes/fusion/grouping/group_rewriter.h"
#include "core/passes/offloading/fuse_ops_by_pattern/claims.h"
#include "core/passes/offloading/regions.h"

namespace relax::passes {
namespace {

using fusion::Group;

// A match looks through `b = a` and `t = (a, b)`. Between two of its members, those join it.
void absorb_links(const BindingBlock& block, const std::vector<Dependencies>& dependencies,
                  const Claims& claims, Positions& labels) {
  constexpr size_t none = SIZE_MAX;
  Positions feeds(labels.size(), none);  // The label of a match that each link leads to.
  for (size_t i = labels.size(); i-- > 0;) {
    const size_t target = claims.by_member.contains(block.bindings[i].var) ? labels[i] : feeds[i];
    for (const size_t operand : dependencies[i].operands) {
      const Binding& link = block.bindings[operand];
      if (target != none && !link.cast && link.value->is_leaf()) feeds[operand] = target;
    }
  }
  for (size_t i = 0; i < labels.size(); ++i) {
    for (const size_t operand : dependencies[i].operands) {
      if (labels[operand] == feeds[i]) labels[i] = feeds[i];
    }
  }
}

class PatternFuser : public fusion::GroupRewriter {
 public:
  PatternFuser(const Module& module, const FusionPattern& pattern, bool bind_constants,
               PassContext& context)
      : GroupRewriter(module, context), pattern_(pattern) {
    groups_inner_blocks = true;
    keeps_constants = bind_constants;
  }

  // False if the pattern does not match in it.
  bool fuse(std::string_view name) {
    const auto* function = module().find_as<Function>(name);
    const size_t remarks = context_.diagnostics.size();
    claims_ = claim_matches(function, pattern_, context_);
    if (claims_.all.empty()) return context_.diagnostics.size() > remarks;
    is_fused_.assign(claims_.all.size(), false);
    group_function(name);
    for (size_t i = 0; i < is_fused_.size(); ++i) {
      if (is_fused_[i] || claims_.all[i].members.empty()) continue;
      context_.remark(claims_.all[i].origins,
                      cat(pattern_.name,
                          " matches here, but is not fused: this is not in a "
                          "dataflow block. Run ConvertToDataflow first."));
    }
    return true;
  }

 private:
  void group_block(const BindingBlock& block) override {
    const std::vector<Dependencies> dependencies = find_dependencies(block, *this, &aliasing());
    note_wrong_order(block, dependencies, labels_of(block, dependencies, claims_.all.size()));
    std::optional<std::vector<Group>> groups;
    while (!(groups = schedule(block, dependencies, claims_.all.size())))
      break_cycle(block, dependencies);
    for (const Group& group : *groups) {
      const Binding& last = block.bindings[group.members.back()];
      const auto claim = claims_.by_member.find(last.var);
      if (claim == claims_.by_member.end()) {
        rewrite_located(last);
        continue;
      }
      is_fused_[claim->second] = true;
      if (group.members.size() > claims_.all[claim->second].members.size()) {
        context_.tvm_differs(
            last.origins,
            "leaves a second name or a tuple between the calls of this match outside its function");
      }
      call_group(block, group, claims_.all[claim->second].attrs);
    }
  }

  // With only the first `count` claims as groups.
  Positions labels_of(const BindingBlock& block, const std::vector<Dependencies>& dependencies,
                      size_t count) const {
    Positions labels;
    std::unordered_map<size_t, size_t> label_of_claim;
    for (const Binding& binding : block.bindings) {
      const size_t claim = value_or(claims_.by_member, binding.var, count);
      const size_t own = labels.size();
      labels.push_back(claim < count ? label_of_claim.try_emplace(claim, own).first->second : own);
    }
    absorb_links(block, dependencies, claims_, labels);
    return labels;
  }

  std::optional<std::vector<Group>> schedule(const BindingBlock& block,
                                             const std::vector<Dependencies>& dependencies,
                                             size_t count) const {
    return fusion::schedule_groups(block, dependencies, labels_of(block, dependencies, count));
  }

  // Gives up the first match that would have to wait for itself.
  void break_cycle(const BindingBlock& block, const std::vector<Dependencies>& dependencies) {
    size_t harmless = 0;
    size_t too_many = claims_.all.size();
    while (harmless + 1 < too_many) {
      const size_t middle = (harmless + too_many) / 2;
      (schedule(block, dependencies, middle) ? harmless : too_many) = middle;
    }
    Claim& claim = claims_.all[harmless];
    if (schedule(block, operands_only(dependencies), too_many)) {
      for (const Var* member : std::exchange(claim.members, {})) claims_.by_member.erase(member);
      return context_.remark(claim.origins,
                             cat(pattern_.name,
                                 " matches here, but is not fused: an in-place call or an "
                                 "R.match_cast has to come between its calls"));
    }
    fail_at(claim.origins.first(), "this match of ", pattern_.name,
            " cannot be one call, because one of its inputs is computed from a value inside it. "
            "Add that computation to the pattern, or narrow the pattern");
  }

  const FusionPattern& pattern_;
  Claims claims_;
  std::vector<bool> is_fused_;  // For each claim.
};

// A region that only calls `composite`, which becomes local to it.
const Function* wrap_for_backend(const Function* composite) {
  const Name backend = backend_of(composite);
  const Function* local = as_local_function(composite, true);
  Builder builder;
  builder.origins = composite->origins;
  const Seq* body = builder.build_body(composite->params, [&] {
    for (const Origins origins : origins_in(composite))
      builder.origins = merge(builder.origins, origins);
    const auto args = map_each(composite->params, [](const Var* param) { return Expr{param}; });
    return builder.emit(call_function(builder.emit(local, "local_func"), args), "output");
  });
  return make_function(composite->params, body, composite->result_sinfo(), composite->is_pure(),
                       {{codegen_attr, backend}}, composite->origins);
}

}  // namespace

Module fuse_ops_by_pattern(const Module& module, PassContext& context,
                           const std::vector<FusionPattern>& patterns,
                           const FusionOptions& options) {
  check_entry_functions(module, options.entry_functions);
  std::vector<std::string_view> entries(options.entry_functions.begin(),
                                        options.entry_functions.end());
  if (entries.empty()) entries = module.names();
  std::erase_if(entries, [&](std::string_view name) {
    const Expr function = module.find(name);
    return !is_host_function(function) || attrs_of(function).is_set(primitive_attr);
  });

  Module fused = module;
  std::vector<const FusionPattern*> unmatched;
  for (const FusionPattern& pattern : patterns) {
    PatternFuser fuser(fused, pattern, options.bind_constants, context);
    bool matches = false;
    for (const std::string_view name : entries) matches = fuser.fuse(name) || matches;
    if (matches) {
      fused = fuser.finish();
    } else {
      unmatched.push_back(&pattern);
    }
  }

  // A library has many patterns that a model does not need, so only the first few are explained.
  constexpr size_t explained = 5;
  Module searched;
  for (const std::string_view name : entries) searched.set(name, module.find(name));
  for (size_t i = 0; i < std::min(unmatched.size(), explained); ++i) {
    const dpl::NearestMiss miss = nearest_miss(unmatched[i]->pattern, searched);
    const bool is_call = miss.match && miss.match->as<Call>();
    const char* why_not_fused = is_call ? "an earlier pattern took some of these calls"
                                        : "a pattern must end in a call to be fused";
    context.remark(
        miss.origins,
        cat(unmatched[i]->name, " matched nothing: ", miss.match ? why_not_fused : miss.reason));
  }
  if (unmatched.size() > explained)
    context.remark({}, counted(unmatched.size() - explained, "more pattern") + " matched nothing");

  return options.annotate_codegen ? publish_regions(fused, composite_attr,
                                                    [](const Function* composite) {
                                                      return wrap_for_backend(composite);
                                                    })
                                  : fused;
}

}  // namespace relax::passes

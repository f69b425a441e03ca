#include "core/passes/offloading/fuse_ops_by_pattern/claims.h"

#include "core/analysis/patterns/matcher.h"
#include "core/ir/function_attrs.h"
#include "core/ir/module_walk.h"
#include "core/ir/walk.h"
#include "core/support/sorting.h"

namespace relax::passes {
namespace {

// The bindings inside a branch or a local function are users in their own right.
Expr without_nested_bindings(Expr value) {
  if (const auto* function = value->as<Function>()) return function->body->result;
  const auto* branch = value->as<If>();
  if (!branch) return value;
  return tuple_expr({branch->condition, branch->then_branch->result, branch->else_branch->result});
}

using dpl::Capture;
using dpl::Match;

class Claimer {
 public:
  Claimer(const Function* function, const FusionPattern& pattern, PassContext& context)
      : pattern_(pattern), context_(context) {
    for_each_block(function, [&](const BindingBlock& block) {
      for (const Binding& binding : block.bindings)
        blocks_[binding.var] = block.is_dataflow ? &block : nullptr;
    });
    if (!pattern.check && !pattern.attrs_getter) return;
    for_each_binding(function, [&](const Binding& binding) {
      for_each_use(without_nested_bindings(binding.value), [&](const Var* var) {
        std::vector<const Var*>& users = users_[var];
        if (users.empty() || users.back() != binding.var) users.push_back(binding.var);
      });
    });
  }

  void visit(const Binding& binding) {
    known_.add(binding);
    positions_.emplace(binding.var, positions_.size());
    if (binding.cast || !binding.value->as<Call>()) return;
    if (const auto match = dpl::Matcher(known_, analyzer_).match(pattern_.pattern, binding.var))
      located(binding.origins, [&] { consider(binding, *match); });
  }

  Claims claims;

 private:
  void consider(const Binding& last, const Match& match) {
    const PatternContext seen = describe(last, match);
    const auto decline = [&](std::string_view reason) {
      context_.remark(last.origins,
                      cat(pattern_.name, " matches here, but is not fused: ", reason));
    };
    if (pattern_.check && !pattern_.check->call(seen)) return decline("its check said no");
    for (const Binding& member : seen.matched_bindings) {
      if (can_take(member.var, seen.matched_bindings, /*spared=*/1)) continue;
      return decline(cat(member.var->name, " belongs to an earlier match"));
    }
    for (const Binding& member : seen.matched_bindings) {
      const bool is_free = can_take(member.var, seen.matched_bindings, /*spared=*/0);
      if (is_free && blocks_[member.var] == blocks_[last.var]) continue;
      decline(
          cat(member.var->name, is_free ? " is in another block" : " belongs to an earlier match"));
      return context_.tvm_differs(
          last.origins, cat("makes a composite that holds only a part of ", pattern_.name));
    }
    Attrs attrs{{composite_attr, pattern_.name}, {primitive_attr, true}};
    if (pattern_.attrs_getter) {
      for (const NamedAttr& extra : pattern_.attrs_getter->call(seen))
        attrs = attrs.with(extra.name, extra.value);
    }
    claims.all.push_back({{}, attrs, last.origins});
    for (const Binding& member : seen.matched_bindings) take(member.var);
  }

  // What a wildcard matches is an input. The calls and the tuple reads are the match's own.
  PatternContext describe(const Binding& last, const Match& match) const {
    PatternContext seen{last.value->as<Call>(), {}, {last}, users_};
    for (const auto& [name, part] : pattern_.annotations) {
      if (match[part]) seen.annotated_expr.emplace_back(name, match[part]);
    }
    for (const Capture& capture : match.captures) {
      const bool is_step = capture.pattern->kind == dpl::PatternKind::Call ||
                           capture.pattern->kind == dpl::PatternKind::TupleItem;
      if (is_step && capture.binding && !contains(seen.matched_bindings, *capture.binding))
        seen.matched_bindings.push_back(*capture.binding);
    }
    sort_by(seen.matched_bindings,
            [&](const Binding& binding) { return positions_.at(binding.var); });
    return seen;
  }

  // Whether `wanted` has all of the match that holds `var`, but for its last `spared` members.
  bool can_take(const Var* var, const std::vector<Binding>& wanted, ptrdiff_t spared) const {
    const auto earlier = claims.by_member.find(var);
    if (earlier == claims.by_member.end()) return true;
    const std::vector<const Var*>& members = claims.all[earlier->second].members;
    return std::all_of(members.begin(), members.end() - spared, [&](const Var* member) {
      return std::ranges::find(wanted, member, &Binding::var) != wanted.end();
    });
  }

  // For the latest claim.
  void take(const Var* var) {
    const auto [owner, is_free] = claims.by_member.try_emplace(var);
    if (!is_free) std::erase(claims.all[owner->second].members, var);
    owner->second = claims.all.size() - 1;
    claims.all.back().members.push_back(var);
  }

  const FusionPattern& pattern_;
  PassContext& context_;
  Analyzer analyzer_;
  dpl::KnownValues known_;
  HashMap<const Var*, const BindingBlock*> blocks_;  // Null outside dataflow blocks.
  std::unordered_map<const Var*, size_t> positions_;
  std::unordered_map<const Var*, std::vector<const Var*>> users_;
};

}  // namespace

Claims claim_matches(const Function* function, const FusionPattern& pattern, PassContext& context) {
  Claimer claimer(function, pattern, context);
  for_each_binding(function, [&](const Binding& binding) { claimer.visit(binding); });
  return std::move(claimer.claims);
}

}  // namespace relax::passes

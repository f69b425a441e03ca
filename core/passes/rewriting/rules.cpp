#include "core/passes/rewriting/rules.h"

#include "core/builder/rewriter.h"
#include "core/ir/module_walk.h"
#include "core/ir/structural_key.h"
#include "core/passes/rewriting/clean_scope.h"
#include "core/passes/rewriting/match_safety.h"
#include "core/passes/rewriting/several_results.h"
#include "core/support/limits.h"

namespace relax::dpl {
namespace {

size_t count_bindings(const Seq* seq) {
  size_t count = 0;
  for (const BindingBlock& block : seq->blocks) count += block.bindings.size();
  return count;
}

[[noreturn]] void fail_as_endless(Origins latest, std::string_view limit) {
  fail_at(latest.first(), "rewriting does not come to an end here within the limit of ", limit,
          "; a replacement must not contain what its own pattern matches");
}

// A round matches the bindings of a scope as they were when it began, and does not look into one
// that it has replaced.
class RuleApplier : public InputReuser {
 public:
  RuleApplier(const Function* function, const std::vector<Rule>& rules,
              const Surroundings& surroundings)
      : rules_(rules), whole_(surroundings, function) {}

 private:
  // The scope's own state, which an inner scope does not share.
  struct Scope {
    MatchSafety safety;
    KnownValues known;
    std::unordered_map<const Var*, std::pair<const Rule*, JointMatch>> joint_matches;
    std::unordered_map<const Var*, Expr> planned;  // Values that a joint match has given.
    size_t replacements = 0;
    Origins latest;
  };

  // Inner scopes come first.
  Expr rewrite_scope(const Seq* seq) override {
    if (is_matching_) return Rewriter::rewrite_scope(seq);
    const ScopedValue idle(at_hand_, nullptr);
    const Surroundings surroundings = whole_.surroundings_of(seq);
    seq = build_seq([&] { return Rewriter::rewrite_scope(seq); });
    size_t allowance = count_bindings(seq) * limits::replacements_per_binding;
    for (size_t round = 0;; ++round) {
      Scope scope{{seq, surroundings}};
      const Seq* replaced = replace_once(seq, scope);
      if (scope.replacements == 0) break;
      if (round == limits::rewriting_rounds)
        fail_as_endless(scope.latest, cat(limits::rewriting_rounds, " rounds"));
      if (scope.replacements > allowance)
        fail_as_endless(scope.latest,
                        cat(limits::replacements_per_binding, " replacements for each binding"));
      allowance -= scope.replacements;
      const ScopedValue where(origins, scope.latest);
      const Seq* tidied = clean_scope(replaced, *this, surroundings);
      if (structural_key(tidied) == structural_key(seq)) break;  // A rule may restate its match.
      seq = tidied;
    }
    for (const BindingBlock& block : seq->blocks) {
      begin_block(block.is_dataflow);
      for (const Binding& binding : block.bindings) emit_binding(binding);
    }
    return seq->result;
  }

  const Seq* replace_once(const Seq* seq, Scope& scope) {
    const ScopedValue matching(is_matching_, true);
    const ScopedValue innermost(at_hand_, &scope);
    for (const BindingBlock& block : seq->blocks) {
      for (const Binding& binding : block.bindings) scope.known.add(binding);
    }
    Matcher matcher(scope.known, analyzer());
    for (const Rule& rule : rules_) {
      if (!rule.has_several_results) continue;
      for (const JointMatch& joint :
           match_several(rule.pattern->parts, seq, matcher, rule.on_giving_up))
        scope.joint_matches.try_emplace(joint.first->var, &rule, joint);
    }
    return build_seq([&] { return Rewriter::rewrite_scope(seq); });
  }

  void rewrite_binding(const Binding& binding) override {
    Scope* scope = at_hand_;
    const ScopedValue not_in_inner_scopes(at_hand_, nullptr);
    const Expr value =
        scope && !binding.value->as<Var>() ? replacement_for(binding, *scope) : nullptr;
    if (!value) return Rewriter::rewrite_binding(binding);
    ++scope->replacements;
    scope->latest = origins;
    rebind({binding.var, binding.value, binding.cast}, value);
  }

  Expr replacement_for(const Binding& binding, Scope& scope) {
    if (const auto found = scope.joint_matches.find(binding.var);
        found != scope.joint_matches.end()) {
      const auto& [rule, joint] = found->second;
      const auto vars = map_each(joint.results, [](const Binding* result) { return result->var; });
      if (const Expr tuple = apply(*rule, joint.match, vars, binding, scope.safety)) {
        const Expr results = tuple->as<Var>() ? tuple : emit_output(tuple, "gv");
        for (size_t i = 0; i < joint.results.size(); ++i)
          scope.planned.try_emplace(joint.results[i]->var, tuple_item(results, i));
      }
    }
    if (const Expr planned = value_or(scope.planned, binding.var)) {
      scope.known.forget(binding.var);
      return planned;
    }
    Matcher matcher(scope.known, analyzer());
    for (const Rule& rule : rules_) {
      const auto match =
          rule.has_several_results ? std::nullopt : matcher.match(rule.pattern, binding.value);
      const Expr value =
          match ? apply(rule, *match, {binding.var}, binding, scope.safety) : nullptr;
      if (!value) continue;
      if (!rule.leaves_old_value_in_sight) scope.known.forget(binding.var);
      return value;
    }
    return nullptr;
  }

  Expr apply(const Rule& rule, const Match& match, List<const Var*> results, const Binding& place,
             MatchSafety& safety) {
    const Expr value = rule.replace({match, origins, in_dataflow(), analyzer()});
    if (!value || !safety.can_move_calls(match, results, place)) return nullptr;
    const ScopedValue these(reused, safety.inputs_to_reuse(match, place));
    if (!safety.can_stand_in(value, reused, results, place)) return nullptr;
    for (const Capture& capture : match.captures) {
      if (capture.binding && capture.pattern->kind == PatternKind::Call)
        origins = merge(origins, capture.binding->origins);
    }
    if (value->as<Seq>()) return write_out(value->as<Seq>());
    std::unordered_map<Expr, Expr> bound;
    return bind_nested(value, bound);
  }

  // Binds the calls inside a replacement from left to right, and one that appears twice once.
  Expr bind_nested(Expr value, std::unordered_map<Expr, Expr>& bound) {
    const auto bind = [&](Expr operand) {
      if (!bound.contains(operand)) {
        // A reused input takes up a name too, as it does in TVM.
        const Expr nested = bind_nested(operand, bound);
        const Expr leaf = reused.contains(operand) ? emit(nested) : to_leaf(nested);
        bound.emplace(operand, leaf);
      }
      return bound.at(operand);
    };
    if (const auto* tuple = value->as<Tuple>())
      return rewrite(tuple_expr(rewrite_each(tuple->fields, bind)));
    if (!value->as<Call>() || reused.contains(value)) return rewrite(value);
    Call call = *value->as<Call>();
    call.args = rewrite_each(call.args, bind);
    if (call.args == value->as<Call>()->args) return rewrite(value);
    call.sinfo = nullptr;
    return rewrite(make(call));
  }

  Expr write_out(const Seq* seq) {
    const bool was_in_dataflow = in_dataflow();
    for (const BindingBlock& block : seq->blocks) {
      begin_block(block.is_dataflow);
      rewrite_block(block);
    }
    begin_block(was_in_dataflow);
    return rewrite(seq->result);
  }

  const std::vector<Rule>& rules_;
  Aliasing whole_;
  bool is_matching_ = false;
  Scope* at_hand_ = nullptr;  // Null where bindings are only copied.
};

}  // namespace

const Function* apply_rules(const Function* function, const std::vector<Rule>& rules) {
  const Module none;
  ModuleMemory memory(none);
  return apply_rules(function, rules, {memory});
}

const Function* apply_rules(const Function* function, const std::vector<Rule>& rules,
                            const Surroundings& surroundings) {
  return RuleApplier(function, rules, surroundings).rewrite_function(function);
}

Module apply_rules(const Module& module, const std::vector<Rule>& rules, FaultNotes notes) {
  return map_in_surroundings(module, notes,
                             [&](const Function* function, const Surroundings& around) {
                               return apply_rules(function, rules, around);
                             });
}

}  // namespace relax::dpl

#include "core/passes/rewriting/match_safety.h"

#include "core/analysis/scopes.h"
#include "core/analysis/uses.h"

namespace relax::dpl {

MatchSafety::MatchSafety(const Seq* scope, const Surroundings& surroundings)
    : module_(surroundings.module), aliasing_(surroundings, as_function(scope)) {}

bool MatchSafety::can_move_calls(const Match& match, List<const Var*> results,
                                 const Binding& place) {
  if (!aliasing_.has_writes()) return true;
  const auto is_stale = [&](const Capture& capture) {
    return capture.binding && capture.pattern->kind == PatternKind::Call &&
           !aliasing_.can_repeat(capture.binding->var, place.var);
  };
  const auto is_early = [&](const Var* result) {
    return !aliasing_.are_operands_kept(result, place.var);
  };
  if (std::ranges::none_of(match.captures, is_stale) && std::ranges::none_of(results, is_early))
    return true;
  aliasing_.tvm_differs(
      place.origins,
      "rewrites this, although a tensor of the match is overwritten between its calls");
  return false;
}

HashMap<Expr, Expr> MatchSafety::inputs_to_reuse(const Match& match, const Binding& place) {
  HashMap<Expr, Expr> reused;
  for (const Capture& capture : match.captures) {
    if (!capture.binding || capture.value->is_leaf() ||
        capture.pattern->kind != PatternKind::Wildcard)
      continue;
    if (has_effects(capture.value) || !aliasing_.can_repeat(capture.binding->var, place.var))
      reused[capture.value] = capture.written;
  }
  return reused;
}

bool MatchSafety::can_stand_in(Expr replacement, const HashMap<Expr, Expr>& reused,
                               List<const Var*> results, const Binding& place) {
  if (!aliasing_.has_writes()) return true;
  const auto* body = replacement->as<Seq>();
  InputReuser normalizer;
  normalizer.reused = reused;
  const Function* alone = normalizer.rewrite_function(
      as_function(body ? body : make(Seq{object_sinfo(), {}, replacement})));
  memory::Trace trace = memory::trace(alone, module_, {}, memory::Assume::TheLeast);
  HashSet<memory::Piece> given;
  for_each_piece(trace.place_of(alone->body->result),
                 [&](memory::Piece piece) { given.insert(trace.group_of(piece)); });

  for (const auto& [input, site] : trace.sites) {
    bool is_given = false;
    for_each_piece(site.place, [&](memory::Piece piece) {
      is_given = is_given || given.contains(trace.group_of(piece));
    });
    if (!is_given || site.begin != 0) continue;
    for (const Var* result : results) {
      if (aliasing_.try_to_share(result, input, place.var)) continue;
      aliasing_.tvm_differs(place.origins, cat("makes ", result->name,
                                               " another name for an existing tensor, "
                                               "although an in-place call can tell them apart"));
      return false;
    }
  }
  return true;
}

}  // namespace relax::dpl

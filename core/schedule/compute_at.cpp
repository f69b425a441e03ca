// Moves a block into a loop of its consumers, to compute there just what they need in that step.
// The reverse moves it into a loop of its producers, to consume what they have just made.
//
//   for i, j in T.grid(4, 8): B[i, j] = A[i, j]          for i in range(4):
//   for i, j in T.grid(4, 8): C[i, j] = B[i, j]    =>        for ax0 in range(8): B[i, ax0] = A[i, ax0]
//                                                            for j in range(8): C[i, j] = B[i, j]

#include "core/arith/sum.h"
#include "core/schedule/rewriting.h"

namespace relax::schedule {
namespace {

struct Move {
  const Place& block;
  const Place& loop;
  bool is_reverse;
  bool keeps_unit_loops;
  int64_t index;
};

using Spans = std::unordered_map<Scalar, Span>;

// The values of one axis at which `range` meets `wanted`. Nothing for a range of several axes.
std::optional<std::pair<Scalar, Span>> solve(Range range, Span wanted, const Block& block) {
  if (!wanted.low || !wanted.high) return std::nullopt;
  const auto is_axis = [&](Scalar part) {
    return std::ranges::count(block.axes, part, &BlockAxis::var) > 0;
  };
  const Sum sum = Sum::flatten(range.min);
  const auto has_axis = [&](const Term& term) { return any_node(term.base, is_axis); };
  if (std::ranges::count_if(sum.terms(), has_axis) != 1) return std::nullopt;
  const Term& term = *std::ranges::find_if(sum.terms(), has_axis);
  const auto reduces = [&](const BlockAxis& axis) {
    return axis.kind == AxisKind::Reduce && tir::mentions(term.base, axis.var);
  };
  // A reduction must not run backwards, since it begins where its axis does.
  if (term.scale < (std::ranges::any_of(block.axes, reduces) ? 1 : -1)) return std::nullopt;
  const Scalar rest = Analyzer().simplify(range.min - term.digits() * term.scale);
  const Span span = term.scale < 0 ? Span{rest - wanted.high, rest - wanted.low}
                                   : Span{floor_div(wanted.low - rest, term.scale),
                                          floor_div(wanted.high - rest, term.scale)};
  const Scalar part = term.digits();
  if (is_axis(part)) return std::pair(part, span);
  if (part->kind != ScalarKind::FloorDiv || !is_axis(part->operands[0]) ||
      !as_int(part->operands[1]))
    return std::nullopt;
  const Scalar divisor = part->operands[1];
  return std::pair(part->operands[0],
                   Span{span.low * divisor, span.high * divisor + (divisor - 1)});
}

// The part of each axis that one step of the loop needs, or makes possible.
Spans spans_of_axes(const Move& move, const Places& partners) {
  const Block& block = *move.block.block();
  Spans spans;
  for (const Region& region : move.is_reverse ? *block.reads : *block.writes) {
    tir::Box box;
    for (const Place* partner : partners) {
      const Block& other = *partner->block();
      tir::add_footprints(box, *partner, move.is_reverse ? *other.writes : *other.reads,
                          region.buffer, move.loop);
    }
    for (size_t i = 0; i < box.size(); ++i) {
      const Range range = region.ranges[i];
      const bool is_digit = range.min->kind == ScalarKind::FloorDiv;
      const auto solved = solve(
          {is_digit ? tir::facts_at(move.block).simplify(range.min) : range.min, range.extent},
          box[i], block);
      if (!solved) continue;
      const auto [known, is_new] = spans.insert(*solved);
      if (!is_new) known->second = hull(known->second, solved->second);
    }
  }
  return spans;
}

Stmt with_new_loops(const Move& move, const Spans& spans) {
  Block block = *move.block.block();
  Analyzer facts = tir::facts_at(move.loop);
  std::vector<Counter> loops;
  std::vector<Scalar> conditions;
  block.axes = map_each(block.axes, [&](BlockAxis axis) {
    Range range = axis.domain;
    if (const auto span = spans.find(axis.var); span != spans.end()) {
      const Span all = span_of(axis.domain, {});
      Scalar low = facts.simplify(span->second.low);
      Scalar high = facts.simplify(span->second.high);
      if (as_int(low) && facts.proves(high >= all.high)) high = all.high;
      if (as_int(high) && facts.proves(low <= all.low)) low = all.low;
      range = {facts.simplify(low), facts.simplify(high - low + 1)};
    }
    axis.value = range.min;
    if (move.keeps_unit_loops || !is_int(range.extent, 1)) {
      const DType dtype = (range.min + range.extent)->dtype;
      const Counter& loop =
          loops.emplace_back(Counter{scalar_var(cat("ax", loops.size()), dtype),
                                     {int_imm(0, dtype), cast(range.extent, dtype)}});
      facts.bind(loop.var, loop.range);
      axis.value = range.min + loop.var;
    }
    const Scalar value = is_int(range.extent, 1) ? range.min : axis.value;
    for (const Scalar condition :
         {axis.domain.min <= value, value < axis.domain.min + axis.domain.extent}) {
      const bool is_remainder = value->kind == ScalarKind::FloorMod &&
                                same(value->operands[1], axis.domain.extent) &&
                                is_int(axis.domain.min, 0);
      if (!is_remainder && !facts.proves(condition))
        conditions.push_back(facts.simplify(condition));
    }
    return axis;
  });
  block.predicate = conjunction(conditions);
  return nest(loops, make(block));
}

// After its last producer in the loop, and before its first consumer.
size_t position_in_loop(const Move& move, const Places& statements) {
  const auto holds_any = [](const Place* statement, const Places& blocks) {
    return std::ranges::any_of(blocks,
                               [&](const Place* block) { return statement->holds(*block); });
  };
  const Places producers = tir::producers_of(move.block);
  const Places consumers = tir::consumers_of(move.block);
  size_t first = 0;
  size_t last = statements.size();
  for (size_t i = 0; i < statements.size(); ++i) {
    if (holds_any(statements[i], producers)) first = i + 1;
    if (holds_any(statements[i], consumers)) last = std::min(last, i);
  }
  if (first > last)
    refuse(move.loop, "there is no place in ", called(move.loop), " after the producers of ",
           called(move.block), " and before its consumers; choose a loop further in");
  if (move.index == -1 || move.index == -2) return move.index == -1 ? last : first;
  if (std::cmp_less(move.index, first) || std::cmp_greater(move.index, last))
    fail("the index must be from ", first, " to ", last, ", or -1 or -2");
  return static_cast<size_t>(move.index);
}

Scheduled moved(const Move& move) {
  const Place& block = move.block;
  const Place& loop = move.loop;
  const Place& scope = require_scope(block);
  require_forward_flow(scope);
  require_complete_or_reduction(block, scope);
  // The block's T.where is written anew, from the domains of its axes alone.
  const auto* copy = block.block()->predicate ? block.block()->body->as<Store>() : nullptr;
  if (copy && copy->value->kind == ScalarKind::Load) {
    require_within_buffer(block, copy->value->buffer, copy->value->operands);
    require_within_buffer(block, copy->buffer, copy->indices);
  }
  if (loop.holds(block))
    refuse(loop, called(block), " is in ", called(loop), " already; choose a loop of one of its ",
           move.is_reverse ? "producers" : "consumers");
  if (loop.scope() != &scope)
    refuse(loop, called(loop), " must be in the same block as ", called(block));
  if (!move.is_reverse && tir::is_output(block))
    refuse(block, called(block),
           " writes an output, so all of it is needed; move its consumer with reverse_compute_at");
  const Places partners = move.is_reverse ? tir::producers_of(block) : tir::consumers_of(block);
  for (const Place* partner : partners) {
    if (!loop.holds(*partner))
      refuse(*partner, called(*partner), move.is_reverse ? " produces for " : " consumes ",
             called(block), ", so it must be in ", called(loop), " too");
  }

  const Places statements = loop.statements();
  const size_t position = position_in_loop(move, statements);
  const Stmt stage = with_new_loops(move, spans_of_axes(move, partners));
  Edits edits;
  edits.remove(block);
  if (position < statements.size()) edits.insert_before(*statements[position], stage);
  if (position == statements.size()) edits.insert_after(*statements.back(), stage);
  const PrimFunc* result = edits.result();
  require_flow_is_kept(scope, result);
  return {result};
}

}  // namespace

Scheduled compute_at(const Place& block, const Place& loop, bool keeps_unit_loops, int64_t index) {
  return moved({block, loop, false, keeps_unit_loops, index});
}

Scheduled reverse_compute_at(const Place& block, const Place& loop, bool keeps_unit_loops,
                             int64_t index) {
  return moved({block, loop, true, keeps_unit_loops, index});
}

}  // namespace relax::schedule

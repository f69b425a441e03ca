#include "core/analysis/patterns/matcher.h"

#include "core/builder/substitution.h"
#include "core/builder/subtyping.h"
#include "core/ir/structural_key.h"
#include "core/ops/shapes.h"
#include "core/support/limits.h"
#include "core/support/scoped_map.h"

namespace relax::dpl {
namespace {

using Kind = PatternKind;

bool is_named(Pattern pattern, Name name) { return pattern->name.empty() || pattern->name == name; }

}  // namespace

bool same_attr(const Attr& a, const Attr& b) {
  const auto key = [](const Attr& attr) {
    return structural_key(make(Call{{}, nullptr, tuple_expr({}), {}, {{"", attr}}, {}}));
  };
  return key(a) == key(b);
}

void KnownValues::add(const Binding& binding) {
  if (binding.cast) return;
  const Binding* renamed = source_of(binding.value);
  sources_.emplace(binding.var, renamed ? *renamed : binding);
}

const Binding* KnownValues::source_of(Expr expr) const {
  const auto found = sources_.find(expr);
  return found == sources_.end() || forgotten_.contains(expr) ? nullptr : &found->second;
}

const Capture* Match::find(Pattern part) const {
  const auto found = std::ranges::find(captures, part, &Capture::pattern);
  return found == captures.end() ? nullptr : &*found;
}

std::optional<Match> Matcher::match(Pattern pattern, Expr expr, Match so_far) {
  match_ = std::move(so_far);
  mismatch_ = {};
  steps_ = 0;
  if (!visit(pattern, expr)) return std::nullopt;
  match_.sizes = captured_sizes();
  return std::move(match_);
}

bool Matcher::visit(Pattern pattern, Expr written) {
  const Binding* source = known_.source_of(written);
  return visit({pattern, source ? source->value : written, written, source});
}

bool Matcher::visit(const Capture& subject) {
  // Alternatives and operands that commute can make a short pattern take exponential time.
  if (++steps_ > limits::matching_steps)
    fail("matching this pattern takes more than the limit of ", limits::matching_steps, " steps");
  const size_t mark = match_.captures.size();
  Expr earlier_value = nullptr;
  if (const Capture* earlier = match_.find(subject.pattern)) {
    if (earlier->value == subject.value && earlier->op == subject.op) return true;
    earlier_value = earlier->written;
  } else if (accepts(subject)) {
    match_.captures.push_back(subject);
    return true;
  }
  match_.captures.resize(mark);
  if (subject.value && (!mismatch_.at.pattern || progress_ > mismatch_.progress))
    mismatch_ = {subject, earlier_value, progress_};
  return false;
}

bool Matcher::accepts(const Capture& subject) {
  const Pattern pattern = subject.pattern;
  const auto part = [&](size_t index) {
    Capture same_subject = subject;
    same_subject.pattern = pattern->parts[index];
    return visit(same_subject);
  };
  switch (pattern->kind) {
    case Kind::Wildcard: return true;
    case Kind::Op: return subject.op == pattern->op;
    case Kind::Or: return part(0) || part(1);
    case Kind::And: return part(0) && part(1);
    case Kind::Not: {
      const ScopedValue failure_is_wanted(mismatch_, {});
      return !part(0);
    }
    default: break;
  }
  if (!subject.value) return false;
  if (pattern->kind < Kind::HasAttrs) return accepts_value(pattern, subject.value);
  if (!part(0)) return false;
  if (meets_condition(pattern, subject.value)) return true;
  // A call that fails only this has come as far as its operands did.
  const size_t progress = progress_ + (pattern->parts[0]->parts.empty() ? 0 : 1);
  if (progress >= mismatch_.progress) mismatch_ = {subject, nullptr, progress};
  return false;
}

bool Matcher::accepts_value(Pattern pattern, Expr value) {
  const auto* var = value->as<Var>();
  const auto* tuple = value->as<Tuple>();
  const bool has_fields = tuple && tuple->fields.size() == pattern->parts.size();
  switch (pattern->kind) {
    case Kind::Var: return var && is_named(pattern, var->name);
    case Kind::DataflowVar: return var && var->is_dataflow && is_named(pattern, var->name);
    case Kind::GlobalVar:
      return value->as<GlobalVar>() &&
             value->as<GlobalVar>()->name.find(pattern->name) != std::string_view::npos;
    case Kind::ExternFunc:
      return value->as<ExternFunc>() && is_named(pattern, value->as<ExternFunc>()->symbol);
    case Kind::Constant: return value->as<Constant>() != nullptr;
    case Kind::Equal:
      return value->kind == pattern->expr->kind &&
             structural_key(value) == structural_key(pattern->expr);
    case Kind::Shape:
      return value->as<ShapeExpr>() &&
             ops::proves_equal(analyzer_, pattern->dims, value->as<ShapeExpr>()->dims);
    case Kind::Call: return value->as<Call>() && accepts_call(pattern, value->as<Call>());
    case Kind::Tuple: return has_fields && accepts_each(pattern->parts, tuple->fields);
    case Kind::UnorderedTuple:
      return has_fields && accepts_in_any_order(pattern->parts, tuple->fields);
    default: {
      const auto* item = value->as<TupleItem>();
      return item && pattern->index.value_or(item->index) == item->index &&
             visit(pattern->parts[0], item->tuple);
    }
  }
}

bool Matcher::accepts_call(Pattern pattern, const Call* call) {
  const Pattern callee = pattern->parts[0];
  const List<Pattern> operands = pattern->parts.slice(1, pattern->parts.size());
  if (call->op ? !visit({callee, nullptr, nullptr, nullptr, call->op})
               : !visit(callee, call->callee))
    return false;
  if (call->args.size() < operands.size() ||
      (call->args.size() > operands.size() && !pattern->allows_more)) {
    if (progress_ >= mismatch_.progress)
      mismatch_ = {{pattern, call, call, nullptr}, nullptr, progress_ + 1};
    return false;
  }
  const ScopedValue deeper(progress_, progress_ + 1);
  const bool commutes = call->op && (call->op->name == "add" || call->op->name == "multiply");
  return accepts_each(operands, call->args) ||
         (commutes && accepts_each(operands, {call->args[1], call->args[0]}));
}

bool Matcher::accepts_each(List<Pattern> patterns, Exprs values) {
  const size_t mark = match_.captures.size();
  for (size_t i = 0; i < patterns.size(); ++i) {
    if (visit(patterns[i], values[i])) continue;
    match_.captures.resize(mark);
    return false;
  }
  return true;
}

// The arrangements go in lexicographic order, skipping all that share a failed beginning.
bool Matcher::accepts_in_any_order(List<Pattern> patterns, Exprs values) {
  std::vector<size_t> order(values.size());
  for (size_t i = 0; i < order.size(); ++i) order[i] = i;
  const size_t mark = match_.captures.size();
  do {
    match_.captures.resize(mark);
    size_t placed = 0;
    while (placed < order.size() && visit(patterns[placed], values[order[placed]])) ++placed;
    if (placed == order.size()) return true;
    std::reverse(order.begin() + placed + 1, order.end());  // These were ascending.
  } while (std::ranges::next_permutation(order).found);
  return false;
}

bool Matcher::meets_condition(Pattern pattern, Expr value) const {
  const StructInfo sinfo = value->sinfo;
  switch (pattern->kind) {
    case Kind::HasAttrs: {
      const Attrs attrs = value->as<Call>() ? value->as<Call>()->attrs : attrs_of(value);
      return std::ranges::all_of(pattern->attrs, [&](const NamedAttr& wanted) {
        return attrs.has(wanted.name) && same_attr(attrs.at(wanted.name), wanted.value);
      });
    }
    case Kind::HasDType: return sinfo->is_tensor() && sinfo->dtype == pattern->dtype;
    case Kind::HasShape:
      return sinfo->is_tensor() && sinfo->dims &&
             ops::proves_equal(analyzer_, pattern->dims, *sinfo->dims);
    case Kind::HasSinfo: {
      ScalarMap sizes = captured_sizes();
      match_sizes(pattern->sinfo, sinfo, sizes);
      const StructInfo wanted = substitute(pattern->sinfo, sizes);
      return fit(wanted, sinfo, analyzer_) >= Fit::Unproved;
    }
    default: return pattern->test(value);
  }
}

ScalarMap Matcher::captured_sizes() const {
  ScalarMap sizes;
  for (const Capture& capture : match_.captures) {
    if (capture.pattern->kind == Kind::HasSinfo)
      match_sizes(capture.pattern->sinfo, capture.value->sinfo, sizes);
  }
  return sizes;
}

}  // namespace relax::dpl

#include "core/arith/rules.h"

#include "core/arith/rule_reader.h"
#include "core/ir/scalar_ops.h"

namespace relax {
namespace {

using enum ScalarKind;

bool stands_for_literal(Scalar placeholder) { return placeholder->name[0] <= 'e'; }

// Every pattern that `pattern` stands for, with the operands of each "either" both ways round.
std::vector<Scalar> orderings(Scalar pattern) {
  if (pattern->kind == Call) {
    std::vector<Scalar> all;
    for (const Scalar one : orderings(pattern->operands[0])) {
      all.push_back(one);
      all.push_back(with_operands(one, {one->operands[1], one->operands[0]}));
    }
    return all;
  }
  if (pattern->operands.size() != 2) return {pattern};
  std::vector<Scalar> all;
  for (const Scalar a : orderings(pattern->operands[0])) {
    for (const Scalar b : orderings(pattern->operands[1]))
      all.push_back(with_operands(pattern, {a, b}));
  }
  return all;
}

Scalar exchange_min_and_max(Scalar formula) {
  const Scalars operands = rewrite_each(formula->operands, exchange_min_and_max);
  if (formula->kind != Min && formula->kind != Max) return with_operands(formula, operands);
  return make_scalar(formula->kind == Min ? Max : Min, formula->dtype, operands);
}

class RuleBook {
 public:
  RuleBook() {
    const ArenaScope scope(arena_);
    add_table(rule_table::for_any_dtype, /*needs_indices=*/false, /*is_mirrored=*/false);
    add_table(rule_table::for_min_and_max, /*needs_indices=*/true, /*is_mirrored=*/true);
    add_table(rule_table::for_indices, /*needs_indices=*/true, /*is_mirrored=*/false);
  }

  std::span<const Rule> operator[](ScalarKind kind) const {
    return by_kind_[static_cast<size_t>(kind)];
  }

 private:
  void add_table(std::string_view table, bool needs_indices, bool is_mirrored) {
    while (!table.empty()) {
      const std::string_view line = table.substr(0, table.find('\n'));
      table.remove_prefix(std::min(line.size() + 1, table.size()));
      if (line.empty() || line.starts_with('#')) continue;
      const size_t arrow = line.find(" => ");
      const size_t guard = std::min(line.find(" if "), line.size());
      Rule rule{line, read(line.substr(0, arrow)), read(line.substr(arrow + 4, guard - arrow - 4)),
                guard < line.size() ? read(line.substr(guard + 4)) : Scalar(), needs_indices};
      add(rule);
      if (!is_mirrored) continue;
      rule.pattern = exchange_min_and_max(rule.pattern);
      rule.result = exchange_min_and_max(rule.result);
      add(rule);
    }
  }

  Scalar read(std::string_view text) {
    return read_formula(text, [&](std::string_view name) {
      Scalar& placeholder = placeholders_[name[0] - 'a'];
      if (!placeholder) placeholder = scalar_var(name);
      return placeholder;
    });
  }

  void add(Rule rule) {
    for (const Scalar pattern : orderings(rule.pattern)) {
      rule.pattern = pattern;
      by_kind_[static_cast<size_t>(pattern->kind)].push_back(rule);
    }
  }

  Arena arena_;
  std::array<Scalar, 26> placeholders_{};
  std::array<std::vector<Rule>, static_cast<size_t>(Broadcast) + 1> by_kind_;
};

}  // namespace

std::span<const Rule> rules_for(ScalarKind kind) {
  static const RuleBook book;
  return book[kind];
}

bool Match::unify(Scalar pattern, Scalar scalar) {
  if (is_var(pattern)) {
    Scalar& value = values_[pattern->name[0] - 'a'];
    if (value) return same(value, scalar);
    value = scalar;
    // Small enough that a rule can multiply two of them.
    constexpr int64_t limit = int64_t{1} << 31;
    return !stands_for_literal(pattern) ||
           (scalar->kind == Int && scalar->int_value > -limit && scalar->int_value < limit);
  }
  if (pattern->kind != scalar->kind || pattern->int_value != scalar->int_value) return false;
  for (size_t i = 0; i < pattern->operands.size(); ++i) {
    if (!unify(pattern->operands[i], scalar->operands[i])) return false;
  }
  return true;
}

std::optional<int64_t> Match::evaluate(Scalar formula) const {
  if (formula->kind == Int) return formula->int_value;
  if (is_var(formula)) return stands_for_literal(formula) ? as_int((*this)[formula]) : std::nullopt;
  if (formula->kind < Add || formula->kind > GreaterEqual) return std::nullopt;
  const auto a = evaluate(formula->operands[0]);
  const auto b = a ? evaluate(formula->operands[1]) : std::nullopt;
  if (!b) return std::nullopt;
  return binary(formula->kind, int_imm(*a), int_imm(*b))->int_value;
}

}  // namespace relax

#include "core/script/read/recovery.h"

#include <algorithm>
#include <map>

namespace relax::script {
namespace {

using python::Node;
using python::Statement;

constexpr size_t most_errors = 10;

bool is_error(const Diagnostic& said) { return said.severity == Severity::Error; }

}  // namespace

void Recovery::attempt(const Statement& statement, FunctionRef<void()> read) {
  const size_t earlier = errors_.size();
  const bool is_block = statement.kind == Statement::Kind::With;  // Its lines are judged in turn.
  if (earlier >= most_errors) return;
  if (earlier > 0 && !is_block && uses_spoiled(statement)) return spoil(statement);
  try {
    return located(statement.range, read);
  } catch (const Diagnostic& error) {
    const bool follows = errors_.size() > earlier || (earlier > 0 && uses_spoiled(statement));
    if (error.code == codes::past_budget) throw;
    if (!follows) errors_.push_back(error);
    if (!follows) std::erase_if(errors_.back().related, is_error);
    std::ranges::copy_if(error.related, std::back_inserter(errors_), is_error);
  }
  spoil(statement);
}

void Recovery::throw_if_any() const {
  if (errors_.empty()) return;
  // Headings and kernels are read first, and a mistake above the module is met at each use.
  std::map<uint32_t, Diagnostic> by_place;
  for (const Diagnostic& error : errors_)
    by_place.emplace(error.range.value_or(SourceRange()).begin, error);
  Diagnostic first = by_place.extract(by_place.begin()).mapped();
  for (const auto& [place, error] : by_place) first.related.push_back(error);
  throw first;
}

bool Recovery::uses_spoiled(const Node* node) const {
  if (!node) return false;
  // A function of the module is named as `cls.f`.
  const bool is_name = node->kind == Node::Kind::Name ||
                       (node->kind == Node::Kind::Attribute && node->child(0)->text != "R");
  return (is_name && spoiled_.contains(node->text)) ||
         std::ranges::any_of(node->children,
                             [&](const Node* child) { return uses_spoiled(child); });
}

bool Recovery::uses_spoiled(const Statement& statement) const {
  const auto in = [&](python::Statements lines) {
    return std::ranges::any_of(lines, [&](const Statement* line) { return uses_spoiled(*line); });
  };
  return uses_spoiled(statement.value) || uses_spoiled(statement.annotation) ||
         in(statement.body) || in(statement.otherwise);
}

void Recovery::spoil(const Node* target) {
  if (!target) return;
  spoiled_.insert(target->text);
  for (const Node* part : target->children) spoil(part);
}

void Recovery::spoil(const Statement& statement) {
  if (statement.kind == Statement::Kind::Def) {
    spoiled_.insert(statement.name);
    return;
  }
  spoil(statement.target);
  for (const python::Statements lines : {statement.body, statement.otherwise}) {
    for (const Statement* line : lines) spoil(*line);
  }
}

}  // namespace relax::script

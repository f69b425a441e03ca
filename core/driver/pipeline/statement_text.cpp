#include "core/driver/pipeline/statement_text.h"

namespace relax {
namespace {

using python::Node;
using python::Statement;

void add_targets(const Node* target, std::vector<std::string_view>& names) {
  if (target->kind == Node::Kind::Name) return names.push_back(target->text);
  if (target->kind == Node::Kind::Attribute || target->kind == Node::Kind::Subscript) return;
  for (const Node* part : target->children) {
    if (part) add_targets(part, names);
  }
}

size_t blanks_at(std::string_view text, size_t offset) {
  return std::min(text.find_first_not_of(" \t", offset), text.size()) - offset;
}

}  // namespace

SourceRange extent_of(const Statement& statement, std::string_view text) {
  SourceRange extent = statement.range;
  if (!statement.decorators.empty())
    extent.begin = static_cast<uint32_t>(text.rfind('@', statement.decorators[0]->range.begin));
  const Statement* last = &statement;
  while (!last->body.empty())
    last = (last->otherwise.empty() ? last->body : last->otherwise).back();
  extent.end = last->range.end;
  return extent;
}

size_t indent_at(std::string_view text, size_t offset) {
  return blanks_at(text, text.substr(0, offset).rfind('\n') + 1);
}

std::string dedented(std::string_view text, SourceRange range) {
  std::string_view rest = text.substr(range.begin, range.end - range.begin);
  if (rest.find('\n') == std::string_view::npos) return std::string(rest);
  const size_t indent = indent_at(text, range.begin);
  std::string code;
  for (size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
    code += rest.substr(0, end + 1);
    rest.remove_prefix(end + 1 + std::min(indent, blanks_at(rest, end + 1)));
  }
  return cat(code, rest);
}

std::vector<std::string_view> names_bound_by(const Statement& statement) {
  if (statement.kind == Statement::Kind::Def || statement.kind == Statement::Kind::Class)
    return {statement.name};
  std::vector<std::string_view> names;
  if (statement.kind == Statement::Kind::Assign) add_targets(statement.target, names);
  return names;
}

}  // namespace relax

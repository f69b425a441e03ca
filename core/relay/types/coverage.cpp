// The patterns are rows of a table, with a column for each part of the value that is still to be
// looked at. Splitting on the last column gives a smaller table for each form that the part can
// take, and a table with no rows is a value that nothing matches.

#include "core/relay/types/coverage.h"

#include "core/support/limits.h"

namespace relax::relay {
namespace {

using Row = std::vector<Expr>;  // Null fits anything.
using Table = std::vector<Row>;

bool fits_anything(Expr pattern) {
  return !pattern || pattern->kind == Kind::Variable || pattern->kind == Kind::Wildcard;
}

// The rows that fit `constructor`, or with null a tuple, with its fields for the last column.
Table narrowed(const Table& table, Expr constructor, size_t fields) {
  Table result;
  for (Row row : table) {
    const Expr pattern = row.back();
    row.pop_back();
    if (fits_anything(pattern)) {
      row.resize(row.size() + fields);
    } else if (!constructor || pattern->callee()->name == constructor->name) {
      row.insert(row.end(), pattern->operands.end() - fields, pattern->operands.end());
    } else {
      continue;
    }
    result.push_back(std::move(row));
  }
  return result;
}

}  // namespace

bool covers_every_value(Expr match, List<DataType> data_types) {
  std::vector<Table> pending(1);
  for (size_t i = 1; i < match->operands.size(); i += 2) pending[0].push_back({match->operands[i]});
  size_t work = 0;
  const auto add = [&](Table table) {
    for (const Row& row : table) work += 1 + row.size();
    if (work > limits::tree_nodes) fail("this match has too many cases to check; write match?");
    pending.push_back(std::move(table));
  };
  while (!pending.empty()) {
    const Table table = std::move(pending.back());
    pending.pop_back();
    if (table.empty()) return false;
    if (std::ranges::all_of(table.back(), fits_anything)) continue;
    const auto telling =
        std::ranges::find_if(table, [](const Row& row) { return !fits_anything(row.back()); });
    if (telling == table.end()) {
      add(narrowed(table, nullptr, 0));
    } else if (const Expr pattern = telling->back(); pattern->kind == Kind::TuplePattern) {
      add(narrowed(table, nullptr, pattern->operands.size()));
    } else {
      const Name name = pattern->callee()->type->parts.back()->name;
      for (const Expr each : std::ranges::find(data_types, name, &DataType::name)->constructors)
        add(narrowed(table, each, each->type->parts.size() - 1));
    }
  }
  return true;
}

}  // namespace relax::relay

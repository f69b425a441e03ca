// Where a statement stands in a pipeline's text, and what it says there.
#pragma once

#include <string>

#include "core/python/ast.h"

namespace relax {

// From its first decorator to the end of its last line of code.
SourceRange extent_of(const python::Statement& statement, std::string_view text);

// The blanks that open the line on which `offset` lies.
size_t indent_at(std::string_view text, size_t offset);

// The text of `range`, moved to the left margin.
std::string dedented(std::string_view text, SourceRange range);

// The names that an assignment, a `def` or a class binds.
std::vector<std::string_view> names_bound_by(const python::Statement& statement);

}  // namespace relax

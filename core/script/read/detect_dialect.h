#pragma once

#include "core/python/ast.h"
#include "core/script/dialect.h"

namespace relax::script {

// Whether a definition has one of TVMScript's decorators, by their names alone.
bool is_tvmscript(const python::Statement& statement);

// The latest dialect that anything in `script` points to, or 0.25 where nothing does. Its imports
// are looked up in `text`, since TVM prints them as comments.
Dialect detect_dialect(std::string_view text, python::Statements script,
                       std::vector<Diagnostic>& notes);

}  // namespace relax::script

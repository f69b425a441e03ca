// A pasted script's statements, with whatever stands among them that is not Python set aside: prose,
// a traceback, a shell's line.
#pragma once

#include "core/python/ast.h"

namespace relax::script {

struct UnreadText {
  std::string_view text;
  Diagnostic error;
  size_t position;  // How many statements come before it.
};

struct PastedStatements {
  python::Statements statements;
  std::vector<UnreadText> unread;
};

PastedStatements read_statements(std::string_view text, const python::Placing& placing);

// Whether a line of `text` starts with one of TVMScript's decorators.
bool mentions_tvmscript(std::string_view text);

}  // namespace relax::script

// Undoes what happens to code on its way through a terminal, a web page or a bug report.
#pragma once

#include "core/script/pasted/excerpt.h"

namespace relax::script {

// Without colour codes, a web page's punctuation, line numbers, quotation marks and underlines; of
// Markdown only the fenced code, and of an interactive session only what was typed.
Excerpt without_markup(std::string_view pasted);

}  // namespace relax::script

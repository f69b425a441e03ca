// Undoes what happens to code on its way through a terminal, a web page or a bug report.
#pragma once

#include "core/script/pasted/excerpt.h"

namespace relax::script {

// Without colour codes, a web page's punctuation, line numbers, quotation marks and underlines; of
// Markdown only the fenced code, and of an interactive session only what was typed.
Excerpt without_markup(std::string_view pasted);

// Two of its stages. Of a notebook, the code cells; any other text stays.
Excerpt code_cells(Excerpt given);
// With a call of `get_ipython` for each `%magic` and `!command`, and for a cell under a `%%magic`.
Excerpt without_magics(Excerpt given);

}  // namespace relax::script

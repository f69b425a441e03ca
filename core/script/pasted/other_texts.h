// What people paste in place of a module.
#pragma once

#include "core/script/pasted/excerpt.h"

namespace relax::script {

// Fails where `text` is UTF-16.
void refuse_other_encodings(std::string_view text);

// For `code` that could not be read. Fails with the cause, where that is not the detail that reading
// stopped at: it is cut short, or in a language that only looks like TVMScript.
void explain_unread_text(const Excerpt& code);

// Fails with what `code` is instead, where that can be told, and how to get a module out of it.
void explain_lack_of_module(const Excerpt& code);

}  // namespace relax::script

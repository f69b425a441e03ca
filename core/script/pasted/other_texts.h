// What people paste in place of a module.
#pragma once

#include "core/script/pasted/excerpt.h"

namespace relax::script {

// Fails with what `code` is instead, where that can be told, and how to get a module out of it.
void explain_lack_of_module(const Excerpt& code);

}  // namespace relax::script

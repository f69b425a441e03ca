#pragma once

#include <unordered_map>

#include "core/ir/module.h"

namespace relax {

using NewNames = std::unordered_map<std::string_view, Name>;

// Renames functions wherever they are defined or named. Of several that get one name, the first
// stays.
Module rename_globals(const Module& module, const NewNames& names);

}  // namespace relax

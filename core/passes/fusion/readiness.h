#pragma once

#include <optional>
#include <string_view>

#include "core/ir/module.h"

namespace relax::fusion {

// Where a pass that FuseOps relies on has evidently not run: what is lacking, and what to run.
std::optional<std::string_view> missing_preparation(const Module& module);

}  // namespace relax::fusion

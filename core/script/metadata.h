// The JSON in which a printed module carries the values of its constants.
#pragma once

#include <string>
#include <vector>

#include "core/ir/expr.h"

namespace relax::script {

// As in `metadata["relax.expr.Constant"][0]`.
inline constexpr std::string_view constant_table = "relax.expr.Constant";

std::vector<const Constant*> read_metadata(std::string_view json);
std::string write_metadata(const std::vector<const Constant*>& constants);

}  // namespace relax::script

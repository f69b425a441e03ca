#pragma once

#include <string_view>
#include <vector>

#include "core/builder/op.h"

namespace relax {

const std::vector<const Op*>& all_ops();
// By its name after `R.`; null where we have none.
const Op* find_op(std::string_view name);
// The same, for an operator that must exist.
const Op& op_named(std::string_view name);

// A call of `R.name`, with defaults for the attributes that are left out.
Expr op(std::string_view name, Exprs args, Attrs attrs = {});

}  // namespace relax

#pragma once

#include "core/relay/expr.h"

namespace relax::relay {

// Whether some pattern of `match` fits any value. The patterns' types have been checked.
bool covers_every_value(Expr match, List<DataType> data_types);

}  // namespace relax::relay

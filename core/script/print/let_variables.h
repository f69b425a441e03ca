#pragma once

#include "core/ir/tir.h"
#include "core/support/hash_map.h"

namespace relax::script {

// `T.Let(body, where={x: value})` needs a line `x = T.float32()` above it. TVM writes that in the
// innermost scope that holds every mention of `x`. Gives the variables to declare before a statement.
HashMap<Stmt, std::vector<Scalar>> let_variables_by_statement(Stmt body);

}  // namespace relax::script

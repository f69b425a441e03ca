// The short spelling of sizes and types that messages use: `(n, 2 * m)`, `R.Tensor((n, 4),
// "float32")`.
#pragma once

#include <string>

#include "core/ir/struct_info.h"

namespace relax {

void append(std::string& out, Scalar scalar);
void append(std::string& out, Scalars shape);
void append(std::string& out, StructInfo sinfo);

// How Python writes a binary kind. `symbol` is empty where it has no operator.
struct Infix {
  std::string_view symbol;
  int precedence = 0;
};
Infix infix_of(ScalarKind kind);

// The name of the node's class, as in `T.Add(1, 2)` and `T.Select(c, a, b)`.
std::string_view class_name_of(ScalarKind kind);

std::optional<ScalarKind> kind_with_symbol(std::string_view symbol);
std::optional<ScalarKind> kind_with_class_name(std::string_view name);

}  // namespace relax

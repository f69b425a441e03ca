#pragma once

#include "core/relay/expr.h"
#include "core/relay/read/attribute_reader.h"
#include "core/relay/read/type_reader.h"

namespace relax::relay {

// What all the functions of a text share.
struct ModuleScope {
  TypeReader types;
  OperatorAttributes operator_attributes;
  std::unordered_map<std::string_view, Expr> constructors;
  std::optional<std::vector<Expr>> metadata;
};

// Reads one definition, from just after its `def @name` or `fn`, which began at `start`.
Expr read_function(Scanner& scanner, ModuleScope& scope, size_t start);

// Reads what TVM prints for an expression that is in no module, as a function of its `free_var`s.
Expr read_bare_expression(Scanner& scanner, ModuleScope& scope);

}  // namespace relax::relay

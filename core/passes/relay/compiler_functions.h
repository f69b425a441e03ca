#pragma once

#include "core/relay/expr.h"

namespace relax::passes {

inline bool is_compiler_function(relay::Expr node, std::string_view compiler_filter = "") {
  const auto* compiler =
      node->kind == relay::Kind::Function ? node->attribute("Compiler") : nullptr;
  return compiler && (compiler_filter.empty() || compiler->string == compiler_filter);
}

// Whether passes leave a definition's body alone, as they do what another compiler owns.
inline bool is_off_limits(relay::Expr function) {
  const auto is_set = [&](std::string_view name) {
    return function->attribute(name) && function->attribute(name)->integer != 0;
  };
  return is_compiler_function(function) || is_set("Extern") || is_set("SkipOptimization");
}

// For remarks: `Compiler="dnnl"`, or with no filter, `a Compiler attribute`.
inline std::string describe_filter(std::string_view compiler_filter) {
  return compiler_filter.empty() ? "a Compiler attribute"
                                 : cat("Compiler=", string_literal(compiler_filter));
}

}  // namespace relax::passes

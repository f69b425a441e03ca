// The attributes by which passes tell each other what a function is.
#pragma once

#include "core/ir/expr.h"

namespace relax {

// The name that a public function is exported under.
inline constexpr std::string_view symbol_attr = "global_symbol";
// The function counts as pure, whatever it calls.
inline constexpr std::string_view force_pure_attr = "relax.force_pure";
// The function holds one group, for FuseTIR or a back end to turn into one kernel.
inline constexpr std::string_view primitive_attr = "Primitive";
// On a function that holds one match: the name of its pattern.
inline constexpr std::string_view composite_attr = "Composite";
// On a function that a back end is to compile: the name of that back end.
inline constexpr std::string_view codegen_attr = "Codegen";
// On a kernel: what it can fuse with, as core/analysis/op_pattern.h numbers it.
inline constexpr std::string_view op_pattern_attr = "op_pattern";
// On a kernel: the name by which AlterOpImpl knows it.
inline constexpr std::string_view operator_name_attr = "operator_name";

// Each takes a Relax function or a kernel.
inline Expr with_attr(Expr function, std::string_view name, const Attr& value) {
  return with_attrs(function, attrs_of(function).with(name, value));
}
inline Expr without_attr(Expr function, std::string_view name) {
  return with_attrs(function, attrs_of(function).without(name));
}

}  // namespace relax

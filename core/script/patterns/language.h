// The functions, methods and operators of `relax.dpl`, as pipeline text spells them.
#pragma once

#include "core/analysis/patterns/pattern.h"
#include "core/script/read/evaluator.h"

namespace relax::dpl {

// In place of a method's name, for `pattern(...)`.
inline constexpr std::string_view pattern_call = "this pattern";

Pattern to_pattern(const script::Value& value);

// `path` is without `tvm.relax.`.
bool is_pattern_function(std::string_view path);
script::Value call_pattern_function(std::string_view path, script::Arguments& arguments,
                                    script::Evaluator& evaluator);
// For hints.
std::vector<std::string_view> pattern_function_names();

// What the callee of `arguments` names: a method, an operator, "[]" or `pattern_call`.
Pattern use_pattern(Pattern pattern, script::Arguments& arguments, script::Evaluator& evaluator);

}  // namespace relax::dpl

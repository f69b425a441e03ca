// The functions, methods and operators of `relax.dpl`, as pipeline text spells them.
#pragma once

#include <memory>

#include "core/analysis/patterns/pattern.h"
#include "core/script/read/evaluator.h"

namespace relax::dpl {

// Takes charge of an object, and gives it as a value.
using Keep = FunctionRef<script::Value(std::unique_ptr<Object>)>;

Pattern to_pattern(const script::Value& value);

// `path` is without `tvm.relax.`.
bool is_pattern_function(std::string_view path);
script::Value call_pattern_function(std::string_view path, script::Arguments& arguments,
                                    script::Evaluator& evaluator, Keep keep);
// For hints.
std::vector<std::string_view> pattern_function_names();

// As `Evaluator::use_object`.
Pattern use_pattern(Pattern pattern, script::Arguments& arguments, script::Evaluator& evaluator);

}  // namespace relax::dpl

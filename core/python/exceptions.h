// Between Python's exceptions and our diagnostics.
#pragma once

#include "core/python/interpreter.h"

namespace relax::python {

[[noreturn]] void raise_value(Interpreter& python, const Value& exception);
// A built-in exception whose arguments are values, as a KeyError's is.
[[noreturn]] void raise_with(Interpreter& python, std::string_view type, Values arguments);
// Of that built-in class, or of one that derives from it.
bool is_of_type(Interpreter& python, const Raised& raised, std::string_view type);
// Nothing where `look` raises an AttributeError.
std::optional<Value> unless_absent(Interpreter& python, FunctionRef<std::optional<Value>()> look);
// Null for what Python must not catch: a limit, or what we do not support.
const Raised* as_exception(Interpreter& python, const Diagnostic& error);
// `types` is a class, or a tuple of them.
bool is_caught_by(Interpreter& python, const Raised& raised, const Value& types);

}  // namespace relax::python

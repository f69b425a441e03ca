// The parts of Python's standard library that model and compiler scripts use.
#pragma once

#include "core/python/builtins/builtins.h"
#include "core/python/interpreter.h"

namespace relax::python {

// One for each file here.
Namespaces collections_namespaces();
Namespaces contextlib_namespaces();
Namespaces copy_namespaces();
Namespaces dataclasses_namespaces();
Namespaces enum_namespaces();
Namespaces functools_namespaces();
Namespaces itertools_namespaces();
Namespaces json_namespaces();
Namespaces math_namespaces();
Namespaces operator_namespaces();
Namespaces system_namespaces();
Namespaces text_namespaces();
Namespaces typing_namespaces();

// Python's `copy.deepcopy`.
Value deep_copy(Interpreter& python, const Value& value);

}  // namespace relax::python

// What every script has: the built-in functions and types, and the standard modules.
#pragma once

#include "core/python/namespace.h"

namespace relax::python {

std::vector<Namespaces> standard_namespaces();

// One for each file here.
Namespaces dict_namespaces();
Namespaces error_namespaces();
Namespaces function_namespaces();
Namespaces iterator_namespaces();
Namespaces matching_namespaces();
Namespaces number_namespaces();
Namespaces object_namespaces();
Namespaces sequence_namespaces();
Namespaces set_namespaces();
Namespaces string_namespaces();

// A member that Python has and we do not. Its result is unknown.
Value not_supported(Arguments& arguments);
// A member that takes anything and gives None.
Value do_nothing(Arguments& arguments);

// Python's `isinstance`. A class may decide for itself, by a static `__instancecheck__`.
bool is_instance_of(Interpreter& python, const Value& value, const Value& types);
// Through `__index__` and `__float__`, where the value is no plain number.
int64_t as_index(Interpreter& python, const Value& value);
double as_float(Interpreter& python, const Value& value);
// Keeps the order of equal items. `key` may be None.
Values sorted(Interpreter& python, const Values& items, const Value& key, bool is_reversed);

}  // namespace relax::python

// Values as text.
#pragma once

#include "core/python/interpreter.h"
#include "core/python/strings.h"

namespace relax::python {

// Python's `str` and `repr`. No text holds an address.
std::string text_of(Interpreter& python, const Value& value);
std::string repr_of(Interpreter& python, const Value& value);
// As `text_of`, but "?" where that is not known.
std::string text_or_mark(Interpreter& python, const Value& value);
// The fewest digits that identify it.
std::string repr_of(double number);

// What writing them counts for in the budget.
uint64_t steps_for_digits(double number);

// In formats.cpp: `{value!conversion:format}`, `text.format(...)` and `text % values`.
std::string format_field(Interpreter& python, const Value& value, std::string_view conversion,
                         std::string_view format);
std::string format_by_braces(std::string_view text, Arguments& arguments);
std::string format_by_percent(Interpreter& python, std::string_view text, const Value& values);

}  // namespace relax::python

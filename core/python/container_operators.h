// The operators of strings, sequences, dictionaries and sets.
#pragma once

#include "core/python/interpreter.h"

namespace relax::python {

inline bool is_equality(std::string_view symbol) { return symbol == "==" || symbol == "!="; }
inline bool is_comparison(std::string_view symbol) {
  return is_equality(symbol) || symbol == "<" || symbol == "<=" || symbol == ">" || symbol == ">=";
}

// Each gives nothing where the operands have no such operator.
std::optional<Value> container_operator(Interpreter& python, std::string_view symbol,
                                        const Value& a, const Value& b);
std::optional<Value> container_in_place(Interpreter& python, std::string_view symbol,
                                        const Value& left, const Value& right);
// Python's `in`.
bool has_item(Interpreter& python, const Value& container, const Value& item);
// What makes it equal to another range.
Value key_of(const RangeObject& numbers);

}  // namespace relax::python

// Python's operators, by their symbols, and the truth and hash of a value.
#pragma once

#include "core/python/interpreter.h"

namespace relax::python {

Value unary(Interpreter& python, std::string_view symbol, const Value& operand);
// Comparisons, `in` and `is` too.
Value binary(Interpreter& python, std::string_view symbol, const Value& left, const Value& right);
// `left symbol= right`, which changes a list or a set where it is.
Value in_place(Interpreter& python, std::string_view symbol, const Value& left, const Value& right);
// The `__operator__` of the first operand whose class has one that takes them.
std::optional<Value> native_operator(Interpreter& python, std::string_view symbol,
                                     const Values& operands);

// Whether the result may hold parts of the operands, as that of `+` on lists does.
bool shares_operands(std::string_view symbol);

bool is_true(Interpreter& python, const Value& value);
// Whether `and`, `or`, `not` and `if` make an expression of it, rather than ask for its truth.
inline bool is_symbolic(const Interpreter& python, const Value& value) {
  return value.is_foreign() && python.scope->is_symbolic();
}
// As containers compare their items.
bool same_or_equal(Interpreter& python, const Value& a, const Value& b);
bool is_less(Interpreter& python, const Value& a, const Value& b);
uint32_t hash_of(Interpreter& python, const Value& value);

// In numbers.cpp. Nothing where numbers have no such operator.
std::optional<Value> number_operator(std::string_view symbol, const Value& left,
                                     const Value& right);
// C works one out bit by bit.
uint64_t steps_for_remainder(double dividend, double divisor);
// Towards zero.
int64_t integer_from(double number);
[[noreturn]] void fail_on_large_integer();

}  // namespace relax::python

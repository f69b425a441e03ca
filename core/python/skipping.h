// Code that cannot be run leaves nothing stale: whatever it might have changed becomes unknown.
#pragma once

#include "core/python/interpreter.h"

namespace relax::python {

// What such code does with a value. Each includes those before it.
enum class Use : uint8_t {
  Read,   // That uses up an iterator, and may run a property or a method such as `__len__`.
  Items,  // It may change the value's parts, or keep them for later.
  Whole,
};

// For values that were handed to such code: their parts too, and what a function among them changes.
void forget_all(Interpreter& python, const Values& values, Unknown& cause, Use use = Use::Whole);
// For a call of a native function with these traits.
void skip_native(Interpreter& python, int traits, const Arguments& arguments, Unknown& cause);

// All are in the current scope. The first gives the expression's value.
Value skip_expression(Interpreter& python, const Node* node, Unknown& cause);
void skip_statement(Interpreter& python, const Statement& statement, Unknown& cause);

// What some code might change.
struct Losses {
  void make_unknown(Interpreter& python) const;

  Unknown* cause;
  std::vector<Object*> objects{};
  std::vector<std::pair<Dict*, std::string_view>> attributes{};
  std::vector<std::pair<Scope*, std::string_view>> names{};
};

// For code that is about to run, though it is not known whether it should.
const Losses* losses_of(Interpreter& python, Statements statements, Unknown& cause);

}  // namespace relax::python

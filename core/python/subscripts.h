// `owner[index]`, to read, to set and to delete.
#pragma once

#include "core/python/interpreter.h"

namespace relax::python {

Value item_of(Interpreter& python, const Value& owner, const Value& index);
void set_item(Interpreter& python, const Value& owner, const Value& index, const Value& value);
void remove_item(Interpreter& python, const Value& owner, const Value& index);

// `index` among `size` items, counted from the end where it is negative; else an IndexError.
uint64_t position_in(uint64_t size, const Value& index);

}  // namespace relax::python

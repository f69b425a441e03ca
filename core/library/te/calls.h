#pragma once

#include "core/library/te/graph.h"

namespace relax::library::te {

// Adds to `builder` a PrimFunc that computes what `function` does, and gives the call of it. Without
// a `name`, it is called after the function.
Expr call_te(Builder& builder, const Value& function, Arguments arguments, Name name, Attrs attrs);

}  // namespace relax::library::te

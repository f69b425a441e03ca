// What a scope needs after replacements have been written into it.
#pragma once

#include "core/analysis/aliasing/module_memory.h"
#include "core/builder/builder.h"

namespace relax::dpl {

// Without aliases, repeated values or unused bindings. `builder` knows the sizes around `seq`.
const Seq* clean_scope(const Seq* seq, const Builder& builder, const Surroundings& surroundings);

}  // namespace relax::dpl

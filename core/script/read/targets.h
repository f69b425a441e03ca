// Targets: what a kernel or a device is compiled for.
#pragma once

#include "core/script/read/value.h"

namespace relax::script {

// From a name such as "cuda", a name with options such as "llvm -mcpu=skylake", or a dictionary.
// What is left out gets the defaults of its kind.
Attrs read_target(const Value& value);

}  // namespace relax::script

#pragma once

#include "core/library/host.h"

namespace relax::library {

// What the arguments of `PassContext(...)` say.
PassOptions read_pass_context(Arguments& arguments);

}  // namespace relax::library

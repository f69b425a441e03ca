// Passes that hand parts of a function to other compilers.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {}  // namespace relax::passes

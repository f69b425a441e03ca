// Passes that differentiate.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {}  // namespace relax::passes

// Passes that decide where tensors live.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {}  // namespace relax::passes

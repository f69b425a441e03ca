// Passes that change how tensors are stored.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {}  // namespace relax::passes

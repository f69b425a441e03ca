// Passes that leave only what the virtual machine can run.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {}  // namespace relax::passes

// Passes that rewrite one formula as a cheaper one.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {}  // namespace relax::passes

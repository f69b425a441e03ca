// Whether a pass has changed anything that a reader could see.
#pragma once

#include "core/ir/module.h"
#include "core/relay/expr.h"

namespace relax {

bool looks_the_same(const Module& before, const Module& after);
bool looks_the_same(const relay::Module& before, const relay::Module& after);

}  // namespace relax

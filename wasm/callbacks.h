// JavaScript functions as passes and callbacks. wasm/src/definitions.ts is the other side.
#pragma once

#include <emscripten/val.h>

#include "core/passes/pass.h"

namespace relax {

// `listing` says what kind of thing each name is. `invoke(name, argument)` calls it, with JSON text
// both ways.
Definitions read_definitions(const std::string& listing, const emscripten::val& invoke);

}  // namespace relax

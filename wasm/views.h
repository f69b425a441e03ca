#pragma once

#include "core/ir/module.h"
#include "wasm/json.h"

namespace relax {

// Of `function`, or where the module has none of that name, of the first that has a graph.
json graph_json(const Module& module, std::string_view function, const SourceText& source);
json figures_json(const Module& module, const SourceText& source);

}  // namespace relax

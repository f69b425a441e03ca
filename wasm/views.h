#pragma once

#include "core/ir/module.h"
#include "wasm/json.h"

namespace relax {

// Of `function`, or where that is empty, of the first that has a graph. For a name that the module
// lacks, the graph and its name are empty.
json graph_json(const Module& module, std::string_view function, const SourceText& source);
json figures_json(const Module& module, const SourceText& source);

}  // namespace relax

// The built-in back end. It compiles nothing: it shows what a vendor's compiler would be given.
#pragma once

#include <string>

#include "core/ir/module.h"

namespace relax::passes {

// `region` as a JSON object: its nodes, one to a line, and which of them are its results.
std::string json_graph(const Global& region);

}  // namespace relax::passes

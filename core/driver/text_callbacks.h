// Callbacks that speak TVMScript instead of IR, for languages that cannot hold our nodes.
#pragma once

#include "core/passes/pipeline/user_passes.h"

namespace relax {

using TextTransform = std::function<std::string(const std::string&)>;

// A module pass from text to text. The text that it gets holds the constants' values. A binding or
// a block that keeps its name keeps its origins.
Pass text_pass(PassInfo info, TextTransform transform);

// Reads what a callback returned. Its ranges are in no text that the user has, so an error quotes
// the line instead, and the result has no origins.
Module read_returned_module(std::string_view text);
StructInfo read_returned_type(std::string_view text);

}  // namespace relax

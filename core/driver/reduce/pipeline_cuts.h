// Cuts pipeline text by its syntax. A part is a statement, or a pass in a list of passes.
#pragma once

#include <optional>
#include <string>

namespace relax {

size_t count_pipeline_parts(std::string_view pipeline);
size_t count_passes(std::string_view pipeline);

// Nothing where what is left is not Python, or uses a name whose definition has gone.
std::optional<std::string> without_pipeline_parts(std::string_view pipeline, size_t begin,
                                                  size_t end);

}  // namespace relax

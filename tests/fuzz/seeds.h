// The inputs that mutation starts from: the golden cases, the page's examples and random programs.
#pragma once

#include <string>
#include <vector>

namespace relax::fuzz {

std::vector<std::string> script_seeds();
std::vector<std::string> python_seeds();
std::vector<std::string> relay_seeds();
std::vector<std::string> pipeline_seeds();
std::vector<std::string> metadata_seeds();
std::vector<std::string> passes_seeds();

// A call of each pass, with an example for each argument that it requires.
std::vector<std::string> pass_calls();

}  // namespace relax::fuzz

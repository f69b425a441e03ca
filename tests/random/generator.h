// Random programs over all the tensor operators. A seed gives the same program on every machine.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace relax::random_programs {

struct Program {
  std::string text;                      // A module with one function, main.
  std::map<std::string, int64_t> sizes;  // Values for its symbolic sizes.
};

// A call that our reader refuses is kept, as the last, so that a comparison can ask if TVM does
// too. The seeds below `operator_count()` each begin with a different entry of the recipes.
Program generate(uint32_t seed);
size_t operator_count();

}  // namespace relax::random_programs

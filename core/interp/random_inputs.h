// Arguments for a function, the same on every machine.
#pragma once

#include <map>

#include "core/interp/value.h"

namespace relax::interp {

struct InputOptions {
  uint32_t seed = 0;
  std::map<std::string, int64_t> sizes{};  // Of symbolic sizes, by name.
  // By a parameter's name, in place of random ones: all its elements, or one for all.
  std::map<std::string, std::vector<double>> values{};
};

// Of a size that has no name, or a name that is given no value.
inline constexpr int64_t default_size = 4;

// Without the sizes and values that the function's parameters do not have.
InputOptions options_for(const Function* function, InputOptions options);

// Floats lie between -1 and 1, and integers, which are often indices, between 0 and 3. Fails on a
// type that says too little, and on a size or a value that no parameter has.
std::vector<Value> random_inputs(const Function* function, const InputOptions& options,
                                 Budget& budget);

}  // namespace relax::interp

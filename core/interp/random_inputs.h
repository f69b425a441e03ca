// Arguments for a function, the same on every machine.
#pragma once

#include <map>

#include "core/interp/value.h"

namespace relax::interp {

struct InputOptions {
  uint32_t seed = 0;
  std::map<std::string, int64_t> sizes{};  // Of symbolic sizes, by name.
};

// Of a size that has no name, or a name that is given no value.
inline constexpr int64_t default_size = 4;

// Of the symbolic sizes that the parameters define.
std::vector<std::string_view> size_names(const Function* function);

// Floats lie between -1 and 1, and integers, which are often indices, between 0 and 3. Fails on a
// type that says too little, and on a size that no parameter has.
std::vector<Value> random_inputs(const Function* function, const InputOptions& options,
                                 Budget& budget);

}  // namespace relax::interp

// What has no kernel, because the runtime does it itself: shapes as values, memory and printing.
#pragma once

#include <functional>
#include <map>

#include "core/interp/noise.h"

namespace relax::interp {

using Values = std::vector<Value>;

struct Runtime {
  Budget& budget;
  std::string& printed;  // By R.print.
  Noise noise{};
  std::function<void(const PrimFunc*, const Values& arguments)> before_kernel{};
  bool has_overwritten_constant = false;
};

struct RuntimeFunction {
  size_t least_arguments;
  Value (*run)(const Values&, Runtime&);
};

using RuntimeTable = std::map<std::string_view, RuntimeFunction>;
const RuntimeFunction* find_in(const RuntimeTable& table, std::string_view name);

// By an operator's name after `R.`, or by an external function's. Null where there is none.
const RuntimeFunction* find_runtime_operator(std::string_view name);
const RuntimeFunction* find_external_function(std::string_view name);

}  // namespace relax::interp

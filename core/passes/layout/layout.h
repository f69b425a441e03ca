// Passes that change how tensors are stored.
#pragma once

#include <map>

#include "core/passes/pass.h"

namespace relax::passes {

// By an operator's full name, such as "relax.nn.conv2d": layouts for its data, its weight and
// perhaps its result.
using DesiredLayouts = std::map<std::string, std::vector<std::string>, std::less<>>;
using LayoutCallback = Callback<DesiredLayouts(const Call*)>;

// `desired_for` is asked about each call that can change its layout, as the call was written.
Module convert_layout(const Module& module, PassContext& context,
                      FunctionRef<DesiredLayouts(const Call*)> desired_for);

// Products sum in `accumulator`. Parameters named in `half_inputs` become float16.
Module to_mixed_precision(const Module& module, PassContext& context, DType accumulator,
                          const std::vector<std::string>& half_inputs);

}  // namespace relax::passes

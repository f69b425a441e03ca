#pragma once

#include "core/library/host.h"

namespace relax::library {

// Takes and checks those that `record` has. `as_pass` makes a PassObject of an argument that is a pass.
PassArguments read_pass_arguments(const PassRecord& record, Arguments& arguments,
                                  FunctionRef<Value(const Value&)> as_pass);

}  // namespace relax::library

// The calls of a schedule as Python, in the form in which TVM prints a trace.
#pragma once

#include <span>

#include "core/schedule/schedule.h"

namespace relax::schedule {

// `l2, l3 = sch.split(loop=l1, factors=[None, 4], ...)`
std::string written(const Instruction& instruction);
std::string written(const Argument& argument);
// Whether it mentions a symbolic variable, for which a trace has no name.
bool has_free_variable(const Instruction& instruction);

}  // namespace relax::schedule

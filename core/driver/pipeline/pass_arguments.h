// The arguments of a pass, checked against the parameters in its record.
#pragma once

#include "core/passes/table.h"
#include "core/script/read/evaluator.h"

namespace relax {

// `as_pass` makes a PassObject of an argument that is itself a pass.
PassArguments read_pass_arguments(const PassRecord& record, script::Arguments& arguments,
                                  script::Evaluator& pipeline,
                                  FunctionRef<script::Value(const script::Value&)> as_pass);

}  // namespace relax

// Text that ends in `# Metadata omitted` has lost its constants' values, shapes and dtypes.
#pragma once

#include "core/script/read/evaluator.h"

namespace relax::script {

// Defines `metadata` for `functions`, if they mention it. A constant has the type that an
// annotation or a callee's signature gives it, and otherwise R.Tensor.
void define_omitted_constants(Evaluator& evaluator,
                              const std::vector<const python::Statement*>& functions);

}  // namespace relax::script

// Text that ends in `# Metadata omitted` has lost its constants' values, shapes and dtypes.
#pragma once

#include "core/script/read/evaluator.h"

namespace relax::script {

// Defines `metadata` for `functions`, if they mention it. A constant has the type that an
// annotation or a callee's signature gives it, and otherwise at most a dtype and a rank.
void define_omitted_constants(Evaluator& evaluator,
                              const std::vector<const python::Statement*>& functions);

// Defines `metadata` for the tensors among a module's `attributes`.
void define_omitted_tensors(Evaluator& evaluator, const python::Node* attributes);

// At the first call with a constant whose shape nothing gives, if there is one.
std::optional<Diagnostic> note_on_shapeless_constants(const Module& module);

}  // namespace relax::script

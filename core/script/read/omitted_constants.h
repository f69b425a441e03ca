// Text that ends in `# Metadata omitted` has lost its constants' values, shapes and dtypes. The
// types can be had back from the way that the constants are used.
#pragma once

#include <map>
#include <vector>

#include "core/ir/expr.h"
#include "core/support/diagnostic.h"

namespace relax::script {

// By their numbers in the metadata.
using NumberedConstants = std::map<size_t, const Constant*>;

// A value as the text has it, not yet inferred.
struct WrittenValue {
  Expr value;
  StructInfo type;  // What the text says that it is; may be null.
  SourceRange range;
};

// Gives `constants`, of which nothing is known, each with the type that the `written` values call for.
// Adds a note on those whose types are guesses, and one on those that still have no shape.
NumberedConstants with_solved_types(const NumberedConstants& constants,
                                    const std::vector<WrittenValue>& written,
                                    std::vector<Diagnostic>& notes);

}  // namespace relax::script

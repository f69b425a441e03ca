// The driver's entry points give errors as values. This is where what was thrown becomes one.
#pragma once

#include <optional>

#include "core/support/diagnostic.h"
#include "core/support/function_ref.h"

namespace relax {

inline constexpr std::string_view internal_error = "internal error, which is our fault: ";
inline constexpr std::string_view out_of_memory = "there is not enough memory for this";

// The error that `action` ends with, if any, placed at `fallback` unless it has a place.
std::optional<Diagnostic> error_of(SourceRange fallback, FunctionRef<void()> action);

}  // namespace relax

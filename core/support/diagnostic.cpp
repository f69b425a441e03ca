#include "core/support/diagnostic.h"

namespace relax {

void throw_error(std::optional<SourceRange> range, std::string message, Code code) {
  throw Diagnostic(Severity::Error, range, std::move(message), code);
}

Diagnostic tvm_differs(std::optional<SourceRange> range, std::string_view fault) {
  return {Severity::Note, range, cat("TVM 0.25 differs: it ", fault), codes::tvm_differs};
}

}  // namespace relax

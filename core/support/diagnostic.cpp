#include "core/support/diagnostic.h"

namespace relax {

void throw_error(std::optional<SourceRange> range, std::string message) {
  throw Diagnostic(Severity::Error, range, std::move(message));
}

}  // namespace relax

#include "core/library/error_of.h"

namespace relax {

std::optional<Diagnostic> error_of(SourceRange fallback, FunctionRef<void()> action) {
  try {
    located(fallback, action);
  } catch (const Diagnostic& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Diagnostic(Severity::Error, fallback, std::string(out_of_memory));
  } catch (const std::exception& error) {
    return Diagnostic(Severity::Error, fallback, cat(internal_error, error.what()));
  }
  return std::nullopt;
}

}  // namespace relax

#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "core/support/code.h"
#include "core/support/text.h"

namespace relax {

enum class Source : uint8_t { Module, Pipeline };

// Bytes of one of the two texts that a user writes.
struct SourceRange {
  uint32_t begin = 0;
  uint32_t end = 0;
  Source source = Source::Module;

  friend auto operator<=>(const SourceRange&, const SourceRange&) = default;
};

enum class Severity : uint8_t { Error, Warning, Note };

// Errors are thrown. Code that does not know where it is leaves `range` empty for `located` to
// fill in on the way out.
struct Diagnostic : std::exception {
  Diagnostic(Severity severity, std::optional<SourceRange> range, std::string message,
             Code code = {})
      : severity(severity), range(range), message(std::move(message)), code(code) {}
  const char* what() const noexcept override { return message.c_str(); }

  Severity severity;
  std::optional<SourceRange> range;
  std::string message;
  Code code;
  // What is told after it: the calls that led here, or more mistakes in the same text.
  std::vector<Diagnostic> related;
  // The name that it is about, where its range alone does not tell: a variable, or a refused pass.
  std::string subject;
};

[[noreturn]] void throw_error(std::optional<SourceRange> range, std::string message,
                              Code code = {});

template <typename... Parts>
[[noreturn]] void fail(const Parts&... parts) {
  throw_error(std::nullopt, cat(parts...));
}

template <typename... Parts>
[[noreturn]] void fail_at(std::optional<SourceRange> range, const Parts&... parts) {
  throw_error(range, cat(parts...));
}

// The same, for input that is valid but that we cannot do. The words say "not supported".
template <typename... Parts>
[[noreturn]] void unsupported(const Parts&... parts) {
  throw_error(std::nullopt, cat(parts...), codes::not_supported);
}

template <typename... Parts>
[[noreturn]] void unsupported_at(std::optional<SourceRange> range, const Parts&... parts) {
  throw_error(range, cat(parts...), codes::not_supported);
}

// The note beside a result that is right where TVM's is wrong. `fault` goes on from "TVM 0.25 differs:
// it", as in "sums each window from its last row alone".
Diagnostic tvm_differs(std::optional<SourceRange> range, std::string_view fault);

// Runs `action`; an error from it that has no place yet gets `range`.
template <typename Action>
auto located(std::optional<SourceRange> range, Action action) {
  try {
    return action();
  } catch (Diagnostic& error) {
    if (!error.range) error.range = range;
    throw;
  }
}

}  // namespace relax

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/support/diagnostic.h"

namespace relax {

// Turns the core's byte offsets into the places that people and editors count.
class SourceText {
 public:
  // `text` must outlive this.
  explicit SourceText(std::string_view text);

  // Both from 1. A column counts UTF-16 units, as editors do.
  size_t line_of(size_t offset) const;
  size_t column_of(size_t offset) const;
  size_t utf16_offset(size_t offset) const;

  // `FILE:LINE:COLUMN: error: message`, then the source line with the range underlined.
  std::string format(const Diagnostic& diagnostic, std::string_view file) const;

 private:
  std::string excerpt(SourceRange range) const;

  std::string_view text_;
  std::vector<size_t> line_starts_{0};
  std::vector<size_t> utf16_marks_;  // The UTF-16 offset at regular steps of bytes.
};

std::string_view name_of(Severity severity);

}  // namespace relax

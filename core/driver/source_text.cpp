#include "core/driver/source_text.h"

#include "core/support/utf8.h"

namespace relax {
namespace {

constexpr size_t bytes_per_mark = 64;
constexpr size_t excerpt_margin = 80;  // A model's signature is one line of many kilobytes.

size_t utf16_length(std::string_view text) {
  size_t units = 0;
  for (const char byte : text) {
    if (!is_continuation_byte(byte)) units += static_cast<unsigned char>(byte) >= 0xf0 ? 2 : 1;
  }
  return units;
}

}  // namespace

std::string_view name_of(Severity severity) {
  if (severity == Severity::Error) return "error";
  return severity == Severity::Warning ? "warning" : "note";
}

SourceText::SourceText(std::string_view text) : text_(text) {
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n")))
      line_starts_.push_back(i + 1);
  }
  for (size_t at = 0, units = 0; at <= text.size(); at += bytes_per_mark) {
    utf16_marks_.push_back(units);
    units += utf16_length(text.substr(at, bytes_per_mark));
  }
}

size_t SourceText::line_of(size_t offset) const {
  return static_cast<size_t>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin());
}

size_t SourceText::column_of(size_t offset) const {
  return utf16_offset(offset) - utf16_offset(line_starts_[line_of(offset) - 1]) + 1;
}

size_t SourceText::utf16_offset(size_t offset) const {
  offset = std::min(offset, text_.size());
  const size_t past_mark = offset % bytes_per_mark;
  return utf16_marks_[offset / bytes_per_mark] +
         utf16_length(text_.substr(offset - past_mark, past_mark));
}

std::string SourceText::excerpt(SourceRange range) const {
  const size_t begin = std::min<size_t>(range.begin, text_.size());
  const size_t line_start = line_starts_[line_of(begin) - 1];
  const size_t line_end = std::min(text_.find_first_of("\r\n", begin), text_.size());
  size_t first = std::max(line_start, begin - std::min(begin, excerpt_margin));
  size_t last = std::min(line_end, begin + 2 * excerpt_margin);
  while (first < begin && is_continuation_byte(text_[first])) ++first;
  while (last < line_end && is_continuation_byte(text_[last])) ++last;

  std::string shown(text_.substr(first, last - first));
  // Control characters would move the caret, or drive the terminal.
  std::ranges::replace_if(
      shown, [](char byte) { return static_cast<unsigned char>(byte) < ' '; }, ' ');
  const std::string_view lead = first > line_start ? "..." : "";
  const size_t indent = lead.size() + utf16_offset(begin) - utf16_offset(first);
  const size_t width =
      utf16_offset(std::clamp<size_t>(range.end, begin, last)) - utf16_offset(begin);
  return cat(lead, shown, last < line_end ? "..." : "", "\n", std::string(indent, ' '), "^",
             std::string(std::max<size_t>(width, 1) - 1, '~'), "\n");
}

std::string SourceText::format(const Diagnostic& diagnostic, std::string_view file) const {
  const SourceRange range = diagnostic.range.value_or(SourceRange());
  return cat(file, ":", line_of(range.begin), ":", column_of(range.begin), ": ",
             name_of(diagnostic.severity), ": ", diagnostic.message, "\n",
             diagnostic.severity == Severity::Note ? "" : excerpt(range));
}

}  // namespace relax

#include "core/python/strings.h"

#include "core/support/utf8.h"

namespace relax::python {

size_t count_letters(std::string_view text) {
  return text.size() -
         std::ranges::count_if(text, [](char byte) { return is_continuation_byte(byte); });
}

std::string_view first_letter(std::string_view text) {
  size_t size = 1;
  while (size < text.size() && is_continuation_byte(text[size])) ++size;
  return text.substr(0, size);
}

std::string_view last_letter(std::string_view text) {
  size_t start = text.empty() ? 0 : text.size() - 1;
  while (start > 0 && is_continuation_byte(text[start])) --start;
  return text.substr(start);
}

size_t offset_of_letter(std::string_view text, uint64_t letter) {
  size_t offset = 0;
  for (; offset < text.size(); ++offset) {
    if (!is_continuation_byte(text[offset]) && letter-- == 0) break;
  }
  return offset;
}

uint32_t code_point_of(std::string_view letter) {
  uint32_t code = static_cast<unsigned char>(letter[0]);
  if (letter.size() > 1) code &= 0x7fU >> std::min<size_t>(letter.size(), 4);
  for (const char byte : letter.substr(1)) code = code << 6 | (byte & 0x3f);
  return code;
}

std::string letter_of(int64_t code_point) {
  if (code_point < 0 || code_point > 0x10ffff)
    raise("ValueError", "there is no character ", code_point);
  if (code_point >= 0xd800 && code_point <= 0xdfff) unsupported("a surrogate is not supported");
  std::string letter;
  append_utf8(letter, code_point);
  return letter;
}

bool is_space(std::string_view letter) {
  if (letter.empty()) return false;
  const uint32_t code = code_point_of(letter);
  if (code < 0x80) return (code >= '\t' && code <= '\r') || (code >= 0x1c && code <= ' ');
  constexpr uint32_t others[] = {0x85, 0xa0, 0x1680, 0x2028, 0x2029, 0x202f, 0x205f, 0x3000};
  return (code >= 0x2000 && code <= 0x200a) || contains(others, code);
}

std::string_view without_outer_spaces(std::string_view text) {
  while (is_space(first_letter(text))) text.remove_prefix(first_letter(text).size());
  while (is_space(last_letter(text))) text.remove_suffix(last_letter(text).size());
  return text;
}

std::string_view appended(Interpreter& python, std::string_view text, std::string_view more) {
  constexpr size_t shortest_with_room = 256;
  std::span<char>& room = python.room_after_text;
  const size_t size = text.size() + more.size();
  if (size < shortest_with_room) return Name(cat(text, more));
  if (text.data() + text.size() != room.data() || more.size() > room.size()) {
    python.spend(size / letters_per_step);
    auto* start = static_cast<char*>(arena_allocate(size + size / 2));
    room = {std::ranges::copy(text, start).out, start + size + size / 2};
  }
  std::ranges::copy(more, room.data());
  room = room.subspan(more.size());
  return {room.data() - size, size};
}

size_t length_of_text(Interpreter& python, std::string_view text) {
  const std::string_view known = python.long_ascii_text;
  if (text.data() == known.data() && text.size() == known.size()) return text.size();
  python.spend(text.size() / letters_per_step);
  const size_t length = count_letters(text);
  if (length == text.size() && length > 4 * letters_per_step) python.long_ascii_text = text;
  return length;
}

size_t find_text(Interpreter& python, std::string_view text, std::string_view part) {
  if (part.empty()) return 0;
  for (size_t from = 0;;) {
    const size_t at = text.find(part[0], from);
    python.spend(1 + (std::min(at, text.size()) - from + part.size()) / (4 * letters_per_step));
    if (at == std::string_view::npos || text.substr(at).starts_with(part)) return at;
    from = at + 1;
  }
}

size_t find_last_text(Interpreter& python, std::string_view text, std::string_view part) {
  if (part.empty()) return text.size();
  for (size_t end = text.size();;) {
    const size_t at = text.substr(0, end).rfind(part[0]);
    python.spend(1 + (end - (at + 1) + part.size()) / letters_per_step);
    if (at == std::string_view::npos || text.substr(at).starts_with(part)) return at;
    end = at;
  }
}

}  // namespace relax::python

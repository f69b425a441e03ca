#include "core/support/text.h"

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <numeric>

namespace relax {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](char letter) { return std::tolower(static_cast<unsigned char>(letter)); };
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

template <typename Integer>
void append_digits(std::string& out, Integer number) {
  std::array<char, 20> digits{};  // As many as the widest of 64 bits takes.
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
  out.append(digits.data(), static_cast<size_t>(end - digits.data()));
}

}  // namespace

void append(std::string& out, std::string_view text) { out += text; }
void append(std::string& out, const std::string& text) { out += text; }
void append(std::string& out, const char* text) { out += text; }
void append_integer(std::string& out, int64_t number) { append_digits(out, number); }
void append_integer(std::string& out, uint64_t number) { append_digits(out, number); }

std::string counted(size_t count, std::string_view noun) {
  return cat(count, " ", noun, count == 1 ? "" : "s");
}

std::string string_literal(std::string_view text) {
  constexpr std::string_view hex_digits = "0123456789abcdef";
  std::string out = "\"";
  const auto is_plain = [](unsigned char code) {
    return code >= ' ' && code != '"' && code != '\\' && code != 0x7f;
  };
  const size_t plain = std::ranges::find_if_not(text, is_plain) - text.begin();
  out.reserve(text.size() + 2);
  out += text.substr(0, plain);
  for (const char letter : text.substr(plain)) {
    const auto code = static_cast<unsigned char>(letter);
    switch (letter) {
      case '"': out += "\\\""; break;
      case '\\': out += "\\\\"; break;
      case '\n': out += "\\n"; break;
      case '\r': out += "\\r"; break;
      case '\t': out += "\\t"; break;
      default:
        if (code < ' ' || code == 0x7f) {
          out += cat("\\x", hex_digits[code / 16], hex_digits[code % 16]);
        } else {
          out += letter;
        }
    }
  }
  out += '"';
  return out;
}

std::string float_literal(double value) {
  if (std::isnan(value)) return "\"nan\"";
  if (std::isinf(value)) return value > 0 ? "\"inf\"" : "\"-inf\"";
  std::array<char, 320> digits{};  // The largest double has 309.
  const int length = std::snprintf(digits.data(), digits.size(),
                                   value == std::trunc(value) ? "%.1f" : "%.17g", value);
  return {digits.data(), static_cast<size_t>(length)};
}

std::string did_you_mean(std::string_view word, const std::vector<std::string_view>& candidates) {
  size_t best = std::min<size_t>(word.size() / 3, 3) + 1;
  std::string_view closest;
  for (const std::string_view candidate : candidates) {
    if (candidate.size() + best <= word.size() || word.size() + best <= candidate.size()) continue;
    const size_t distance = edit_distance(word.substr(0, 100), candidate.substr(0, 100));
    if (distance < best || (distance == best && !closest.empty() && candidate < closest)) {
      best = distance;
      closest = candidate;
    }
  }
  return closest.empty() ? "" : cat("; did you mean ", closest, "?");
}

}  // namespace relax

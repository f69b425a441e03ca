#include <array>

#include "core/script/pasted/cleaning.h"
#include "core/script/pasted/outline.h"

namespace relax::script {
namespace {

constexpr size_t nowhere = std::string_view::npos;

bool has(const Excerpt& excerpt, std::string_view piece) {
  return excerpt.text().find(piece) != nowhere;
}

// Such as `ESC [ 1;32 m`.
Excerpt without_colours(Excerpt given) {
  if (!has(given, "\x1b[")) return given;
  const std::string_view text = given.text();
  Excerpt plain;
  for (size_t at = 0; at < text.size();) {
    const size_t code = std::min(text.find("\x1b[", at), text.size());
    plain.copy(given, at, code);
    at = std::min(text.find_first_not_of("0123456789;", code + 2), text.size()) + 1;
  }
  return plain;
}

// Inside strings and comments these characters are the user's text, and stay.
Excerpt with_plain_punctuation(Excerpt given) {
  struct Substitute {
    std::string_view fancy;
    std::string_view plain;
  };
  static constexpr std::array<Substitute, 7> substitutes{{{"\uFEFF", ""},
                                                          {"\u200B", ""},
                                                          {"\u00A0", " "},
                                                          {"“", "\""},
                                                          {"”", "\""},
                                                          {"‘", "'"},
                                                          {"’", "'"}}};
  if (!has(given, "\xE2") && !has(given, "\xC2") && !has(given, "\xEF")) return given;
  const std::string_view text = given.text();
  Excerpt plain;
  size_t copied = 0;
  for (size_t at = 0; at < text.size(); at = std::max(at + 1, skip_literal(text, at))) {
    if (static_cast<signed char>(text[at]) >= 0) continue;
    for (const auto& [fancy, substitute] : substitutes) {
      if (!text.substr(at).starts_with(fancy)) continue;
      plain.copy(given, copied, at);
      copied = at + fancy.size();
      plain.write(substitute, given.place_of(at, copied));
    }
  }
  plain.copy(given, copied, text.size());
  return plain;
}

// Calls `keep` with each line, and copies as much of its end as that returns.
Excerpt keeping_of_lines(const Excerpt& given,
                         FunctionRef<std::string_view(std::string_view line)> keep) {
  Excerpt kept;
  for (size_t at = 0, end = 0; at < given.text().size(); at = end) {
    end = next_line(given.text(), at);
    kept.copy(given, end - keep(given.text().substr(at, end - at)).size(), end);
  }
  return kept;
}

std::string_view unindented(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
}

bool is_fence(std::string_view line) {
  const std::string_view rest = unindented(line);
  return rest.starts_with("~~~") ||
         (rest.starts_with("```") && rest.find('`', rest.find_first_not_of('`')) == nowhere);
}

bool defines_something(const Excerpt& code) {
  return has(code, "def ") || has(code, "fn (") || has(code, "free_var ");
}

// Where the fences hold no code, they are in a docstring or stray, and all of the text counts.
Excerpt fenced_code(Excerpt given) {
  if (!has(given, "```") && !has(given, "~~~")) return given;
  bool is_inside = false;
  Excerpt code = keeping_of_lines(given, [&](std::string_view line) {
    is_inside = is_inside != is_fence(line);
    return is_inside && !is_fence(line) ? line : "";
  });
  return defines_something(code) ? code : given;
}

// What is between prompts is output. Where no code was typed, the module is in that output.
Excerpt typed_code(Excerpt given) {
  if (!has(given, ">>>")) return given;
  const auto after_prompt = [](std::string_view line) -> std::string_view {
    line = unindented(line);
    if (!line.starts_with(">>>") && !line.starts_with("...")) return "";
    return line.substr(line.substr(3).starts_with(' ') ? 4 : 3);
  };
  Excerpt typed = keeping_of_lines(given, after_prompt);
  return defines_something(typed) ? typed : given;
}

}  // namespace

Excerpt without_markup(std::string_view pasted) {
  return typed_code(fenced_code(with_plain_punctuation(without_colours(Excerpt(pasted)))));
}

}  // namespace relax::script

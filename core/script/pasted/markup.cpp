#include <array>

#include "core/script/pasted/cleaning.h"
#include "core/script/pasted/outline.h"
#include "core/support/utf8.h"

namespace relax::script {
namespace {

constexpr size_t nowhere = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

using Kept = std::optional<std::string_view>;

// Such as `ESC [ 1;32 m`.
Excerpt without_colours(Excerpt given) {
  if (!has(given.text(), "\x1b[")) return given;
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
  static constexpr std::array<Substitute, 14> substitutes{{{"\uFEFF", ""},
                                                           {"\u200B", ""},
                                                           {"\u00A0", " "},
                                                           {"“", "\""},
                                                           {"”", "\""},
                                                           {"‘", "'"},
                                                           {"’", "'"},
                                                           {"−", "-"},
                                                           {"–", "-"},
                                                           {"&quot;", "\""},
                                                           {"&#39;", "'"},
                                                           {"&lt;", "<"},
                                                           {"&gt;", ">"},
                                                           {"&amp;", "&"}}};
  if (!has(given.text(), "\xE2") && !has(given.text(), "\xC2") && !has(given.text(), "\xEF") &&
      !has(given.text(), "&"))
    return given;
  const std::string_view text = given.text();
  Excerpt plain;
  size_t copied = 0;
  for (size_t at = 0; at < text.size(); at = std::max({at + 1, copied, skip_literal(text, at)})) {
    if (static_cast<signed char>(text[at]) >= 0 && text[at] != '&') continue;
    for (const auto& [fancy, substitute] : substitutes) {
      if (!text.substr(at).starts_with(fancy)) continue;
      plain.copy(given, copied, at);
      copied = at + fancy.size();
      plain.write(substitute, given.place_of(at, copied));
    }
  }
  if (copied == 0) return given;
  plain.copy(given, copied, text.size());
  return plain;
}

// Calls `keep` with each line, without its end, and copies the part that this returns, if any.
Excerpt keeping_of_lines(const Excerpt& given, FunctionRef<Kept(std::string_view line)> keep) {
  const std::string_view text = given.text();
  Excerpt kept;
  for (size_t at = 0, next = 0; at < text.size(); at = next) {
    next = next_line(text, at);
    const size_t end = std::min(text.find_first_of("\r\n", at), next);
    const auto part = keep(text.substr(at, end - at));
    if (!part) continue;
    const size_t begin = part->data() - text.data();
    const bool reaches_end = begin + part->size() == end;
    kept.copy(given, begin, reaches_end ? next : begin + part->size());
    if (!reaches_end) kept.copy(given, end, next);
  }
  return kept;
}

std::string_view without_leading(std::string_view line, std::string_view letters) {
  return line.substr(std::min(line.find_first_not_of(letters), line.size()));
}

std::string_view unindented(std::string_view line) { return without_leading(line, " \t"); }

// The run of backticks or tildes that `line` starts with, if it may be a fence.
std::string_view fence_of(std::string_view line) {
  line = unindented(line);
  if (!line.starts_with("```") && !line.starts_with("~~~")) return {};
  const std::string_view rest = without_leading(line, line.substr(0, 1));
  // A traceback marks an expression as in `~~~~^^^^`.
  if (has(rest, line.substr(0, 1)) || rest.starts_with('^')) return {};
  return line.substr(0, line.size() - rest.size());
}

// reStructuredText rules a title with a line that is no shorter, below it and perhaps above it.
bool is_rule_of(std::string_view title, std::string_view line) {
  const auto letters = std::ranges::count_if(
      unindented(title), [](char byte) { return byte != ' ' && !is_continuation_byte(byte); });
  const std::string_view rule = fence_of(line);
  return letters > 0 && rule.size() > 3 && std::cmp_less_equal(letters, rule.size()) &&
         line.starts_with(rule) && unindented(line.substr(rule.size())).empty();
}

bool defines_something(const Excerpt& code) {
  return has(code.text(), "def ") || has(code.text(), "fn (") || has(code.text(), "free_var ");
}

bool starts_with_decorator(std::string_view text) {
  return std::ranges::any_of(std::array{"@I.", "@R.", "@T.", "@Ts.", "@tvm."},
                             [&](const char* start) { return text.starts_with(start); });
}

// Follows a text's fences from line to line.
class Fences {
 public:
  explicit Fences(std::string_view text) : text_(text) {}

  // The part of `line` that is fenced code, if any.
  Kept code_in(std::string_view line) {
    const std::string_view above = std::exchange(above_, line);
    const std::string_view fence = fence_of(line);
    is_at_fence = false;
    if (!open_.empty()) {
      is_at_fence = fence.starts_with(open_.substr(0, 3)) && fence.size() >= open_.size();
      // People also put a fence on the line that their code starts or ends on.
      const size_t last = is_at_fence ? nowhere : line.find(open_);
      const bool closes =
          last != nowhere && open_[0] == '`' && without_leading(line.substr(last), "` \t").empty();
      if (is_at_fence || closes) open_ = {};
      return is_at_fence ? std::nullopt : Kept(closes ? line.substr(0, last) : line);
    }
    if (fence.empty() || is_rule_of(above, line) || is_above_title(line)) return std::nullopt;
    is_at_fence = true;
    open_ = fence;
    const std::string_view rest = unindented(line).substr(fence.size());
    const bool is_code = rest.starts_with('@') || rest.starts_with("import ") ||
                         rest.starts_with("from ") || rest.starts_with("# from ");
    return is_code ? Kept(rest) : std::nullopt;
  }

  bool is_at_fence = false;

 private:
  std::string_view line_after(std::string_view line) const {
    const std::string_view rest = text_.substr(next_line(text_, line.data() - text_.data()));
    return rest.substr(0, rest.find_first_of("\r\n"));
  }
  bool is_above_title(std::string_view line) const {
    return is_rule_of(line_after(line), line) && line_after(line_after(line)) == line;
  }

  std::string_view text_;
  std::string_view above_;
  std::string_view open_;
};

// Where the fences hold no code, or not all of it, they are in a docstring or stray.
Excerpt fenced_code(Excerpt given) {
  if (!has(given.text(), "```") && !has(given.text(), "~~~")) return given;
  Fences fences(given.text());
  bool has_code_outside = false;
  Excerpt code = keeping_of_lines(given, [&](std::string_view line) {
    const Kept part = fences.code_in(line);
    const std::string_view name = unindented(line.substr(0, line.find('(')));
    if (!part && starts_with_decorator(name) && !has(name, " ")) has_code_outside = true;
    return part;
  });
  if (!defines_something(code)) return given;
  if (!has_code_outside) return code;
  fences = Fences(given.text());
  return keeping_of_lines(given, [&](std::string_view line) {
    const Kept part = fences.code_in(line);
    return part || fences.is_at_fence ? part : line;
  });
}

// Python's prompts, and IPython's `In [1]:` and `...:`.
Kept after_prompt(std::string_view line) {
  line = unindented(line);
  const size_t colon = line.starts_with("In [") ? line.find("]:") : nowhere;
  if (colon == nowhere && !line.starts_with(">>>") && !line.starts_with("...")) return std::nullopt;
  const size_t plain_prompt = line.starts_with("...:") ? 4 : 3;
  line.remove_prefix(colon == nowhere ? plain_prompt : colon + 2);
  return line.substr(line.starts_with(' ') ? 1 : 0);
}

// What is between prompts is output. Where no code was typed, the module is in that output.
Excerpt typed_code(Excerpt given) {
  if (!has(given.text(), ">>>") && !has(given.text(), "In [")) return given;
  Excerpt typed = keeping_of_lines(given, [](std::string_view line) { return after_prompt(line); });
  return defines_something(typed) ? typed : given;
}

// Past a line number (`kind` is then '0'), a quotation's `>`, a patch's `+` or pytest's `E`.
std::string_view after_gutter(std::string_view line, char kind) {
  std::string_view rest = unindented(line);
  if (kind == '0' ? without_leading(rest, digits) == rest : !rest.starts_with(kind)) return line;
  if (kind == '+') return rest.substr(1);
  rest = kind == '0' ? without_leading(rest, digits) : rest.substr(1);
  while (kind == '>' && rest.starts_with(" >")) rest.remove_prefix(2);
  if (kind == '0' && (rest.starts_with(':') || rest.starts_with('|'))) rest.remove_prefix(1);
  if (rest.empty()) return rest;
  return rest[0] == ' ' || rest[0] == '\t' ? rest.substr(1) : line;
}

// The first decorator of TVMScript tells whether the lines have a gutter.
Excerpt without_gutter(Excerpt given) {
  const std::string_view text = given.text();
  size_t at = text.find('@');
  while (at != nowhere && !starts_with_decorator(text.substr(at))) at = text.find('@', at + 1);
  if (at == nowhere) return given;
  const size_t begin = text.find_last_of("\r\n", at) + 1;
  const std::string_view start = text.substr(begin, at + 1 - begin);
  if (unindented(start) == "@") return given;
  for (const char kind : {'0', '>', '+', 'E'}) {
    if (unindented(after_gutter(start, kind)) != "@") continue;
    return keeping_of_lines(given,
                            [&](std::string_view line) { return Kept(after_gutter(line, kind)); });
  }
  return given;
}

// TVM's messages mark a place in a printed module with a line of carets.
Excerpt without_underlines(Excerpt given) {
  if (!has(given.text(), "^^")) return given;
  return keeping_of_lines(given, [](std::string_view line) {
    const bool underlines = has(line, "^") && without_leading(line, "^~ \t").empty();
    return underlines ? std::nullopt : Kept(line);
  });
}

}  // namespace

Excerpt without_markup(std::string_view pasted) {
  Excerpt text(pasted);
  for (const auto clean : {code_cells, without_colours, with_plain_punctuation, without_gutter,
                           fenced_code, typed_code, without_underlines, without_magics})
    text = clean(std::move(text));
  return text;
}

}  // namespace relax::script

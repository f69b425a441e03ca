// Finds Relay text in a script, a session or a log.
#include <array>

#include "core/python/letters.h"
#include "core/relay/relay.h"

namespace relax::relay {
namespace {

constexpr size_t nowhere = std::string_view::npos;
constexpr std::string_view blanks = " \t\r\n";

size_t first_of(std::string_view text, size_t from, std::initializer_list<std::string_view> marks) {
  size_t first = text.size();
  for (const std::string_view mark : marks) first = std::min(first, text.find(mark, from));
  return first;
}

size_t start_of_relay(std::string_view text) {
  size_t begin = first_of(text, 0, {"#[version", "def @", "free_var %"});
  for (size_t at = 0; (at = text.find("fn", at)) < begin; ++at) {
    const size_t bracket = std::min(text.find_first_not_of(' ', at + 2), text.size());
    const size_t next = std::min(text.find_first_not_of(blanks, bracket + 1), text.size());
    const bool is_word = at == 0 || !python::is_name_letter(text[at - 1]);
    if (is_word && text.substr(bracket).starts_with('(') &&
        (text.substr(next).starts_with('%') || text.substr(next).starts_with(") {") ||
         text.substr(next).starts_with(") ->")))
      begin = at;
  }
  return begin;
}

// Past the comment or the string that starts at `at`, or else past one letter.
size_t skip(std::string_view text, size_t at) {
  const std::string_view rest = text.substr(at);
  if (rest.starts_with("/*")) return std::min(text.find("*/", at), text.size() - 2) + 2;
  if (rest.starts_with("//")) return std::min(text.find_first_of("\r\n", at), text.size());
  if (rest[0] != '"') return at + 1;
  for (++at; at < text.size() && text[at] != '"' && !python::is_line_end(text[at]);)
    at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

// Whether `rest`, which follows a whole definition or expression, goes on with the same module.
bool goes_on(std::string_view rest) {
  static constexpr std::array openings{"def @", "#[metadata]", "attributes {", "else {", "->", ";"};
  const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  const auto opens = [&](std::string_view opening) {
    return rest.starts_with(opening) || opening.starts_with(rest);  // The text may be cut short.
  };
  // A line that ends as a heading does is a mistake in the module, for the reader to point out.
  const bool is_heading = line.find('@') != nowhere && line.ends_with('{');
  return is_heading || line == "{" || std::ranges::any_of(openings, opens) ||
         (opens("type ") && (line == rest || line.find_first_of("{[") != nowhere));
}

// A module ends with the first line that closes all its brackets, unless more of it follows.
size_t end_of_relay(std::string_view text, size_t begin) {
  int depth = 0;
  char last = 0;
  size_t end = nowhere;  // Of the latest line, if the module may end there.
  for (size_t at = begin; at < text.size(); at = skip(text, at)) {
    const char letter = text[at];
    const std::string_view rest = text.substr(at, 3);
    if (python::is_line_end(letter) && end == nowhere && depth == 0 && (last == '}' || last == ')'))
      end = at;
    if (blanks.find(letter) != nowhere || rest.starts_with("/*") || rest.starts_with("//"))
      continue;
    if (end != nowhere && !goes_on(text.substr(at))) return end;
    // The Python string that holds it closes.
    if (rest == R"(""")" || rest == "'''" || (depth == 0 && last == '}' && letter == '"'))
      return at;
    end = nowhere;
    depth += static_cast<int>(letter == '(' || letter == '[' || letter == '{');
    depth -= static_cast<int>(letter == ')' || letter == ']' || letter == '}');
    last = letter;
  }
  return text.size();
}

}  // namespace

std::optional<script::Excerpt> find_relay(const script::Excerpt& code,
                                          std::vector<Diagnostic>& notes) {
  const std::string_view text = code.text();
  size_t begin = 0;
  if (!is_relay_text(text)) {
    if (first_of(text, 0, {"ir_module", "R.function", "prim_func", "Ts.function"}) < text.size())
      return std::nullopt;
    begin = start_of_relay(text);
    if (begin == text.size()) return std::nullopt;
  }
  const size_t end = end_of_relay(text, begin);
  if (end - begin < text.size()) {
    notes.emplace_back(Severity::Note, code.place_of(begin, begin + 1),
                       "only the Relay module that starts here is read; give any passes around it "
                       "as the pipeline");
  }
  // TVM prints a module's own attributes during a build, as references to metadata.
  constexpr std::string_view heading = "\nattributes {";
  const size_t attributes = text.substr(0, end).find(heading, begin);
  if (attributes == nowhere && end - begin == text.size()) return code;
  script::Excerpt found;
  found.copy(code, begin, std::min(attributes, end));
  if (attributes != nowhere) {
    found.copy(code, std::min(first_of(text, attributes, {"\n}"}) + 2, end), end);
    notes.emplace_back(Severity::Note, code.place_of(attributes + 1, attributes + heading.size()),
                       "the module's attributes are left out: none of these passes reads them");
  }
  return found;
}

}  // namespace relax::relay

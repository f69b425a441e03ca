// Jupyter's notebooks, and IPython's commands in any text.

#include <nlohmann/json.hpp>

#include "core/script/pasted/cleaning.h"
#include "core/script/pasted/outline.h"

namespace relax::script {
namespace {

constexpr std::string_view cell_mark = "# %%";
constexpr size_t nowhere = std::string_view::npos;

// Adds what the string at `span`, quotes included, stands for. Each part keeps its place.
void add_decoded(const Excerpt& json, Span span, Excerpt& code) {
  const std::string_view text = json.text().substr(0, span.end - 1);
  for (size_t at = span.begin + 1; at < text.size();) {
    const size_t escape = std::min(text.find('\\', at), text.size());
    code.copy(json, at, escape);
    for (at = escape; at < text.size() && text[at] == '\\';) at += text[at + 1] == 'u' ? 6 : 2;
    if (at == escape) continue;
    const auto decoded = nlohmann::json::parse(cat("\"", Span{escape, at}.in(text), "\""));
    code.write(decoded.get<std::string>(), json.place_of(escape, at));
  }
}

// Quicker than the search that minds strings and brackets.
bool has_marked_line(std::string_view text) {
  for (const char mark : {'%', '!'}) {
    for (size_t at = text.find(mark); at != nowhere; at = text.find(mark, at + 1)) {
      const size_t before = at == 0 ? nowhere : text.find_last_not_of(" \t", at - 1);
      if (before == nowhere || text[before] == '\n') return true;
    }
  }
  return false;
}

// How much of a command, from its word on, stands before Python that IPython runs as it is.
size_t prefix_of_python(std::string_view command, bool is_for_cell) {
  const std::string_view word = command.substr(0, command.find(' '));
  if (is_for_cell)
    return word == "time" || word == "capture" || word == "prun" ? command.size() : 0;
  return word == "time" ? std::min(command.find_first_not_of(' ', word.size()), command.size()) : 0;
}

void check_json(const Excerpt& given) {
  try {
    const auto parsed = nlohmann::json::parse(given.text());
    if (!parsed.contains("cells"))
      fail_at(given.place_of(0, 1), "this notebook has no cells; save it in Jupyter's format 4");
  } catch (const nlohmann::json::exception& error) {
    const auto* syntax = dynamic_cast<const nlohmann::json::parse_error*>(&error);
    const size_t at = std::min(syntax ? syntax->byte : 1, given.text().size()) - 1;
    fail_at(given.place_of(at, at + 1), "this notebook is cut off or damaged here: it is not JSON");
  }
}

}  // namespace

// The library that checks the JSON tells no places, so the strings are found again here.
Excerpt code_cells(Excerpt given) {
  const std::string_view text = given.text();
  const size_t first = text.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  if (first == nowhere || text[first] != '{' || !has(text, "\"cell_type\"")) return given;
  check_json(given);
  Excerpt code;
  std::vector<std::string_view> keys;  // Of each bracket that is open.
  std::vector<Span> source;
  bool is_code = false;
  for (size_t at = first, next = 0; at < text.size(); at = next) {
    next = text[at] == '"' ? skip_literal(text, at) : at + 1;
    const bool in_cell = keys.size() >= 3 && keys[0] == "\"cells\"";
    if (text[at] == '{' || text[at] == '[') keys.emplace_back();
    if (text[at] == '"') {
      const std::string_view string = Span{at, next}.in(text);
      if (text[text.find_first_not_of(" \t\r\n", next)] == ':') {
        keys.back() = string;
      } else if (in_cell && keys[2] == "\"source\"") {
        source.push_back({at, next});
      } else if (in_cell && keys[2] == "\"cell_type\"") {
        is_code = string == "\"code\"";
      }
    }
    if (text[at] != '}' && text[at] != ']') continue;
    keys.pop_back();
    if (!in_cell || keys.size() != 2) continue;
    code.write(cat(cell_mark, "\n"), given.place_of(at, at));
    for (const Span line : is_code ? source : std::vector<Span>()) add_decoded(given, line, code);
    code.write("\n", given.place_of(at, at));
    source.clear();
    is_code = false;
  }
  return code;
}

Excerpt without_magics(Excerpt given) {
  const std::string_view text = given.text();
  // Relay's lines start with % too.
  if (!has_marked_line(text) || (!has(text, "import ") && !has(text, cell_mark)) ||
      text.starts_with("#[version") || has(text.substr(0, 200), "def @"))
    return given;
  Excerpt plain;
  size_t copied = 0;
  int depth = 0;
  bool starts_line = true;
  for (size_t at = 0, next = 0; at < text.size(); at = next) {
    const char letter = text[at];
    next = std::max(at + 1, skip_literal(text, at));
    const bool is_for_cell = text.substr(at).starts_with("%%");
    const size_t word = at + (is_for_cell ? 2 : 1);
    if (starts_line && depth == 0 && (letter == '%' || letter == '!') && word < text.size() &&
        std::isalpha(static_cast<unsigned char>(text[word]))) {
      const size_t end = std::min(text.find_first_of("\r\n", at), text.size());
      const size_t cell_end = is_for_cell ? text.find(cat("\n", cell_mark), at) : nowhere;
      const bool has_cells = is_for_cell && text.rfind(cell_mark, at) != nowhere;
      plain.copy(given, copied, at);
      const size_t prefix =
          letter == '%' ? prefix_of_python(Span{word, end}.in(text), is_for_cell) : 0;
      if (prefix == 0) plain.write("get_ipython()", given.place_of(at, end));
      next = has_cells ? std::min(cell_end, text.size()) : end;
      copied = next = prefix > 0 ? word + prefix : next;
    }
    if (has("([{", text.substr(at, 1))) ++depth;
    if (has(")]}", text.substr(at, 1))) depth = std::max(depth - 1, 0);
    starts_line = letter == '\n' || (starts_line && (letter == ' ' || letter == '\t'));
  }
  if (copied == 0) return given;
  plain.copy(given, copied, text.size());
  return plain;
}

}  // namespace relax::script

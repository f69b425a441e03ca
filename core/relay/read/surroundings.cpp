// Finds Relay text in a script, a session or a log.
#include "core/relay/relay.h"

namespace relax::relay {
namespace {

constexpr size_t nowhere = std::string_view::npos;

size_t first_of(std::string_view text, size_t from, std::initializer_list<std::string_view> marks) {
  size_t first = text.size();
  for (const std::string_view mark : marks) first = std::min(first, text.find(mark, from));
  return first;
}

}  // namespace

std::optional<script::Excerpt> find_relay(const script::Excerpt& code,
                                          std::vector<Diagnostic>& notes) {
  const std::string_view text = code.text();
  size_t begin = 0;
  size_t end = text.size();
  if (!is_relay_text(text)) {
    if (first_of(text, 0, {"ir_module", "R.function", "prim_func"}) < end) return std::nullopt;
    begin = first_of(text, 0, {"#[version", "def @"});
    if (begin == end) return std::nullopt;
    // A string closes, or the next prompt, line of the log or module comes.
    end = first_of(text, begin + 1, {R"(""")", "'''", "\n>>>", "\n[", "#[version"});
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

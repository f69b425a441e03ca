#include "core/script/pasted/syntax.h"

#include <array>

namespace relax::script {
namespace {

// `text` stands at `begin`. The tree points into a copy of it in the arena.
python::Statements parsed(std::string_view text, size_t begin) {
  try {
    return python::parse_file(Name(text), {.begin = static_cast<uint32_t>(begin)});
  } catch (const Diagnostic&) {
    return {};
  }
}

// The parser takes no `*args`. Every other letter keeps its place, and a lone star becomes a name.
void blank_out_stars(std::string& heading) {
  for (size_t at = 0; (at = heading.find('*', at + 1)) != std::string::npos;) {
    if (contains(std::array{'(', ','}, heading[heading.find_last_not_of(" \t\r\n", at - 1)]))
      heading[at] = heading[at + 1] == ',' ? '_' : ' ';
  }
}

}  // namespace

python::Statements statements_in(std::string_view code, Span span) {
  return parsed(span.in(code), span.begin);
}

const python::Statement* heading_of(std::string_view code, const Chunk& chunk) {
  Span heading{chunk.heading, chunk.body};
  if (heading.in(code).starts_with("elif")) heading.begin += std::string_view("el").size();
  std::string text = cat(heading.in(code), "\n pass");
  if (text.starts_with("def ")) blank_out_stars(text);
  const python::Statements statements = parsed(text, heading.begin);
  return statements.empty() ? nullptr : statements[0];
}

}  // namespace relax::script

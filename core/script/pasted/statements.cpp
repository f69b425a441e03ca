#include "core/script/pasted/statements.h"

#include "core/script/pasted/outline.h"

namespace relax::script {
namespace {

// Past this, the rest of a text is given up, since each error is slow to throw.
constexpr size_t most_unread = 1000;

bool continues_statement(std::string_view line) {
  return line.starts_with("else:") || line.starts_with("elif ") || line.starts_with("except") ||
         line.starts_with("finally:");
}

}  // namespace

PastedStatements read_statements(std::string_view text, const python::Placing& placing) {
  try {
    return {python::parse_file(text, placing), {}};
  } catch (const Diagnostic&) {  // NOLINT(bugprone-empty-catch): each part is tried alone.
  }
  const std::vector<Chunk> chunks = outline(text, 0, text.size());
  std::vector<const python::Statement*> statements;
  std::vector<UnreadText> unread;
  for (size_t i = 0; i < chunks.size(); ++i) {
    const size_t begin = chunks[i].line;
    while (i + 1 < chunks.size() && continues_statement(text.substr(chunks[i + 1].begin))) ++i;
    const std::string_view part = Span{begin, chunks[i].end}.in(text);
    if (unread.size() >= most_unread && !part.starts_with('@')) continue;
    try {
      for (const auto* statement :
           python::parse_file(text.substr(0, chunks[i].end), placing, begin))
        statements.push_back(statement);
    } catch (const Diagnostic& error) {
      unread.push_back({part, error, statements.size()});
      if (unread.size() >= 2 * most_unread) break;
    }
  }
  return {statements, unread};
}

bool mentions_tvmscript(std::string_view text) {
  for (size_t at = 0; at < text.size(); at = next_line(text, at)) {
    const std::string_view line =
        Span{std::min(text.find_first_not_of(" \t", at), text.size()), text.size()}.in(text);
    if (!line.starts_with('@')) continue;
    const std::string_view decorator = line.substr(0, line.find_first_of("(\r\n"));
    if (has(decorator, "ir_module") || has(decorator, ".function") || has(decorator, "prim_func"))
      return true;
  }
  return false;
}

}  // namespace relax::script

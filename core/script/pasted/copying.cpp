#include "core/script/pasted/copying.h"

#include <algorithm>
#include <unordered_set>

namespace relax::script {
namespace {

// That of the line with the `class` or the `def`: a selection often starts at the `@` above it.
std::string_view margin_of(std::string_view text, const Chunk& chunk) {
  const size_t line =
      chunk.heading == chunk.begin ? chunk.line : text.find_last_of("\r\n", chunk.heading) + 1;
  return text.substr(line, chunk.heading - line);
}

}  // namespace

bool is_aligned(std::string_view text, const std::vector<Chunk>& chunks) {
  return std::ranges::all_of(chunks, [&](const Chunk& chunk) {
    return margin_of(text, chunk) == text.substr(chunks[0].line, chunks[0].begin - chunks[0].line);
  });
}

void copy_chunk(Excerpt& out, const Excerpt& code, const Chunk& chunk) {
  const std::string_view text = code.text();
  const std::string_view margin = margin_of(text, chunk);
  for (size_t at = chunk.begin, end = 0; at < chunk.end; at = end) {
    end = margin.empty() ? chunk.end : std::min(next_line(text, at), chunk.end);
    out.copy(code, at + (text.substr(at).starts_with(margin) ? margin.size() : 0), end);
  }
  out.write("\n", code.place_of(chunk.end, chunk.end));
}

void copy_definition(Excerpt& out, const Excerpt& code, const Definition& definition) {
  const Chunk& chunk = definition.chunk;
  if (definition.opening.empty()) return copy_chunk(out, code, chunk);
  out.write(definition.opening, code.place_of(chunk.begin, chunk.begin));
  // An argument may go on over lines that only its call's brackets hold together.
  const std::string_view value = Span{chunk.begin, chunk.end}.in(code.text());
  const bool needs_brackets =
      definition.closing.empty() && outline(value, 0, value.size()).size() > 1;
  out.write(needs_brackets ? "(" : "", code.place_of(chunk.begin, chunk.begin));
  out.copy(code, chunk.begin, chunk.end);
  out.write(cat(needs_brackets ? ")" : definition.closing, "\n"),
            code.place_of(chunk.end, chunk.end));
}

std::vector<const Definition*> with_their_needs(std::vector<const Definition*> pending,
                                                FunctionRef<bool(const Definition*)> wanted) {
  std::unordered_set<const Definition*> met;
  std::vector<const Definition*> all;
  while (!pending.empty()) {
    const Definition* definition = pending.back();
    pending.pop_back();
    if (!met.insert(definition).second || !wanted(definition)) continue;
    all.push_back(definition);
    pending.insert(pending.end(), definition->needs.begin(), definition->needs.end());
  }
  std::ranges::sort(all, {}, &Definition::order);
  return all;
}

}  // namespace relax::script

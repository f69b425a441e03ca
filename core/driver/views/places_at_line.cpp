#include "core/driver/views/places_at_line.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include "core/driver/views/words.h"

namespace relax {
namespace {

struct Line {
  size_t indent;
  size_t opened;  // The loops or blocks that it opens.
  bool is_block;
};

Line read_line(std::string_view text) {
  Line line{text.find_first_not_of(' '), 0, false};
  Words words(text);
  const auto first = words.next();
  if (first && first->text == "with") {
    const auto callee = words.next();
    line.is_block =
        callee && (callee->text.ends_with(".sblock") || callee->text.ends_with(".block"));
    line.opened = line.is_block ? 1 : 0;
  } else if (first && first->text == "for") {
    for (auto word = words.next(); word && word->text != "in"; word = words.next())
      line.opened += word->kind == Word::Kind::Name ? 1 : 0;
  }
  return line;
}

std::vector<Line> lines_in(std::string_view text) {
  std::vector<Line> lines;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find('\n', begin), text.size());
    lines.push_back(read_line(text.substr(begin, end - begin)));
  }
  return lines;
}

}  // namespace

tir::Places places_at_line(const tir::Place& root, std::string_view text, size_t line) {
  const std::vector<Line> lines = lines_in(text);
  if (line >= lines.size() || lines[line].indent == std::string_view::npos) return {};
  for (size_t indent = lines[line].indent, at = line; lines[line].opened == 0;) {
    if (at-- == 0) return {};
    if (lines[at].indent >= indent) continue;
    indent = lines[at].indent;
    if (lines[at].is_block) line = at;
  }
  tir::Places all;
  for (const tir::Place& place : root.subtree()) {
    if (place.loop() || place.block()) all.push_back(&place);
  }
  // Counted from the end, since the root block is seldom printed.
  size_t from_end = 0;
  for (size_t at = line; at < lines.size(); ++at) from_end += lines[at].opened;
  if (from_end > all.size()) return {};
  const auto first = std::prev(all.end(), static_cast<std::ptrdiff_t>(from_end));
  return {first, std::next(first, static_cast<std::ptrdiff_t>(lines[line].opened))};
}

}  // namespace relax

#include "core/script/pasted/excerpt.h"

#include <algorithm>

namespace relax::script {

Excerpt::Excerpt(std::string_view pasted)
    : pasted_(pasted), pieces_{{0, {0, static_cast<uint32_t>(pasted.size())}}} {}

std::vector<Excerpt::Piece>::const_iterator Excerpt::piece_at(size_t offset) const {
  return std::ranges::upper_bound(pieces_, offset, {}, &Piece::begin) - 1;
}

size_t Excerpt::end_of(std::vector<Piece>::const_iterator piece) const {
  return piece + 1 == pieces_.end() ? text().size() : (piece + 1)->begin;
}

SourceRange Excerpt::place_of(SourceRange range) const { return place_of(range.begin, range.end); }

SourceRange Excerpt::place_of(size_t begin, size_t end) const {
  if (pieces_.empty()) return {};
  const auto place = [&](size_t offset, std::vector<Piece>::const_iterator piece) {
    if (offset >= end_of(piece)) return piece->place.end;
    return std::min(piece->place.begin + static_cast<uint32_t>(offset - piece->begin),
                    piece->place.end);
  };
  const uint32_t first = place(begin, piece_at(begin));
  return {first, end > begin ? std::max(first, place(end, piece_at(end - 1))) : first};
}

void Excerpt::placing_errors(FunctionRef<void()> read) const {
  try {
    read();
  } catch (Diagnostic& error) {
    error.range = place_of(error.range.value_or(SourceRange()));
    throw;
  }
}

void Excerpt::copy(const Excerpt& from, size_t begin, size_t end) {
  while (begin < end) {
    const size_t stop = std::min(end, from.end_of(from.piece_at(begin)));
    write(from.text().substr(begin, stop - begin), from.place_of(begin, stop));
    begin = stop;
  }
}

void Excerpt::write(std::string_view words, SourceRange place) {
  if (words.empty()) return;
  pieces_.push_back({written_.size(), place});
  written_ += words;
}

}  // namespace relax::script

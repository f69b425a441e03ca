#include "core/builder/arrangement.h"

#include <cctype>

namespace relax {
namespace {

struct Letter {
  char capital;
  int64_t block;
};

constexpr int64_t largest_block = 1'000'000;

std::vector<Letter> letters_of(std::string_view layout) {
  std::vector<Letter> letters;
  int64_t block = 0;
  bool is_valid = true;
  for (const unsigned char letter : layout) {
    if (std::isdigit(letter) && block < largest_block) {
      block = block * 10 + (letter - '0');
      continue;
    }
    const Letter next{static_cast<char>(std::toupper(letter)), std::exchange(block, 0)};
    is_valid = is_valid && (next.block ? std::islower(letter) : std::isupper(letter)) &&
               std::ranges::none_of(letters, [&](Letter earlier) {
                 return earlier.capital == next.capital && !earlier.block == !next.block;
               });
    if (is_valid) letters.push_back(next);
  }
  if (!is_valid || block != 0) {
    fail(string_literal(layout),
         " is no layout; write a capital for each axis, and a block's size before its small "
         "letter, as in NHWC or NCHW4c");
  }
  return letters;
}

}  // namespace

Arrangement Arrangement::as_written(int rank) {
  Arrangement plain;
  for (int axis = 0; axis < rank; ++axis) plain.axes.push_back({axis});
  return plain;
}

std::optional<Arrangement> Arrangement::between(std::string_view written,
                                                std::string_view desired) {
  Arrangement found;
  for (const Letter letter : letters_of(desired)) {
    const size_t axis = written.find(letter.capital);
    if (axis == std::string_view::npos) return std::nullopt;
    found.axes.push_back({static_cast<int64_t>(axis), letter.block});
  }
  if (found.rank() != static_cast<int>(written.size())) return std::nullopt;
  return found;
}

int Arrangement::rank() const { return std::ranges::count(axes, 0, &StoredAxis::block); }

int64_t Arrangement::position_of(int64_t written) const {
  return std::ranges::find(axes, StoredAxis{written < 0 ? written + rank() : written}) -
         axes.begin();
}

int64_t Arrangement::block_of(int64_t written) const {
  if (written < 0) written += rank();
  for (const StoredAxis& axis : axes) {
    if (axis.written == written && axis.block) return axis.block;
  }
  return 1;
}

std::string Arrangement::applied_to(std::string_view written) const {
  const std::vector<Letter> letters = letters_of(written);
  std::string text;
  for (const StoredAxis& axis : axes) {
    const Letter letter = letters.at(axis.written);
    const int64_t block = axis.block ? axis.block : letter.block;
    text +=
        block ? cat(block, static_cast<char>(std::tolower(letter.capital))) : cat(letter.capital);
  }
  return text;
}

Arrangement Arrangement::with_axes(const std::vector<size_t>& positions) const {
  Arrangement grown{axes, is_emptied && positions.empty()};
  for (const int64_t position : positions) {
    for (StoredAxis& axis : grown.axes) axis.written += axis.written >= position;
    grown.axes.insert(grown.axes.begin() + position, {position});
  }
  return grown;
}

Arrangement Arrangement::without_axes(const std::vector<size_t>& written) const {
  Arrangement rest;
  for (const StoredAxis& axis : axes) {
    const auto self = static_cast<size_t>(axis.written);
    if (contains(written, self)) continue;
    const auto earlier = std::ranges::count_if(written, [&](size_t gone) { return gone < self; });
    rest.axes.push_back({axis.written - earlier, axis.block});
  }
  rest.is_emptied = rest.axes.empty();
  return rest;
}

}  // namespace relax

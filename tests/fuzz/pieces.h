// Cuts any text, however broken, into the pieces that mutations exchange.
#pragma once

#include <string_view>
#include <vector>

namespace relax::fuzz {

// Each is a view into the text.
struct Pieces {
  explicit Pieces(std::string_view text);

  std::vector<std::string_view> numbers;
  std::vector<std::string_view> strings;  // With their quotes.
  std::vector<std::string_view> callees;  // With their dots, as `R.nn.relu`.
  std::vector<std::string_view> names;
  std::vector<std::string_view> items;       // What stands between brackets and commas.
  std::vector<std::string_view> values;      // What follows an `=`, to the end of its item or line.
  std::vector<std::string_view> statements;  // A line, with those that are indented under it.
};

size_t indent_of(std::string_view line);

}  // namespace relax::fuzz

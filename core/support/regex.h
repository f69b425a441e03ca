// Python's regular expressions, without flags, look-behind and back-references. The standard
// libraries' own give up on different patterns, and one of them backtracks.
#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>
#include <vector>

namespace relax {

class Regex {
 public:
  // Fails where `pattern` is wrong, too long or not supported, in words that follow its name.
  explicit Regex(std::string_view pattern);

  // As `re.match` tells. Fails past the limit on steps.
  bool matches_start_of(std::string_view text) const;

  struct Part {
    enum class Kind : uint8_t { Letter, Sequence, Choice, Repeat, Start, End, Boundary, Ahead };

    Kind kind;
    std::vector<Part> parts{};
    std::bitset<256> letters{};
    size_t least = 0;  // Of a Repeat.
    size_t most = 0;
    bool is_negated = false;  // Of a Boundary or a look Ahead.
  };

 private:
  Part whole_;
};

}  // namespace relax

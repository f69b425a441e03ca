// Each part takes all the places where it may start to all those where it may end, so no place is
// tried once for each way of reaching it.

#include "core/support/regex.h"

#include <cctype>
#include <charconv>
#include <set>

#include "core/support/diagnostic.h"
#include "core/support/limits.h"

namespace relax {
namespace {

using Part = Regex::Part;
using enum Part::Kind;
using Letters = std::bitset<256>;

Letters letters_between(unsigned char first, unsigned char last) {
  Letters letters;
  for (unsigned letter = first; letter <= last; ++letter) letters.set(letter);
  return letters;
}

Letters only(char letter) { return letters_between(letter, letter); }

Letters word_letters() {
  return letters_between('0', '9') | letters_between('a', 'z') | letters_between('A', 'Z') |
         only('_');
}

class Parser {
 public:
  explicit Parser(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

  Part whole() {
    Part part = choice();
    if (!rest_.empty()) fail_as_wrong();
    return part;
  }

 private:
  Part choice() {
    Part choice{Choice};
    do {
      Part& sequence = choice.parts.emplace_back(Part{Sequence});
      while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')')
        sequence.parts.push_back(repeated(atom()));
    } while (skip("|"));
    return choice;
  }

  Part repeated(Part part) {
    Part repeat{.kind = Repeat, .most = SIZE_MAX};
    if (skip("+")) {
      repeat.least = 1;
    } else if (skip("?")) {
      repeat.most = 1;
    } else if (!skip("*") && !skip_counts(repeat)) {
      return part;
    }
    // A lazy repeat finds another match, but only where there is one.
    if (!skip("?") && skip("+")) fail_as_unsupported();
    repeat.parts.push_back(std::move(part));
    return repeat;
  }

  // `{2}`, `{2,}`, `{,5}` or `{2,5}`. Any other brace stands for itself.
  bool skip_counts(Part& repeat) {
    const size_t end = rest_.find_first_not_of("0123456789,", 1);
    if (!rest_.starts_with('{') || end == 1 || end >= rest_.size() || rest_[end] != '}')
      return false;
    skip("{");
    repeat.least = count_or(0);
    repeat.most = skip(",") ? count_or(SIZE_MAX) : repeat.least;
    if (!skip("}") || repeat.least > repeat.most) fail_as_wrong();
    return true;
  }

  size_t count_or(size_t fallback) {
    int32_t count = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), count);
    if (error != std::errc()) return fallback;
    rest_.remove_prefix(end - rest_.data());
    return count;
  }

  Part atom() {
    if (skip("(")) return group();
    if (skip("[")) return {.kind = Letter, .letters = letter_class()};
    if (skip(".")) return {.kind = Letter, .letters = ~only('\n')};
    if (skip("^") || skip("\\A")) return {Start};
    if (skip("$") || skip("\\Z")) return {End};
    if (skip("\\b")) return {Boundary};
    if (skip("\\B")) return {.kind = Boundary, .is_negated = true};
    if (Part repeat{Repeat}; skip("*") || skip("+") || skip("?") || skip_counts(repeat))
      fail_as_wrong();
    return {.kind = Letter, .letters = letter()};
  }

  Part group() {
    const bool is_negated = skip("?!");
    const bool looks_ahead = is_negated || skip("?=");
    if (!looks_ahead && !skip("?:") && skip("?")) {
      if (!skip("P<")) fail_as_unsupported();
      while (!skip(">")) take();
    }
    Part inner = choice();
    if (!skip(")")) fail_as_wrong();
    if (!looks_ahead) return inner;
    return {.kind = Ahead, .parts = {std::move(inner)}, .is_negated = is_negated};
  }

  Letters letter_class() {
    const bool is_negated = skip("^");
    Letters letters;
    do {
      const Letters from = letter();
      const char first = last_taken_;
      letters |= from;
      if (rest_.starts_with("-]") || !skip("-")) continue;
      const Letters to = letter();
      if (from != only(first) || to != only(last_taken_) || first > last_taken_) fail_as_wrong();
      letters |= letters_between(first, last_taken_);
    } while (!skip("]"));
    return is_negated ? ~letters : letters;
  }

  // One letter, or an escape that stands for several.
  Letters letter() {
    if (!skip("\\")) return only(take());
    const auto escaped = static_cast<unsigned char>(take());
    if (std::isalnum(escaped) == 0) return only(last_taken_);
    Letters letters;
    switch (std::tolower(escaped)) {
      case 'd': letters = letters_between('0', '9'); break;
      case 's': letters = letters_between('\t', '\r') | only(' '); break;
      case 'w': letters = word_letters(); break;
      default: fail_as_unsupported();
    }
    return std::isupper(escaped) != 0 ? ~letters : letters;
  }

  bool skip(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  char take() {
    if (rest_.empty()) fail_as_wrong();
    last_taken_ = rest_[0];
    rest_.remove_prefix(1);
    return last_taken_;
  }

  [[noreturn]] void fail_as_wrong() const {
    fail(string_literal(pattern_),
         " is not a regular expression that can be matched; check its brackets and escapes");
  }

  [[noreturn]] void fail_as_unsupported() const {
    unsupported(
        string_literal(pattern_),
        " is not supported; write it without flags, look-behind, back-references, possessive "
        "repeats or codes for characters");
  }

  std::string_view pattern_;
  std::string_view rest_;
  char last_taken_ = 0;
};

class Matcher {
 public:
  using Places = std::set<size_t>;

  explicit Matcher(std::string_view text) : text_(text) {}

  Places ends_of(const Part& part, Places starts) {
    steps_ += starts.size();
    if (steps_ > limits::matching_steps)
      fail("takes more than the limit of ", limits::matching_steps, " steps on one name");
    Places ends;
    switch (part.kind) {
      case Sequence:
        for (const Part& next : part.parts) starts = ends_of(next, std::move(starts));
        return starts;
      case Choice:
        for (const Part& option : part.parts) ends.merge(ends_of(option, starts));
        return ends;
      case Repeat: return ends_of_repeat(part, std::move(starts));
      default:
        for (const size_t place : starts) {
          if (holds_at(part, place)) ends.insert(part.kind == Letter ? place + 1 : place);
        }
        return ends;
    }
  }

 private:
  Places ends_of_repeat(const Part& repeat, Places latest) {
    Places ends;
    for (size_t count = 0; !latest.empty(); ++count) {
      if (count >= repeat.least)
        std::erase_if(latest, [&](size_t place) { return !ends.insert(place).second; });
      if (count == repeat.most) break;
      latest = ends_of(repeat.parts[0], std::move(latest));
    }
    return ends;
  }

  bool holds_at(const Part& part, size_t place) {
    switch (part.kind) {
      case Start: return place == 0;
      case End: return place == text_.size();
      case Boundary:
        return (has(word_letters(), place - 1) != has(word_letters(), place)) != part.is_negated;
      case Ahead: return ends_of(part.parts[0], {place}).empty() == part.is_negated;
      default: return has(part.letters, place);
    }
  }

  bool has(const Letters& letters, size_t place) const {
    return place < text_.size() && letters[static_cast<unsigned char>(text_[place])];
  }

  std::string_view text_;
  size_t steps_ = 0;
};

Part parse(std::string_view pattern) {
  if (pattern.size() > limits::regex_characters)
    fail("is past the limit of ", limits::regex_characters, " characters");
  return Parser(pattern).whole();
}

}  // namespace

Regex::Regex(std::string_view pattern) : whole_(parse(pattern)) {}

bool Regex::matches_start_of(std::string_view text) const {
  return !Matcher(text).ends_of(whole_, {0}).empty();
}

}  // namespace relax

#include "core/support/regex.h"

#include <gmock/gmock.h>

#include "core/support/diagnostic.h"

namespace relax {
namespace {

// The answers are those of Python's re.match.
TEST(Regex, MatchesTheStartOfAName) {
  const struct {
    const char* pattern;
    const char* matched;
    const char* missed;
  } cases[] = {
      {"main", "main_2", "domain"},
      {"main$|^other\\Z", "other", "main_2"},
      {".*_params", "f_transform_params", "params"},
      {"(?:de|en)code\\b", "encode", "decoder"},
      {"de\\B", "decode", "de"},
      {"(?!main).", "other", "main"},
      {"(?=.*x)(?P<rest>\\w+?)$", "relax", "relay"},
      {"f\\d{2,3}$", "f123", "f1234"},
      {"f\\d{2}\\D", "f12_", "f123"},
      {"a{,1}b{2,}", "bbb", "aabb"},
      {"a{x}\\.", "a{x}.", "a{x}b"},
      {"[^a-c\\d][]_-]", "d]", "b_"},
      {"(a?){3}\\S", "b", " "},
      {"(a*)*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab",
       "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"},
  };
  for (const auto& [pattern, matched, missed] : cases) {
    EXPECT_TRUE(Regex(pattern).matches_start_of(matched)) << pattern;
    EXPECT_FALSE(Regex(pattern).matches_start_of(missed)) << pattern;
  }
}

TEST(Regex, SaysWhetherAPatternIsWrongOrBeyondUs) {
  const auto refuses = [](const char* pattern, const char* words) {
    EXPECT_THAT([&] { return Regex(pattern); },
                testing::ThrowsMessage<Diagnostic>(testing::HasSubstr(words)))
        << pattern;
  };
  for (const char* wrong :
       {"(a", "a)", "[a", "*", "a**", "a{3,2}", "a{2}{3}", "[z-a]", "[\\d-z]", "a\\", "(?P<a"})
    refuses(wrong, "is not a regular expression");
  for (const char* beyond : {"(?i)a", "(?<=a)b", "(a)\\1", "a*+", "\\x41"})
    refuses(beyond, "not supported");
}

}  // namespace
}  // namespace relax

// The words that mutations write. Names come from the core's tables, so new ones are tried too.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace relax::fuzz {

struct Dictionary {
  using Words = std::vector<std::string>;

  Words numbers;  // At the edges of what their types hold.
  Words dtypes;
  Words values;
  Words wrappers;  // Expressions around a `$`.
  Words marks;     // Punctuation, keywords, and what copying from a page or a terminal adds.
  Words operators;
  Words relay_operators;
  Words intrinsics;
  Words keywords;  // As `axis=`.
  Words passes;    // A line of a pipeline each.
  // For each member of a module or a class in Python, the members that stand beside it.
  std::multimap<std::string, std::shared_ptr<Words>, std::less<>> neighbours;
};

const Dictionary& dictionary();

}  // namespace relax::fuzz

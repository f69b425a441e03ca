// How the generator of random programs may call each operator.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace relax::random_programs {

enum class Elements : uint8_t { Any, Numbers, Floats, Integers, Bools };

// What the first operand, `$x`, must be like.
struct Wanted {
  Elements elements;
  int least_rank = 0;
  int most_rank = 4;
  bool needs_literal_sizes = false;
  int least_size = 1;
};

// In `arguments`,
//   <a|b>         is one of the choices;
//   {2, 3:int64}  is another tensor of that shape and dtype, which by default is that of $x;
//   $name         is a fact about $x or a random number, the same throughout one call. They are
//                 listed in `facts_about`, in generator.cpp.
// A backslash keeps the next letter as it is, and ' stands for ".
struct Recipe {
  std::string_view operators;  // Their names after `R.`, with spaces between.
  Wanted wanted;
  std::string_view arguments;
};

const std::vector<Recipe>& recipes();

}  // namespace relax::random_programs

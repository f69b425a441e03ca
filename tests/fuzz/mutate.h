// Changes a text by whole tokens, arguments and statements, so that it often still parses.
#pragma once

#include "tests/random/structured.h"

namespace relax::fuzz {

using random_programs::Dice;

// One change to `text`, which may borrow a piece of `donor`.
std::string mutate(std::string_view text, std::string_view donor, Dice& dice);

// One change that ignores the syntax: a cut, or a stray mark.
std::string garble(std::string text, Dice& dice);

}  // namespace relax::fuzz

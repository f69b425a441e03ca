// Values as people read them.
#pragma once

#include "core/interp/value.h"

namespace relax::interp {

// As R.print shows it. A large tensor shows only its corners, and a float has the fewest digits
// that tell it from its neighbours in its dtype.
std::string text_of(const Value& value);

// `name: type` and then the value, for each part of a tuple in turn.
std::string listing_of(const Value& value, const std::string& name);

}  // namespace relax::interp

#pragma once

#include <string>
#include <string_view>

namespace relax {

// `f32[8,64]` for `R.Tensor((8, 64), dtype="float32")`, and the like for buffers, tuples and Relay's
// types. An ellipsis stands for what is left out. Empty where `type` is short already.
std::string short_type(std::string_view type);

}  // namespace relax

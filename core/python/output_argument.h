// A trait of a Member that fills one of its arguments, as NumPy's functions fill `out`.
#pragma once

#include <cstddef>
#include <utility>

namespace relax::python {

// It lies above the bits of Member::Trait. The first argument is at 0, and is never such a one.
constexpr int fills_argument(int position) { return position << 16; }
constexpr bool is_filled(int traits, size_t position) {
  return position > 0 && std::cmp_equal(position, traits >> 16);
}

}  // namespace relax::python

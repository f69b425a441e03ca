#pragma once

#include <string_view>

namespace relax {

// What kind of thing a diagnostic says, so that no program has to read its words. A code that one
// part of the core gives is defined there; docs/javascript-api.md lists them all.
struct Code {
  std::string_view name = "general";

  friend bool operator==(const Code&, const Code&) = default;
};

namespace codes {

inline constexpr Code not_supported{"not-supported"};
inline constexpr Code past_budget{"past-budget"};  // Of a script.
inline constexpr Code ill_formed{"ill-formed"};
inline constexpr Code caller{"caller"};  // One of the calls that were open at an error.
// Our result is the right one, and TVM's is not.
inline constexpr Code tvm_differs{"tvm-differs"};

}  // namespace codes
}  // namespace relax

// What the fuzzer and the mutation test feed. A target may refuse its input with a Diagnostic;
// any exception that leaves it is a finding.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace relax::fuzz {

// How far an input got. Changed means that a pass ran and changed the module.
enum class Reach : uint8_t { Refused, Read, RanPass, Changed };

struct Target {
  std::string_view name;
  Reach (*feed)(std::string_view input);
  std::vector<std::string> (*seeds)();
  size_t garbled_percent;  // The share of its mutations that ignore the syntax.
  Reach aim = Reach::Read;
};

std::span<const Target> all_targets();

// An input of the target "passes" is a module, this line, and a pipeline.
inline constexpr std::string_view passes_heading = "#### passes\n";

}  // namespace relax::fuzz

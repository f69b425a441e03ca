// How a step came to be: the call that made it, and what stood around that call.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/support/diagnostic.h"

namespace relax {

struct WrittenArgument {
  std::string name;
  std::string value;  // As Python.

  friend bool operator==(const WrittenArgument&, const WrittenArgument&) = default;
};

// Steps that belong together. They follow each other, and there is at least one.
struct StepGroup {
  enum class Kind : uint8_t { Context, Sequential, Pipeline };

  Kind kind;
  std::string name;
  std::vector<WrittenArgument> arguments;
  SourceRange call;
  std::optional<size_t> parent{};  // Groups are numbered in the order that they open.
};

struct Invocation {
  SourceRange call;                        // In the text that the user gave, which may be a script.
  std::vector<WrittenArgument> arguments;  // Those that are not the default.
  // Python statements that define what the arguments mention, and the pass where it is the text's
  // own. What an earlier step's setup has defined is not repeated.
  std::vector<std::string> setup;
  std::optional<size_t> group;    // The innermost.
  std::optional<size_t> context;  // The group of the PassContext in force.
  bool is_enabled = true;         // By that PassContext.
};

}  // namespace relax

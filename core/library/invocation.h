// How a step came to be: the call that made it, and what stood around that call.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/support/diagnostic.h"

namespace relax {

struct WrittenArgument {
  std::string name;   // Empty where it is given by position.
  std::string value;  // As Python.

  friend bool operator==(const WrittenArgument&, const WrittenArgument&) = default;
};

// `name(a=1, b=2)`
std::string call_of(std::string_view name, const std::vector<WrittenArgument>& arguments);

// `name = value` in Python, or a definition of `name`.
struct SetupStatement {
  std::string name{};
  std::string value;
  std::string module{};  // Where `value` mentions `Module`, its TVMScript.
  std::string source{};  // In place of `value`: an import, or a `def` or a class as it was written.
  bool is_in_script = false;  // The text that was run has it at its top level.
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
  std::string own_pass;                    // As Python, where the pass is the text's own.
  std::vector<SetupStatement> setup;       // What those mention, unless an earlier step has it.
  std::vector<std::string> lacks;          // What they leave out, each as a noun phrase.
  std::string withheld;  // Why none of this may go into a script for real Python; empty if it may.
  std::optional<size_t> group;    // The innermost.
  std::optional<size_t> context;  // The group of the PassContext in force.
  std::string target{};           // As Python, where the pass asks for one.
  // Of a primitive: its call, after those that have found its loops and blocks.
  std::vector<std::string> schedule{};
  bool starts_schedule = false;
  bool checks_schedule = true;  // Its `enable_check`.
  bool is_enabled = true;       // By that PassContext.
};

}  // namespace relax

// A pass and its arguments as Python, for a script that repeats a run on TVM.
#pragma once

#include <map>

#include "core/analysis/patterns/pattern.h"
#include "core/library/invocation.h"
#include "core/passes/table.h"

namespace relax {

// All is written from values and nothing from the user's text, in which Python would also run what
// we never evaluate. So a stranger's pipeline can put only data into a script.
class ArgumentWriter {
 public:
  // Python for a pass that has no record. Empty for one that has, or that a program defined.
  std::string own_pass(const Pass& pass);
  std::vector<WrittenArgument> arguments_of(const Pass& pass);
  std::vector<WrittenArgument> arguments_of(const PassOptions& options);
  // What all that was written since the last call needs, and what it leaves out.
  std::vector<SetupStatement> take_setup() { return std::exchange(setup_, {}); }
  std::vector<std::string> take_lacks() { return std::exchange(lacks_, {}); }

 private:
  // An address, and a length where a slice may start at the same one.
  struct Identity {
    Identity(const void* address, size_t length = 0) : address(address), length(length) {}
    auto operator<=>(const Identity&) const = default;

    const void* address;
    size_t length;
  };

  std::string write(const script::Value& value);
  std::string write_all(std::span<const script::Value> values, std::span<const Name> keys = {});
  std::string write_expr(const script::Value& value, Expr expr);
  std::string write_pass(const Pass& pass);
  std::string write_pattern(dpl::Pattern pattern);
  // A name lets a short text stand for a great deal, many times over, so what `write` gives for
  // `identity` gets a variable if it is long.
  std::string once(Identity identity, FunctionRef<std::string()> write);
  std::string define(Identity identity, std::string_view stem, SetupStatement statement);
  std::string lacking(std::string what);

  std::map<Identity, std::string> variables_;
  std::map<std::string_view, size_t> counts_;  // By stem.
  std::vector<SetupStatement> setup_;
  std::vector<std::string> lacks_;
};

}  // namespace relax

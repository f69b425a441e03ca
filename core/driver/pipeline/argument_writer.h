// The arguments of passes as Python, for a script that repeats a run on TVM.
#pragma once

#include <map>

#include "core/driver/pipeline/invocation.h"
#include "core/passes/table.h"

namespace relax {

// Numbers, strings, arrays, passes and collections of them are written from their values. Anything
// else, such as a pattern, is written as the text has it, after the statements that it needs.
class ArgumentWriter {
 public:
  explicit ArgumentWriter(std::string_view text) : text_(text) {}

  // Statements come in the order of the text.
  void note_definition(const python::Statement& statement);

  std::vector<WrittenArgument> arguments_of(const Pass& pass);
  std::vector<WrittenArgument> arguments_of(const PassOptions& options);
  // What the arguments written since the last call need.
  std::vector<std::string> take_setup() { return std::exchange(setup_, {}); }

 private:
  // False where the value is not of those kinds, or its text would be long.
  bool append_value(std::string& out, const script::Value& value);
  bool append_values(std::string& out, List<script::Value> values, List<Name> keys = {});
  bool append_pass(std::string& out, const Pass& pass);
  std::string write(std::string_view name, const script::Value& value);
  // Adds to the setup what defines the names in `code`, which stands at `offset`.
  void define_names_in(std::string_view code, size_t offset);

  std::string_view text_;
  std::map<std::string_view, std::vector<SourceRange>> definitions_;
  std::map<std::string_view, SourceRange> in_force_;   // In the setup so far.
  std::map<SourceRange, std::string> long_arguments_;  // The variable that holds each.
  std::vector<std::string> setup_;
};

}  // namespace relax

// A pipeline's text as the entries of a list, for an editor to show, switch off and move. It goes by
// the syntax alone, so it needs no module, and a name that is wrong does not stop it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/python/ast.h"

namespace relax {

struct ListedArgument {
  std::string keyword;  // Empty where it is given by position.
  std::string code;
  // Where it is a string, or a list of nothing but strings.
  std::optional<std::string> string;
  std::optional<std::vector<std::string>> strings;
};

// A call of one of our passes that can be written back from these parts with nothing lost.
struct ListedCall {
  std::string pass;
  std::string written_name;
  std::vector<ListedArgument> arguments;
};

struct PipelineListing;

// A statement, or an item of a list of passes.
struct ListedEntry {
  SourceRange range;
  std::string code;  // At the left margin, and without the comment marks that switch it off.
  bool is_enabled = true;
  std::vector<std::string> above;  // The comments and blank lines before it.
  std::string remark;              // A comment at the end of its last line.
  std::string callee;              // What it, or the value that it assigns, calls or names.
  std::string target;              // What it defines.
  bool is_unknown_name = false;    // In a comment, it would be taken for prose.
  std::optional<ListedCall> call;
  std::shared_ptr<const PipelineListing> body;  // Of a `with`, or a list of passes that it holds.
};

struct PipelineListing {
  std::vector<ListedEntry> entries;
  std::vector<std::string> below;  // The comments after the last entry.
  // Of a body: the code before and after the entries. A `with` has no tail.
  std::string head;
  std::string tail;
};

// Throws a Diagnostic at a syntax error.
PipelineListing list_pipeline(std::string_view text);

}  // namespace relax

// Follows modules through a script's own lines, without running any of them.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "core/script/pasted/outline.h"

namespace relax::script {

// An assignment, a `def` or a class, which a module or a pass may need.
struct Definition {
  Chunk chunk;
  std::vector<const Definition*> needs;
  size_t order;  // In which Python would come to them.
  // Words of our own around the chunk, where that is only a value, as a call's argument is.
  std::string opening{};
  std::string_view closing{};
  bool is_pass = false;
  bool is_unknown = false;  // Only running Python would tell what it, or one that it needs, holds.
};

inline constexpr std::string_view loose_functions = "functions";

// A class of TVMScript, or the functions that stand without one.
struct WrittenModule {
  std::string name;
  std::vector<Chunk> chunks;
  std::vector<const Definition*> needs;
};

// A module after the passes that the script has applied to it.
struct Stage {
  const WrittenModule* module;
  const Stage* earlier = nullptr;  // Null for the module as written; the rest is then empty.
  Span pass{};
  bool is_build = false;  // `pass` is then the call of relax.build or tvm.compile.
  Span context{};         // The `PassContext(...)` around it, or empty.
  std::vector<const Definition*> needs{};
  size_t passes = 0;     // So far, builds aside.
  Span pipeline_name{};  // The string by which a build chooses its passes, or empty.
  Span instruments{};    // The context's, or empty.
  Span params{};         // The weights that a build binds first, or empty.
};

struct Trace {
  std::deque<Definition> definitions;
  std::deque<WrittenModule> modules;
  std::deque<Stage> stages;
  std::vector<Chunk> imports;
  // What changes a module or applies a pass in a way that cannot be followed.
  std::vector<Span> lost;
  std::vector<Span> test_cases;  // Of each list that a test is parametrized by, the one taken.
};

Trace trace_script(std::string_view code, const std::vector<Chunk>& chunks);

}  // namespace relax::script

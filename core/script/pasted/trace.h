// Follows modules through a script's own lines, without running any of them.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "core/script/pasted/outline.h"

namespace relax::script {

struct Span {
  size_t begin;
  size_t end;
  friend bool operator==(const Span&, const Span&) = default;
};

// An assignment, a `def` or a class, which a module or a pass may need.
struct Definition {
  Chunk chunk;
  std::vector<const Definition*> needs;
  bool is_constant;  // Means the same to our reader as to Python.
  bool is_pass;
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
  Span params{};         // The weights that a build binds first, or empty.
};

struct Trace {
  std::deque<Definition> definitions;
  std::deque<WrittenModule> modules;
  std::deque<Stage> stages;
  std::vector<Chunk> imports;
  // Statements that give a module's name a value in a way that cannot be followed.
  std::vector<Span> lost;
};

Trace trace_script(std::string_view code, const std::vector<Chunk>& chunks);

// The dotted name of a definition's last decorator, or empty.
std::string_view decorator_of(std::string_view code, const Chunk& chunk);

}  // namespace relax::script

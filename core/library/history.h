// Every module that a script or a pipeline has had, and the step that made each of an earlier one.
// A script may branch, so the stages form trees; a Run is one line through them.
#pragma once

#include <deque>
#include <variant>

#include "core/library/passes/argument_writer.h"
#include "core/library/step.h"
#include "core/relay/expr.h"
#include "core/script/dialect.h"

namespace relax::library {

using State = std::variant<Module, relay::Module>;

// A module that came of no other.
struct Input {
  enum class Kind : uint8_t {
    Functions,
    Built,
    Class
  };  // The later, the more likely what is meant.

  std::string name;
  SourceRange range;
  Kind kind = Kind::Class;
  script::Dialect dialect = script::Dialect::V0_25;
  bool is_explored = false;  // It is in a function that the script does not call.
  std::optional<Diagnostic> error{};
  std::vector<Diagnostic> notes{};
};

struct OpenGroup {
  StepGroup group;
  const OpenGroup* parent;
};

// What `with PassContext(...)` and `with Target(...)` around a pass say.
struct Surroundings {
  PassOptions options;
  const OpenGroup* group = nullptr;
  const OpenGroup* context = nullptr;
  CurrentTarget target{};
};

struct Stage {
  // Why there is no module, where `has_failed`.
  const Diagnostic& failure() const;
  bool descends_from(const Stage& other) const;

  Input* input;
  const Stage* earlier;  // Null for the input itself.
  State state;
  Step step{};
  const OpenGroup* group = nullptr;
  const OpenGroup* context = nullptr;
  size_t steps = 0;         // Up to here.
  size_t passes = 0;        // The same, but for those of a build.
  bool has_failed = false;  // Here or earlier.
  bool is_well_formed = true;
  bool is_explored = false;
  bool is_inside_step = false;  // A pass in Python went through it, and is one step.
};

class History {
 public:
  explicit History(Host& host) : writer(host) {}

  const Stage& start(Input input, State state);
  // A step for each pass that `pass` is made of. Gives the last stage.
  const Stage& apply(const Stage& from, const Pass& pass, bool is_build = false);
  const Stage& edit(const Stage& from, Module module, std::string name, SourceRange range);
  // The step of a primitive, which is either `done` or has a `refusal`.
  const Stage& schedule(const Stage& from, Step step, const schedule::Instruction* done,
                        std::optional<Diagnostic> refusal);
  const OpenGroup* open(StepGroup group);

  // For a pass that is written in Python: the stage that it was given, or null outside any. Where it
  // applies other passes, it says with `reach` which stage its result comes of.
  const Stage* running_on() const { return running_on_; }
  void reach(const Stage& stage) { reached_ = &stage; }

  const std::deque<Stage>& stages() const { return stages_; }
  std::deque<Input>& inputs() { return inputs_; }
  double milliseconds() const { return milliseconds_; }  // In passes.
  // Each text has the limit to itself.
  void restart_count() { counted_ = 0; }

  Surroundings around;
  ArgumentWriter writer;
  bool is_exploring = false;

 private:
  Stage after(const Stage& from, Step step);
  const Stage& run(Stage stage, const Pass& pass, bool is_written);
  // Where a pass in Python has done nothing but apply others, the last of their steps. Else null.
  const Stage* stands_for(const Stage& stage, size_t first_inner, bool has_failed);

  std::deque<Input> inputs_;
  std::deque<Stage> stages_;
  std::deque<OpenGroup> groups_;
  const Stage* running_on_ = nullptr;
  const Stage* reached_ = nullptr;
  size_t counted_ = 0;
  double milliseconds_ = 0;
};

// The same functions and attributes, as nodes.
bool is_same_module(const Module& a, const Module& b);
// Adds `diagnostic` and then those related to it. Each gets a range.
void add_with_related(std::vector<Diagnostic>& all, Diagnostic diagnostic,
                      SourceRange fallback = {});

}  // namespace relax::library

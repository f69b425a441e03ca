// IRModule as a script holds it, and how each such module finds its place in the history.
#pragma once

#include "core/library/history.h"
#include "core/script/read/value.h"

namespace relax::library {

using script::Arguments;
using script::Value;
using script::Values;

// Code that is skipped leaves it as it is, with a warning; see Host::skip_call.
class ModuleObject final : public python::Object {
 public:
  explicit ModuleObject(const Stage& stage) : stage_(&stage), state_(stage.state) {}
  // `maker` names the step, should it turn out to come of another module.
  ModuleObject(Module module, std::string_view maker, SourceRange place)
      : state_(std::move(module)), editor_(maker), edited_at_(place) {}
  std::string_view class_name() const override { return "tvm.IRModule"; }
  std::string describe() const override { return "a module"; }

  // Fails where a step before it has.
  const Module& module() const;
  // The same, to be changed in place by the operation `editor`.
  Module& edit(std::string_view editor, SourceRange place);
  void become(const ModuleObject& other) {
    stage_ = other.stage_;
    state_ = other.state_;
  }
  bool is_at(const Stage& stage) const;
  bool is_relay() const { return state_.index() == 1; }

  std::string_view name;  // Of the first variable that held it.

 private:
  friend class Modules;

  const Stage* stage_ = nullptr;  // Where it was when that was last asked.
  State state_;
  std::string_view editor_;
  SourceRange edited_at_;
};

// A function that is in no module, and so becomes a part of one named "functions".
struct LoneFunction {
  Name name;
  Expr function;  // Null after a mistake.
  Input input;
};

class Modules {
 public:
  explicit Modules(History& history) : history_(history) {}

  Value add(Module module, std::string_view maker, SourceRange place);
  Value add(const Stage& stage);
  void add_lone(LoneFunction function) { lone_.push_back(std::move(function)); }

  // Where the module is now. What was done to it in place becomes a step.
  const Stage& stage_of(ModuleObject& object);
  // The module, for a script that takes its functions: what is made of those comes of this stage.
  const Module& take_from(ModuleObject& object);
  // The stage that `function`, or what it was made of, was last taken from. Null for none.
  const Stage* source_of(Expr function) const;
  // The module of that stage, or else an empty one.
  const Module& around(Expr function) const;
  // The latest stage that the module is known to come of. Null for none.
  const Stage* nearest_stage(const ModuleObject& object) const;
  // Gives `after`, and notes that `maker` has made it of `before`.
  Expr derive(Expr before, Expr after, std::string_view maker, SourceRange place);
  // For a function that is shown: as `source_of`, with a step for each way that it was derived by.
  const Stage* stage_showing(Expr function);
  // At the end of a script, each module that it made gets a stage.
  void finish();

  script::Dialect dialect = script::Dialect::V0_25;

 private:
  struct Derivation {
    Expr before = nullptr;
    std::string_view maker;
    SourceRange place;
    const Stage* stage = nullptr;  // Once it is a step.
  };

  Value keep(ModuleObject* object);
  void note_functions(const Stage& stage);
  void gather_lone_functions();

  History& history_;
  std::vector<ModuleObject*> made_;
  std::vector<LoneFunction> lone_;
  HashMap<const void*, const Stage*> sources_;  // By a function's origins, which changes keep.
  const Stage* latest_source_ = nullptr;
  HashMap<Expr, Derivation> derivations_;
  Module none_;
};

}  // namespace relax::library

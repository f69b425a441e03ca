// Records the modules that a script writes, and the passes and builds that it applies to them.
#pragma once

#include <unordered_set>

#include "core/script/pasted/script_names.h"

namespace relax::script {

class StageMaker {
 public:
  StageMaker(Trace& trace, const ScriptNames& names) : trace_(trace), names_(names) {}

  const Stage* of_class(std::string_view name, const Chunk& chunk);
  // All functions that stand without a class are one module.
  const Stage* of_loose_function(const Definition& function);
  // Null unless `call`, of `head` and with the module `inner` among its arguments, gives a module.
  const Stage* after_call(const python::Node* call, const Meaning& head, const Stage* inner);

  const python::Node* context = nullptr;  // The `PassContext(...)` that is open.
  const Stage* last_written = nullptr;    // The latest module that a definition gave.

 private:
  // `meaning` is that of `pass`. Gives `earlier` where only Python could tell what the pass is.
  const Stage* after_pass(const Stage* earlier, const python::Node* pass, const Meaning& meaning);
  // A build runs the default pipeline, unless it is given another's name, a pass or None.
  const Stage* built(const Stage* earlier, const python::Node* call);
  // In the present context. Its instruments only watch, so they are left out.
  const Stage* add(Stage stage);

  Trace& trace_;
  const ScriptNames& names_;
  WrittenModule* loose_ = nullptr;
  const Stage* loose_stage_ = nullptr;
  std::unordered_set<size_t> loose_places_;
};

}  // namespace relax::script

// Records the passes and builds that a script applies to a module.
#pragma once

#include "core/script/pasted/script_names.h"

namespace relax::script {

class StageMaker {
 public:
  StageMaker(Trace& trace, const ScriptNames& names) : trace_(trace), names_(names) {}

  // `meaning` is that of `pass`. Gives `earlier` where only Python could tell what the pass is.
  const Stage* after_pass(const Stage* earlier, const python::Node* pass, const Meaning& meaning);
  // A build runs the default pipeline, unless it is given another's name, a pass or None.
  const Stage* built(const Stage* earlier, const python::Node* call);

  const python::Node* context = nullptr;  // The `PassContext(...)` that is open.

 private:
  // In the present context. Its instruments only watch, so they are left out.
  const Stage* add(Stage stage);

  Trace& trace_;
  const ScriptNames& names_;
};

}  // namespace relax::script

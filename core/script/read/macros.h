// @T.inline, @T.macro and @R.macro: functions whose statements are read again at each call.
#pragma once

#include "core/script/read/evaluator.h"

namespace relax::script {

struct Macro : Object {
  std::string_view describe() const override { return "a macro"; }

  const python::Statement* def = nullptr;
  bool is_for_kernels = false;
  // A hygienic macro sees the names around its definition, and any other those around its call.
  bool is_hygienic = true;
  std::vector<std::pair<std::string_view, Value>> captured;
};

// Gives `def`'s name to its macro. False where `def` is not one.
bool define_macro(Evaluator& evaluator, const python::Statement& def);

Value expand_macro(Evaluator& evaluator, const Macro& macro, const python::Node* call);

}  // namespace relax::script

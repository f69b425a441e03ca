// @T.inline, @T.macro and @R.macro: functions whose statements are read again at each call.
#pragma once

#include "core/script/read/functions.h"

namespace relax::script {

struct Macro final : python::Object {
  Macro(python::Function& function, const Decoration& decoration);
  std::string_view class_name() const override { return "function"; }
  std::string describe() const override { return "a macro"; }

  python::Function& function;
  Decoration decoration;
  // The values that the names in a hygienic one had where it was defined.
  std::vector<std::pair<std::string_view, Value>> captured;
};

// Gives `def`'s name to its macro. False where `def` is not one.
bool define_macro(Evaluator& evaluator, const python::Statement& def);

Value expand_macro(Evaluator& evaluator, Macro& macro, const python::Node* call);

}  // namespace relax::script

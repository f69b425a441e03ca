// Goes on reading after an error, so that one attempt reports several.
#pragma once

#include <unordered_set>
#include <vector>

#include "core/python/ast.h"
#include "core/support/function_ref.h"

namespace relax::script {

class Recovery {
 public:
  // Keeps the error that `read` ends with. What a failed statement defines is spoiled, and a
  // statement that uses that is passed over, since its errors would only follow from the first.
  void attempt(const python::Statement& statement, FunctionRef<void()> read);
  // The first, with the others related to it.
  void throw_if_any() const;

 private:
  bool uses_spoiled(const python::Node* node) const;
  bool uses_spoiled(const python::Statement& statement) const;
  void spoil(const python::Node* target);
  void spoil(const python::Statement& statement);

  std::vector<Diagnostic> errors_;
  std::unordered_set<std::string_view> spoiled_;
};

}  // namespace relax::script

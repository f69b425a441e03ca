// What `metadata` means in a text that was printed without it.
#pragma once

#include "core/script/read/evaluator.h"

namespace relax::script {

class OmittedMetadata {
 public:
  // Defines `metadata` with an entry for each that `statements` mention, unless it is defined.
  OmittedMetadata(Evaluator& evaluator, python::Statements statements);

  // Gives the constants their types, by what `read_functions` reads.
  void solve_constants(FunctionRef<void()> read_functions, std::vector<Diagnostic>& notes);

 private:
  void count_entries(python::Statements statements);
  void count_entries(const python::Node* node);
  void define();

  Evaluator& evaluator_;
  HashMap<std::string_view, size_t> sizes_;  // Of each table.
  size_t entries_ = 0;
  NumberedConstants constants_;
};

}  // namespace relax::script

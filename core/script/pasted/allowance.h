// How much of a script is followed. A loop or a call counts its body each time.
#pragma once

#include <cstddef>

#include "core/support/diagnostic.h"
#include "core/support/limits.h"

namespace relax::script {

class Allowance {
 public:
  void spend(size_t statements) {
    spent_ += statements;
    if (spent_ > limits::script_statements)
      fail("the script is past the limit of ", limits::script_statements, " Python statements");
  }

  // On going through a text again, however few statements it has.
  void spend_on_rereading(size_t bytes) { spend(bytes / bytes_of_a_statement); }

 private:
  static constexpr size_t bytes_of_a_statement = 16;

  size_t spent_ = 0;
};

}  // namespace relax::script

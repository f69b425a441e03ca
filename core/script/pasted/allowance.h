// How much of a script is followed. A loop or a call counts its body each time.
#pragma once

#include <cstddef>

#include "core/support/diagnostic.h"

namespace relax::script {

class Allowance {
 public:
  static constexpr size_t most_statements = 1'000'000;
  static constexpr unsigned deepest_body = 32;

  void spend(size_t statements) {
    spent_ += statements;
    if (spent_ > most_statements)
      fail("the script is past the limit of ", most_statements, " Python statements");
  }

  // On going through a text again, however few statements it has.
  void spend_on_rereading(size_t bytes) { spend(bytes / bytes_of_a_statement); }

 private:
  static constexpr size_t bytes_of_a_statement = 16;

  size_t spent_ = 0;
};

}  // namespace relax::script

#include "core/passes/records.h"

#include "core/passes/algebra/algebra.h"

namespace relax::passes {

std::vector<PassRecord> algebra_records() {
  return {

  };
}

}  // namespace relax::passes

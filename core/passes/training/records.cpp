#include "core/passes/records.h"

#include "core/passes/training/training.h"

namespace relax::passes {

std::vector<PassRecord> training_records() {
  return {

  };
}

}  // namespace relax::passes

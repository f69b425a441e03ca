#include "core/passes/records.h"

#include "core/passes/layout/layout.h"

namespace relax::passes {

std::vector<PassRecord> layout_records() {
  return {

  };
}

}  // namespace relax::passes

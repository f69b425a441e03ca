#include "core/passes/records.h"

#include "core/passes/memory/memory.h"

namespace relax::passes {

std::vector<PassRecord> memory_records() {
  return {

  };
}

}  // namespace relax::passes

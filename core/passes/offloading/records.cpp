#include "core/passes/records.h"

#include "core/passes/offloading/offloading.h"

namespace relax::passes {

std::vector<PassRecord> offloading_records() {
  return {

  };
}

}  // namespace relax::passes

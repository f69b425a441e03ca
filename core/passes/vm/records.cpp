#include "core/passes/records.h"

#include "core/passes/vm/vm.h"

namespace relax::passes {

std::vector<PassRecord> vm_records() {
  return {

  };
}

}  // namespace relax::passes

// Where a step that several passes share says that TVM's result is wrong.
#pragma once

#include <vector>

#include "core/ir/origins.h"

namespace relax {

// A PassContext converts to one. The default says nothing.
struct FaultNotes {
  // See relax::tvm_differs.
  void tvm_differs(Origins about, std::string_view fault) const {
    if (diagnostics) diagnostics->push_back(relax::tvm_differs(about.first(), fault));
  }

  std::vector<Diagnostic>* diagnostics = nullptr;
};

}  // namespace relax

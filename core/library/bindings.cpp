#include "core/library/bindings.h"

namespace relax::library {

std::vector<python::Namespaces> library_namespaces() {
  return {
      ir_module(), showing(), transform(), rewriters(), patterns(), testing(),
  };
}

}  // namespace relax::library

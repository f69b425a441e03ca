#include "core/library/bindings.h"

namespace relax::library {

std::vector<python::Namespaces> library_namespaces() {
  return {
      ir_module(),         showing(),       transform(),
      rewriters(),         patterns(),      testing(),
      block_builder(),     relax_members(), relax_constructors(),
      tir_members(),       analyses(),      python_passes(),
      callbacks(),         visitor(),       mutator(),
      pattern_rewriting(), targets(),
  };
}

}  // namespace relax::library

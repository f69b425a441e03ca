#include "core/library/bindings.h"

namespace relax::library {

std::vector<python::Namespaces> library_namespaces() {
  std::vector<python::Namespaces> all{
      ir_module(),         showing(),       transform(),
      rewriters(),         patterns(),      testing(),
      block_builder(),     relax_members(), relax_constructors(),
      tir_members(),       analyses(),      python_passes(),
      callbacks(),         visitor(),       mutator(),
      pattern_rewriting(), targets(),
  };
  for (const auto& more : {tensor_expressions(), nn_frontend()})
    all.insert(all.end(), more.begin(), more.end());
  return all;
}

}  // namespace relax::library

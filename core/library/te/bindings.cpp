#include "core/library/bindings.h"

namespace relax::library {

std::vector<python::Namespaces> tensor_expressions() { return {}; }

}  // namespace relax::library

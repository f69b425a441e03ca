#include "core/library/bindings.h"

namespace relax::library {

std::vector<python::Namespaces> nn_frontend() { return {}; }

}  // namespace relax::library

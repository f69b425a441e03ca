// What TVMScript's expressions use of TVM, as tables for the interpreter.
#pragma once

#include "core/python/namespace.h"
#include "core/script/read/value.h"

namespace relax::script {

using python::Member;

std::vector<python::Namespaces> tvmscript_namespaces();

python::Namespaces package_names();
python::Namespaces node_classes();
python::Namespaces node_members();
python::Namespaces node_operators();
python::Namespaces node_subscripts();
python::Namespaces module_class();

}  // namespace relax::script

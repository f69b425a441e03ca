// Whether a definition may go into a script that someone runs with real Python. We have run only
// some of its branches, so it is read: all that it names must be something that we model, and that
// reaches no file, process or network in TVM either.
#pragma once

#include "core/python/objects.h"

namespace relax::library {

class Host;

struct Vetted {
  // What it takes from the scopes around it, in the order of mention.
  std::vector<std::pair<std::string_view, python::Value>> outer_names;
  std::string objection;  // To follow "it"; empty where there is none.
  bool may_make_kernels = false;
};

// Of a `def`, a lambda or a class that stands in `scope`.
Vetted vet(Host& host, const python::Statement& definition, python::Scope& scope);

// An objection to a dotted name that is imported, such as "tvm.relax.op"; empty for none.
std::string objection_to_import(Host& host, std::string_view path);

}  // namespace relax::library

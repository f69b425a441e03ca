#include "core/python/builtins/builtins.h"

#include "core/python/modules/modules.h"

namespace relax::python {

std::vector<Namespaces> standard_namespaces() {
  return {dict_namespaces(),        error_namespaces(),      function_namespaces(),
          iterator_namespaces(),    number_namespaces(),     object_namespaces(),
          sequence_namespaces(),    set_namespaces(),        string_namespaces(),
          collections_namespaces(), contextlib_namespaces(), copy_namespaces(),
          dataclasses_namespaces(), enum_namespaces(),       functools_namespaces(),
          itertools_namespaces(),   math_namespaces(),       operator_namespaces(),
          system_namespaces(),      text_namespaces(),       typing_namespaces(),
          json_namespaces(),        matching_namespaces()};
}

Value not_supported(Arguments& arguments) {
  arguments.ignore_rest();
  return &arguments.python.unknown(cat(arguments.callee, " is not supported"));
}

Value do_nothing(Arguments& arguments) {
  arguments.ignore_rest();
  return {};
}

}  // namespace relax::python

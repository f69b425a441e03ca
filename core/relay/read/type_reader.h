#pragma once

#include <unordered_map>

#include "core/relay/read/scanner.h"
#include "core/relay/type.h"
#include "core/support/scoped_map.h"

namespace relax::relay {

// Reads types, and knows the names that they may use.
struct TypeReader {
  Type read(Scanner& scanner);
  // An optional `[A, B]`, which it puts in scope.
  List<Name> read_variables(Scanner& scanner);
  // Null where no `/* ty=... */` follows what was last taken.
  Type read_comment(const Scanner& scanner);

  ScopedMap<std::string_view, Type> variables;
  std::unordered_map<std::string_view, size_t> data_type_arities;
};

}  // namespace relax::relay

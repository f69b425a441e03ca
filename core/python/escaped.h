#pragma once

#include "core/python/scope.h"

namespace relax::python {

// A script's code that unknown code has got hold of, and may run whenever it runs itself.
struct Escaped {
  // A definition or a generator expression, and the scope around it.
  struct Code {
    const Statement* def;
    const Node* comprehension;
    std::shared_ptr<Scope> scope;
  };

  // Of the closures of one definition, the latest stands for all.
  void add(const Code& one) {
    code[one.def ? static_cast<const void*>(one.def) : one.comprehension] = one;
  }
  void note_store() { is_stale = !code.empty(); }
  void note_binding(std::string_view name) {
    is_stale = is_stale || (!code.empty() && names.contains(name));
  }

  HashMap<const void*, Code> code;
  HashSet<std::string_view> names;  // Those that it, or any other skipped code, mentions.
  bool is_stale = false;            // It may reach values that have not been made unknown yet.
};

}  // namespace relax::python

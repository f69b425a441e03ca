// The `make_*_pattern` functions that TVM offers its back ends.
#pragma once

#include "core/analysis/patterns/pattern.h"
#include "core/script/read/value.h"

namespace relax::dpl {

struct Annotated {
  // Gives `part` back.
  Pattern name(Name key, Pattern part = wildcard());

  Pattern pattern;
  std::vector<std::pair<Name, Pattern>> parts;  // By the names that a check knows them by.
};

struct ReadyMade {
  std::string_view name;
  Pattern (*make)(script::Arguments&, Annotated&);
};

const std::vector<ReadyMade>& ready_made_patterns();

// By TVM's name for the operator, such as "relax.nn.relu".
Pattern to_op_pattern(const script::Value& name);

}  // namespace relax::dpl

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

// Some of those, for C++. Each names its parts in `names`.
Pattern product(bool is_transposed, Annotated& names);
Pattern dequantized(Pattern value, Annotated& names);
Pattern scaled_twice(Pattern value, Annotated& names);
Pattern with_residual(Pattern branch, Pattern op, Annotated& names);
Pattern plain_attention(bool with_bias, Annotated& names);
Pattern attention_of_many_lengths(Annotated& names);
// Its query, key and value are cut from one tensor, by a split or else by three slices.
Pattern stacked_attention(bool is_split, bool with_bias, bool is_sequence_first, Annotated& names);
Pattern layer_norm();
// Any PrimFunc of two inputs: it is for a check to tell which.
Pattern rms_norm(Annotated& names);

// By TVM's name for the operator, such as "relax.nn.relu".
Pattern to_op_pattern(const script::Value& name);

}  // namespace relax::dpl

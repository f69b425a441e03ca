// Algebraic rules as data. rule_table.cpp lists them; this reads and matches them.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/ir/scalar.h"

namespace relax {

// `pattern => result if guard`, over placeholders.
struct Rule {
  std::string_view text;
  Scalar pattern;
  Scalar result;
  Scalar guard;  // May be null.
  bool needs_indices;
};

// In the order that they are tried.
std::span<const Rule> rules_for(ScalarKind kind);

// What the placeholders of a rule stand for.
class Match {
 public:
  // Whether `scalar` has the form of `pattern`.
  bool unify(Scalar pattern, Scalar scalar);
  Scalar operator[](Scalar placeholder) const { return values_[placeholder->name[0] - 'a']; }
  // The value of a part of a rule that has only literals in it. A condition gives 0 or 1.
  std::optional<int64_t> evaluate(Scalar formula) const;

 private:
  std::array<Scalar, 26> values_{};
};

namespace rule_table {
extern const std::string_view for_any_dtype;
extern const std::string_view for_indices;
// Each also holds with min and max exchanged.
extern const std::string_view for_min_and_max;
}  // namespace rule_table

}  // namespace relax

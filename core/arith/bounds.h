// What values an integer expression can take.
#pragma once

#include <limits>
#include <unordered_map>
#include <vector>

#include "core/ir/tir.h"
#include "core/support/hash_map.h"

namespace relax {

// The dtypes that sizes and indices have, and the only ones that we do algebra on.
inline bool is_index(DType dtype) { return dtype == dtypes::int64 || dtype == dtypes::int32; }

// From `low` to `high`, both included.
struct Interval {
  static constexpr int64_t infinity = std::numeric_limits<int64_t>::max();

  int64_t low = -infinity;
  int64_t high = infinity;

  bool is_within(int64_t first, int64_t last) const { return low >= first && high <= last; }
  friend bool operator==(const Interval&, const Interval&) = default;
};

Interval operator+(Interval a, Interval b);
Interval operator-(Interval a, Interval b);
Interval operator*(Interval a, Interval b);
Interval intersection(Interval a, Interval b);

// The values `offset + k * step`. A step of 0 is one value, and a step of 1 says nothing.
struct Stride {
  int64_t step = 1;
  int64_t offset = 0;
};
Stride stride_of(Scalar scalar);

struct VariableFact {
  Interval interval;
  Range range{};  // Null where the variable is not bound to one.
};

struct Facts {
  HashMap<Scalar, VariableFact> variables;
  std::vector<Scalar> conditions;  // That hold.
};

// Bounds from what is known of variables, and from the conditions of the enclosing branches.
class Bounds {
 public:
  explicit Bounds(const Facts& facts) : variables_(facts.variables) {
    for (const Scalar condition : facts.conditions) assume(condition);
  }

  Interval of(Scalar scalar) const;
  // Null unless `scalar` is a variable that is bound to a range.
  const Range* range_of(Scalar scalar) const;
  bool is_assumed(Scalar condition) const;

  // The value of `action`, run while `condition` is taken to hold.
  Scalar assuming(Scalar condition, FunctionRef<Scalar()> action);

 private:
  struct Assumption {
    Scalar subject;
    Interval interval;
  };

  Interval of_operation(Scalar scalar) const;
  void assume(Scalar condition);

  const HashMap<Scalar, VariableFact>& variables_;
  std::vector<Assumption> assumptions_;
};

}  // namespace relax

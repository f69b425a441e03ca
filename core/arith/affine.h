// Indices that split and fuse counters, as the axes of a block do with its loops. Each is a sum of
// digits, and a digit is a part of a variable or of a number that other digits make up:
//
//   (i * 32 + j) // 8   and   (i * 32 + j) % 8   are the two digits of the number i * 32 + j.
#pragma once

#include "core/arith/analyzer.h"

namespace relax {

// `number // unit % extent * scale`, of a number that stays below `count`.
struct Digit {
  Scalar number;
  Scalar count;
  Scalar unit;
  Scalar extent;
  Scalar scale;
};

struct AffineSum {
  std::vector<Digit> digits;  // The highest first.
  Scalar offset;              // It has no counter in it.
};

struct Counter {
  Scalar var;
  Range range;
};

class AffineReader {
 public:
  // Where `predicate` bounds a sum, that is a number of its own. It may be null.
  AffineReader(std::vector<Counter> counters, Scalar predicate, const Analyzer& facts);

  // Its digits are in the order written.
  std::optional<AffineSum> read(Scalar value);
  // Nothing unless each value runs over a range without gaps, whatever the others are.
  std::optional<std::vector<AffineSum>> read_independent(Scalars values);
  // Whether, besides, no two points of the counters give the same values.
  bool is_one_to_one(Scalars values);
  // The counters in terms of `results`, one for each of values that are one to one.
  ScalarMap inverse(Scalars values, Scalars results);

  // As a sum of digits, the highest first where they line up; or else just simplified.
  Scalar tidied(Scalar value);
  Scalar write(const AffineSum& sum) const;
  Range range_of(const AffineSum& sum) const;

 private:
  struct Bound {
    std::vector<Digit> digits;
    Scalar count;
  };
  // For each number, the digits of it that are in use.
  using Uses = std::vector<std::vector<Digit>>;

  std::optional<AffineSum> divided(Scalar value);
  void add_bound(Scalar condition);
  // Orders the digits. False where they leave a gap or overlap.
  bool line_up(std::vector<Digit>& digits) const;
  void join_neighbours(std::vector<Digit>& digits) const;
  void gather_bounded(std::vector<Digit>& digits, const Bound& bound) const;
  // `count` may be null.
  Digit as_number(const std::vector<Digit>& digits, Scalar count) const;
  void add_uses(const std::vector<Digit>& digits, Uses& uses) const;
  bool are_apart(std::vector<Digit> digits, bool leave_no_gap) const;
  const std::vector<Digit>* digits_of(Scalar number) const;

  Scalar product(Scalar a, Scalar b) const;
  // Null unless `b` divides `a`.
  Scalar exact_quotient(Scalar a, Scalar b) const;
  bool is_top(const Digit& digit) const;

  std::vector<Counter> counters_;
  const Analyzer& facts_;
  std::vector<Bound> bounds_;
  mutable std::vector<std::pair<Scalar, std::vector<Digit>>> numbers_;
};

// The parts of `a and b and c`. None for null.
std::vector<Scalar> conjuncts_of(Scalar condition);
// Null for none.
Scalar conjunction(const std::vector<Scalar>& conditions);

}  // namespace relax

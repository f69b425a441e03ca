// Which values of a dataflow block share memory, and until when each memory is needed.
#pragma once

#include <unordered_map>
#include <vector>

#include "core/ir/expr.h"

namespace relax::passes {

class BlockAliases {
 public:
  explicit BlockAliases(const BindingBlock& block);

  // Whether the block made `tensor`, and nothing reads its memory after the binding at `position`.
  bool is_spent(Expr tensor, size_t position) const;
  bool may_overlap(Expr a, Expr b) const;

 private:
  // A tensor's memory, or that of each field of a tuple.
  struct Place {
    size_t memory = foreign;
    List<Place> fields{};
  };
  struct Memory {
    std::vector<size_t>
        sources{};  // What it may be the same as: a function can return an argument.
    size_t needed_until = 0;
  };
  static constexpr size_t foreign = 0;  // Parameters, constants, and all else from outside.
  static constexpr size_t forever = SIZE_MAX;

  static void collect(const Place& place, std::vector<size_t>& memories);
  Place place_of(Expr value) const;
  Place place_of_result(const Call* call);
  Place fresh(StructInfo type, const std::vector<size_t>& sources);
  void need(const Place& place, size_t position);

  std::vector<Memory> memories_{{.needed_until = forever}};
  std::unordered_map<const Var*, Place> places_;
};

}  // namespace relax::passes

// The array of integers in which a running function keeps its symbolic sizes.
#pragma once

#include "core/builder/builder.h"

namespace relax::passes {

// One slot for each different size that is not a literal: `n` and `n + 1` have one each.
class ShapeHeap {
 public:
  explicit ShapeHeap(const Function* function);

  size_t size() const { return slots_.size(); }
  size_t slot_of(Scalar size) const;

  // Whether the code emitted so far has filled the slot.
  bool is_filled(size_t slot) const { return filled_.contains(slot); }
  // The slot of a variable has been filled from a tensor's shape.
  void fill(size_t slot);
  // A kernel that fills the slots whose variables have just become known; null if there are none.
  const PrimFunc* take_kernel();

  // What a branch fills is not known after it, nor in the other branch.
  [[nodiscard]] auto scope() { return filled_.scope(); }

 private:
  struct Slot {
    Scalar size;
    std::vector<Scalar> vars;
  };

  static std::string key_of(Scalar size);
  void add_slots(StructInfo sinfo);
  void add_slots(Expr expr);

  std::vector<Slot> slots_;
  std::unordered_map<std::string, size_t> slots_by_key_;
  HashMap<Scalar, size_t> slots_by_node_;                  // Spares most sizes a key.
  std::unordered_map<Scalar, std::vector<size_t>> users_;  // The slots computed from a variable.
  ScopedMap<size_t, bool> filled_;
  std::vector<size_t> computable_;
};

}  // namespace relax::passes

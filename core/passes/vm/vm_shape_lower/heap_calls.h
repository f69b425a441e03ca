// The calls with which a running function checks its values, fills its shape heap and reads it.
#pragma once

#include "core/passes/vm/vm_shape_lower/shape_heap.h"

namespace relax::passes {

// How much of a type is checked.
enum class Rigour : uint8_t {
  Unproved,  // What the value's own type does not show.
  All,       // A caller may pass anything.
  Weights,   // The same, but tensors of fixed shape are trusted.
};

class HeapCalls {
 public:
  // Emits the heap's allocation.
  HeapCalls(Builder& builder, ShapeHeap& heap);

  // Emits the checks of kind, rank and dtype, and queues those of sizes. `value` need not be a
  // leaf: it gets a binding only if something looks at it.
  void check(Expr value, StructInfo type, Rigour rigour, Expr explanation);
  // Emits the checks of sizes that are queued.
  void emit_matches();

  // The call that makes the same value from the heap.
  Expr make_shape(const ShapeExpr* shape);
  Expr make_prim_value(const PrimValue* prim);

 private:
  // Sizes that a value is to be matched with.
  struct Match {
    Expr value;
    Scalars sizes;
    Expr explanation;
  };

  Expr number(int64_t value);
  void add_pair(std::vector<Expr>& args, int64_t code, int64_t operand);
  void emit_effect(std::string_view builtin, Exprs args);
  void check_tuple(Expr value, StructInfo type, Rigour rigour, Expr explanation);
  // Gives a size that it had to skip, or null.
  Scalar emit_match(const Match& match);
  void add_recipe(std::vector<Expr>& args, Scalar size);

  Builder& builder_;
  ShapeHeap& heap_;
  const Var* heap_var_;
  std::vector<Match> matches_;
  HashMap<int64_t, Expr> numbers_;  // A few of them make up thousands of operands.
};

}  // namespace relax::passes

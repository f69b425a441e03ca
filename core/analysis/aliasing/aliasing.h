// What a pass must ask before it merges, moves, repeats, folds or drops a binding, since an in-place
// call may overwrite a tensor under any of its names.
//
//   a = R.sin(x)
//   b = R.sin(x)                b cannot become a: a is overwritten, and b is read after that.
//   c = cls.increment(a)
//   d = R.add(b, c)
//
// Every question takes variables of the function as it was given. Nothing is worked out before the
// first question, and next to nothing where the module overwrites no tensor.
#pragma once

#include <set>

#include "core/analysis/aliasing/module_memory.h"

namespace relax {

class Aliasing {
 public:
  // Stands for all the values that may share one memory.
  using Memory = memory::Piece;

  struct Access {
    Memory memory;
    bool is_write;
  };

  Aliasing(const Surroundings& surroundings, const Function* function,
           memory::Assume assume = memory::Assume::WhatIsKnown)
      : surroundings_(surroundings), function_(function), assume_(assume) {}

  // Where this is false, no other answer stands in a pass's way.
  bool has_writes();

  // At any time, also by a caller once it has been returned.
  bool is_overwritten(Expr value);
  bool is_overwritten(Memory memory) const { return !groups_[memory].writes.empty(); }
  bool is_overwritten_constant(Expr value);
  bool is_overwritten_after(Expr value, const Var* binding);
  // By a binding after `from` and before `to`.
  bool is_overwritten_between(Expr value, const Var* from, const Var* to);
  // Whether it is overwritten and then read under an earlier name, and not only as the result of
  // the call that wrote it. A copy would not do in its place.
  bool is_seen_to_change(Expr value);

  // Whether the binding overwrites something that is needed afterwards.
  bool has_visible_write(const Var* binding);

  // Whether nothing that the binding reads is overwritten between it and `other`, in either order.
  bool are_operands_kept(const Var* binding, const Var* other);
  // Whether computing the value of `binding` again, just before `later`, gives what it holds there.
  bool can_repeat(const Var* binding, const Var* later);
  // Whether it could be computed there in the first place.
  bool can_delay(const Var* binding, const Var* later);

  // Whether `copy`, which `binding` makes, may be the memory of `original` and not just equal to it.
  // If so, later answers take it that it is.
  bool try_to_share(Expr copy, Expr original, const Var* binding);

  // In order. Empty where the function has no writes.
  std::vector<Access> accesses_of(const Var* binding);
  std::vector<Memory> memories_of(Expr value);
  // Whether anyone can see it once the function has returned.
  bool outlives_the_call(Memory memory);

  // For a branch or a body of the function, to be looked at as a function of its own.
  Surroundings surroundings_of(const Seq* scope);
  void for_each_call(FunctionRef<void(std::string_view callee, memory::Callers)> visit);

  // Says how TVM differs, unless what stood in the way was only a guess about other functions.
  void tvm_differs(Origins about, std::string_view fault) const;

 private:
  using Time = memory::Time;

  struct Group {
    std::set<Time> writes;
    Time last_use = 0;
    Time last_seen_write = 0;
  };

  void gather_groups();
  const memory::Trace::Site& site_of(const Var* binding) const;
  bool is_written(Memory memory, Time after, Time before) const;
  bool is_written(const memory::Place& place, Time after, Time before = memory::forever);
  bool can_share(Memory a, Memory b, Time since) const;
  void merge(Memory a, Memory b);
  memory::Callers callers_given(const memory::Place& inputs, const memory::Place& result, Time end);

  Surroundings surroundings_;
  const Function* function_;
  memory::Assume assume_;
  std::optional<bool> has_writes_;
  bool refused_by_guess_ = false;  // The last `try_to_share`.
  memory::Callers callers_;
  memory::Trace trace_;
  std::vector<Group> groups_;  // By memory.
};

}  // namespace relax

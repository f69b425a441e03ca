// The public primitives as C++ calls, for a rule to schedule one function with.
#pragma once

#include "core/schedule/schedule.h"

namespace relax::schedule {

// As a factor: what the others leave.
inline constexpr int64_t rest = -1;

class Plan {
 public:
  explicit Plan(Schedule& schedule) : schedule_(schedule) {}

  // These look, and leave nothing in the trace.
  const Place& root() { return schedule_.root(); }
  const Place& at(Ref place) { return schedule_.place(place); }
  const Block& node(Ref block) { return *at(block).block(); }
  Scalar extent(Ref loop) { return at(loop).loop()->range.extent; }
  bool has(Ref place) { return place->handle->find_in(root()) != nullptr; }

  Refs blocks() {
    return call("get_child_blocks", {one("get_sblock", {Attr(root().block()->name)})});
  }
  Refs loops(Ref block) { return call("get_loops", {block}); }
  Refs producers(Ref block) { return call("get_producers", {block}); }
  Refs consumers(Ref block) { return call("get_consumers", {block}); }

  template <size_t count>
  std::array<Ref, count> split(Ref loop, const int64_t (&factors)[count]) {
    std::array<Ref, count> parts{};
    std::ranges::copy(split_by(loop, factors), parts.begin());
    return parts;
  }
  Ref fuse(const Refs& loops) { return one("fuse", {Argument::list(loops)}); }
  void reorder(const Refs& loops) { call("reorder", {Argument::list(loops)}); }
  Ref add_unit_loop(Ref block) { return one("add_unit_loop", {block}); }
  void bind(Ref loop, const char* thread) { call("bind", {loop, thread}); }
  void vectorize(Ref loop) { call("vectorize", {loop}); }
  void annotate(Ref loop, const char* key, int64_t value) { call("annotate", {loop, key, value}); }
  // Asks for the loops in it to be written out, up to that many steps in all.
  void unroll_inside(Ref loop, int64_t steps);

  Ref cache_read(Ref block, int buffer, const char* scope) {
    return one("cache_read", {block, buffer, scope});
  }
  Ref cache_write(Ref block, const char* scope) { return one("cache_write", {block, 0, scope}); }
  void set_scope(Ref block, const char* scope, int buffer = 0) {
    call("set_scope", {block, buffer, scope});
  }
  // Each keeps loops of one step, and gives the block's own new loops.
  Refs compute_at(Ref block, Ref loop) { return moved("compute_at", block, loop); }
  Refs reverse_compute_at(Ref block, Ref loop) { return moved("reverse_compute_at", block, loop); }
  Ref rfactor(Ref loop) { return one("rfactor", {loop, 0}); }
  void decompose_reduction(Ref block, Ref loop) { call("decompose_reduction", {block, loop}); }

  Refs call(std::string_view primitive, std::vector<Argument> arguments);
  Ref one(std::string_view primitive, std::vector<Argument> arguments) {
    return call(primitive, std::move(arguments))[0];
  }
  // False where it is refused.
  bool attempt(std::string_view primitive, std::vector<Argument> arguments);

  std::string_view left_out;  // What TVM would have used, and the rule does without.

 private:
  Refs split_by(Ref loop, std::span<const int64_t> factors);
  Refs moved(std::string_view primitive, Ref block, Ref loop);

  Schedule& schedule_;
};

inline Refs operator+(Refs first, const Refs& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace relax::schedule

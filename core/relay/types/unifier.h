// Finds what the holes in types stand for, by making pairs of types equal.
#pragma once

#include <deque>
#include <unordered_map>

#include "core/relay/type.h"

namespace relax::relay {

class Unifier {
 public:
  // `type` with each hole filled that can be.
  Type filled(Type type);

  // Whether the two can be the same type. A `?` agrees with any size.
  bool unify(Type a, Type b);

  // A generic function's type with a new hole for each of its variables.
  static Type instantiate(Type function);

  // `task` comes out of `next_ready` once the first hole of `type` is filled.
  void wait_for(Type type, size_t task);
  std::optional<size_t> next_ready();

 private:
  Type outermost(Type type);
  Type filled(Type type, unsigned depth);
  bool unify(Type a, Type b, unsigned depth);
  bool fill(Type hole, Type type);

  std::unordered_map<Type, Type> fillings_;
  std::unordered_map<Type, std::vector<size_t>> waiting_;
  std::deque<size_t> ready_;
};

}  // namespace relax::relay

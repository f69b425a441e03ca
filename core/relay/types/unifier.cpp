#include "core/relay/types/unifier.h"

#include "core/support/diagnostic.h"
#include "core/support/limits.h"
#include "core/support/scoped_map.h"

namespace relax::relay {
namespace {

void check_depth(unsigned depth) {
  if (depth > limits::nesting) fail("a type is nested past the limit of ", limits::nesting);
}

bool holds(Type type, Type hole) {
  return type == hole || (type->has_holes && std::ranges::any_of(type->parts, [&](Type part) {
                            return holds(part, hole);
                          }));
}

// The function's type with `arguments` for its variables.
Type applied(Type function, const std::vector<Type>& arguments) {
  std::unordered_map<std::string_view, Type> by_name;
  for (size_t i = 0; i < arguments.size(); ++i) by_name[function->variables[i]] = arguments[i];
  return substitute(make_type({.kind = TypeKind::Function, .parts = function->parts}),
                    [&](std::string_view name) { return value_or(by_name, name); });
}

}  // namespace

// Follows holes that were filled with holes, and shortens the way for next time.
Type Unifier::outermost(Type type) {
  Type end = type;
  while (end->kind == TypeKind::Hole && fillings_.contains(end)) end = fillings_[end];
  while (type != end) type = std::exchange(fillings_[type], end);
  return end;
}

Type Unifier::filled(Type type) { return filled(type, 0); }

Type Unifier::filled(Type type, unsigned depth) {
  check_depth(depth);
  const Type known = outermost(type);
  if (!known->has_holes) return known;
  const Type result = with_parts(
      known, rewrite_each(known->parts, [&](Type part) { return filled(part, depth + 1); }));
  if (known != type) fillings_[type] = result;
  return result;
}

bool Unifier::unify(Type a, Type b) { return unify(a, b, 0); }

bool Unifier::unify(Type a, Type b, unsigned depth) {
  check_depth(depth);
  a = outermost(a);
  b = outermost(b);
  if (a == b) return true;
  if (a->kind == TypeKind::Hole) return fill(a, filled(b));
  if (b->kind == TypeKind::Hole) return fill(b, filled(a));
  if (a->variables.size() != b->variables.size()) {
    a = instantiate(a);
    b = instantiate(b);
  } else if (a->variables != b->variables) {
    b = applied(b, map_each(a->variables, [](Name name) {
                  return make_type({.kind = TypeKind::Variable, .name = name});
                }));
  }
  return a->kind == b->kind && a->dtype == b->dtype && a->name == b->name &&
         std::ranges::equal(a->shape, b->shape, may_equal) &&
         std::ranges::equal(a->parts, b->parts,
                            [&](Type x, Type y) { return unify(x, y, depth + 1); });
}

bool Unifier::fill(Type hole, Type type) {
  if (holds(type, hole)) return false;
  fillings_[hole] = type;
  auto entry = waiting_.extract(hole);
  if (!entry) return true;
  std::vector<size_t>& tasks = entry.mapped();
  if (type->kind == TypeKind::Hole) {
    // Nothing is learnt yet. The shorter list moves, so that a chain of holes stays cheap.
    std::vector<size_t>& others = waiting_[type];
    if (others.size() < tasks.size()) others.swap(tasks);
    others.insert(others.end(), tasks.begin(), tasks.end());
  } else {
    ready_.insert(ready_.end(), tasks.begin(), tasks.end());
  }
  return true;
}

Type Unifier::instantiate(Type function) {
  if (function->variables.empty()) return function;
  return applied(function, map_each(function->variables, [](Name) { return new_hole(); }));
}

void Unifier::wait_for(Type type, size_t task) {
  while (type->kind != TypeKind::Hole)
    type = *std::ranges::find(type->parts, true, &TypeNode::has_holes);
  waiting_[type].push_back(task);
}

std::optional<size_t> Unifier::next_ready() {
  if (ready_.empty()) return std::nullopt;
  const size_t task = ready_.front();
  ready_.pop_front();
  return task;
}

}  // namespace relax::relay

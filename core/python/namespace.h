// How C++ gives Python its modules and classes: as constant tables, which cost nothing until a script
// names them.
//
//   constexpr Member math[] = {
//       {"pi", [](Arguments&) -> Value { return std::numbers::pi; }, Member::Property},
//       {"exp", [](Arguments& a) -> Value { return std::exp(a.required("x").to_float()); }},
//   };
//   constexpr Namespace namespaces[] = {module("math", math)};
#pragma once

#include <span>

#include "core/python/arguments.h"

namespace relax::python {

// In a class, a member is a method. `__new__` makes a value that is no Instance, and `__operator__`
// serves for all operators: it is given the symbol and the operands.
struct Member {
  enum Trait : uint16_t {
    Property = 1,  // Is read, not called. In a module it is a constant.
    Static = 2,
    Mutates =
        4,  // Changes `self`, or else its first argument, which is lost if another is unknown.
    KeepsUnknown = 8,  // Runs even then. Any other gives an unknown result without running.
    BuildsIr = 16,     // An unknown argument is then an error.
    // For a call that is skipped: what could later be changed through its result, or through `self`.
    HoldsItems = 32,      // The parts of `self` and of the arguments, as for `sorted`.
    HoldsArguments = 64,  // The arguments themselves too, as for `list.append`.
    Chooses = 128,        // The items of a lone argument, or else the arguments, as for `max`.
    Calls = 256,          // Hands those items to a function that it is given, as `map` does.
    Sets = 512,           // Changes the entry of `Interpreter::settings` that has its name.
  };

  std::string_view name;
  Value (*run)(Arguments&);
  int traits = 0;
};

// Those of one path are joined, and a later member hides an earlier one.
struct Namespace {
  std::string_view path;
  std::span<const Member> members{};
  std::string_view base{};     // Of a class.
  std::string_view same_as{};  // Of an alias.
};
using Namespaces = std::span<const Namespace>;

constexpr Namespace module(std::string_view path, std::span<const Member> members = {}) {
  return {.path = path, .members = members};
}
constexpr Namespace type(std::string_view path, std::span<const Member> members = {},
                         std::string_view base = "object") {
  return {.path = path, .members = members, .base = base};
}
constexpr Namespace alias(std::string_view path, std::string_view same_as) {
  return {.path = path, .same_as = same_as};
}

}  // namespace relax::python

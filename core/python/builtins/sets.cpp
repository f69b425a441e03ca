// `set` and `frozenset`.

#include "core/python/builtins/builtins.h"
#include "core/python/exceptions.h"
#include "core/python/iteration.h"
#include "core/python/operators.h"

namespace relax::python {
namespace {

Value make_set(Arguments& a, std::string_view type) {
  return set_of(a.python, all_items(a.python, a.given("iterable").value_or(Value::tuple({}))),
                type);
}

// The methods take any items where the operators take a set.
Value combine_into(const Value& set, std::string_view symbol, Arguments& a) {
  Value result = set;
  for (const Value& other : a.rest())
    result = in_place(a.python, symbol, result, set_of(a.python, all_items(a.python, other)));
  return result;
}

template <char symbol>
Value combined(Arguments& a) {
  return combine_into(copy_of(a.python, a.self<Dict>()), std::string(1, symbol), a);
}

template <char symbol>
Value combine(Arguments& a) {
  combine_into(a.self(), std::string(1, symbol), a);
  return {};
}

Value with_other(Arguments& a, std::string_view symbol) {
  return binary(a.python, symbol, a.self(),
                set_of(a.python, all_items(a.python, a.required("other"))));
}

Value remove(Arguments& a, bool must_be_there) {
  const Value item = a.required("element");
  if (!a.self<Dict>().remove(a.python, item) && must_be_there)
    raise_with(a.python, "KeyError", {item});
  return {};
}

constexpr Member of_both[] = {
    {"copy", combined<'|'>, Member::HoldsItems},
    {"union", combined<'|'>, Member::HoldsItems},
    {"intersection", combined<'&'>, Member::HoldsItems},
    {"difference", combined<'-'>, Member::HoldsItems},
    {"symmetric_difference", combined<'^'>, Member::HoldsItems},
    {"issubset", [](Arguments& a) { return with_other(a, "<="); }},
    {"issuperset", [](Arguments& a) { return with_other(a, ">="); }},
    {"isdisjoint", [](Arguments& a) -> Value { return !is_true(a.python, with_other(a, "&")); }},
};

constexpr Member of_frozenset[] = {
    {"__new__", [](Arguments& a) { return make_set(a, "frozenset"); }, Member::HoldsItems},
};

constexpr Member of_set[] = {
    {"__new__", [](Arguments& a) { return make_set(a, "set"); }, Member::HoldsItems},
    {"add",
     [](Arguments& a) {
       a.self<Dict>().set(a.python, a.required("element"), {});
       return Value();
     },
     Member::Mutates | Member::HoldsArguments},
    {"remove", [](Arguments& a) { return remove(a, true); }, Member::Mutates},
    {"discard", [](Arguments& a) { return remove(a, false); }, Member::Mutates},
    {"pop",
     [](Arguments& a) {
       const std::optional<Value> first = Cursor(a.python, a.self()).next();
       if (!first) raise("KeyError", "the set is empty");
       a.self<Dict>().remove(a.python, *first);
       return *first;
     },
     Member::Mutates},
    {"clear",
     [](Arguments& a) {
       a.self<Dict>().clear();
       return Value();
     },
     Member::Mutates},
    {"update", combine<'|'>, Member::Mutates | Member::HoldsItems},
    {"intersection_update", combine<'&'>, Member::Mutates | Member::HoldsItems},
    {"difference_update", combine<'-'>, Member::Mutates},
    {"symmetric_difference_update", combine<'^'>, Member::Mutates | Member::HoldsItems},
};

constexpr Namespace namespaces[] = {
    type("set", of_set),
    type("set", of_both),
    type("frozenset", of_frozenset),
    type("frozenset", of_both),
};

}  // namespace

Namespaces set_namespaces() { return namespaces; }

}  // namespace relax::python

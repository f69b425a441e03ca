// `typing` and `abc`. Annotations are never evaluated, so these serve aliases, bases and `isinstance`.

#include "core/python/iteration.h"
#include "core/python/modules/modules.h"

namespace relax::python {
namespace {

constexpr std::string_view abstract_mark = "__isabstractmethod__";

Value same(Arguments& a) { return a.required("value"); }

Value cast(Arguments& a) {
  a.required("typ");
  return a.required("val");
}

Value mark_abstract(Arguments& a) {
  const Value function = a.required("function");
  function.expect<HasAttributes>("a function").attributes.set(abstract_mark, true);
  return function;
}

bool is_abstract(const Value& member) {
  auto* function =
      (member.as<Descriptor>() ? member.as<Descriptor>()->function : member).as<HasAttributes>();
  return function && function->attributes.find(abstract_mark);
}

Value find_abstract_member(Arguments& a) {
  Class& type = a.required("cls").expect<Class>("a class");
  for (const Class* base : type.order) {
    a.python.spend(base->attributes.size());
    for (const Dict::Entry& entry : base->attributes.entries()) {
      if (is_abstract(entry.value) && is_abstract(*type.find(entry.key.to_text())))
        type.abstract_member = entry.key.to_text();
    }
  }
  return {};
}

constexpr Member abc[] = {{"abstractmethod", mark_abstract}};
constexpr Member of_abc[] = {{"__init_subclass__", find_abstract_member, Member::Static}};

constexpr Member typing[] = {
    {"TYPE_CHECKING", [](Arguments&) -> Value { return false; }, Member::Property},
    {"cast", cast, Member::KeepsUnknown | Member::HoldsArguments},
    {"final", same},
    {"overload", same},
    {"no_type_check", same},
};

// Without the methods that such a class gives, none can derive from it.
template <bool (*holds)(Interpreter&, const Value&)>
constexpr Member checked_by[] = {
    {"__new__", not_supported},
    {"__instancecheck__", [](Arguments& a) -> Value { return holds(a.python, a.required("obj")); },
     Member::Static},
};

bool is_callable(Interpreter& python, const Value& value) { return python.is_callable(value); }
bool is_mapping(Interpreter& python, const Value& value) {
  return python.is_instance(value, "dict");
}
bool is_sequence(Interpreter& python, const Value& value) {
  return value.plain().is_sequence() || value.plain().is_string() || value.as<RangeObject>() ||
         python.is_instance(value, "collections.deque");
}

constexpr Member unchecked[] = {{"__instancecheck__", not_supported, Member::Static}};

constexpr Namespace namespaces[] = {
    module("abc", abc),
    type("abc.ABC", of_abc),
    module("collections.abc"),
    type("collections.abc.Callable", checked_by<is_callable>),
    type("collections.abc.Iterable", checked_by<is_iterable>),
    type("collections.abc.Mapping", checked_by<is_mapping>),
    type("collections.abc.Sequence", checked_by<is_sequence>),
    module("typing", typing),
    type("typing.Generic"),
    type("typing.Protocol", unchecked),
    type("typing.Any", unchecked),
    type("typing.Literal", unchecked),
    type("typing.Optional", unchecked),
    type("typing.Union", unchecked),
    alias("typing.Callable", "collections.abc.Callable"),
    alias("typing.Iterable", "collections.abc.Iterable"),
    alias("typing.Mapping", "collections.abc.Mapping"),
    alias("typing.Sequence", "collections.abc.Sequence"),
    alias("typing.Dict", "dict"),
    alias("typing.List", "list"),
    alias("typing.Set", "set"),
    alias("typing.Tuple", "tuple"),
    alias("typing.Type", "type"),
};

}  // namespace

Namespaces typing_namespaces() { return namespaces; }

}  // namespace relax::python

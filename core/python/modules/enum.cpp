// A member of an enum is an Instance whose state is its value.

#include "core/python/formatting.h"
#include "core/python/iteration.h"
#include "core/python/modules/modules.h"
#include "core/python/operators.h"
#include "core/python/subscripts.h"

namespace relax::python {
namespace {

// Without those that are another name for an earlier one.
List<Value> members_of(Interpreter& python, const Value& type) {
  return python.attribute(type, "_members_").to_items();
}

std::optional<Value> member_for(Interpreter& python, const auto& members, const Value& value) {
  for (const Value& member : members) {
    if (member.is(value) || same_or_equal(python, member.expect<Instance>("a member").state, value))
      return member;
  }
  return std::nullopt;
}

Value make_member(Interpreter& python, Class& type, const Value& name, const Value& value) {
  python.spend(100);
  auto* member = make_object<Instance>(type);
  member->state = value;
  for (const char* base : {"int", "str"}) {
    if (!type.derives_from(python.native_class(base))) continue;
    if (value.class_name() != base)
      unsupported("a member that is not of its enum's type is not supported");
    member->is_its_state = true;
  }
  for (const char* key : {"name", "_name_"}) member->attributes.set(key, name);
  for (const char* key : {"value", "_value_"}) member->attributes.set(key, value);
  if (type.find("__init__")->as<Function>())
    python.call_special(member, "__init__",
                        value.is_tuple() ? all_items(python, value) : Values{value});
  return member;
}

Value make_members(Arguments& a) {
  Interpreter& python = a.python;
  Class& type = a.required("cls").expect<Class>("a class");
  const auto is_a = [&](std::string_view base) {
    return type.derives_from(python.native_class(base));
  };
  if (is_a("float") || is_a("tuple") || type.find("_missing_") ||
      type.find("_generate_next_value_") || type.find("_ignore_"))
    unsupported("this kind of enum is not supported");
  if (is_a("enum.IntEnum")) type.order.insert(type.order.end() - 1, &python.native_class("int"));
  if (is_a("enum.StrEnum")) type.order.insert(type.order.end() - 1, &python.native_class("str"));
  type.metaclass = &python.native_class("enum.EnumType");
  type.is_frozen = true;
  python.spend(100);
  auto* by_name = make_object<Dict>("mappingproxy");
  Values members;
  int64_t highest = 0;
  for (Dict::Entry& entry : type.attributes.entries()) {
    const std::string_view name = entry.key.to_text();
    Value& value = entry.value;
    if (name.starts_with("__") || (name.starts_with('_') && name.ends_with('_')) ||
        value.as<Function>() || value.as<Descriptor>())
      continue;
    if (python.is_instance(value, "enum.auto"))
      value = is_a("enum.StrEnum") ? python.call_method(entry.key, "lower")
                                   : binary(python, "+", highest, 1);
    if (value.is_integer())
      highest = members.empty() ? value.to_int() : std::max(highest, value.to_int());
    const std::optional<Value> earlier = member_for(python, members, value);
    if (!earlier) members.push_back(make_member(python, type, entry.key, value));
    by_name->set(name, earlier.value_or(members.back()));
    type.attributes.set(name, earlier.value_or(members.back()));
  }
  type.attributes.set("_members_", Value::tuple(members));
  type.attributes.set("__members__", by_name);
  type.attributes.set(
      "__new__", closure([&type](Arguments& b) {
        const Value value = b.required("value");
        if (const auto member = member_for(b.python, members_of(b.python, &type), value))
          return *member;
        raise("ValueError", repr_of(b.python, value), " is not a valid ", type.name());
      }));
  return {};
}

std::string full_name(Arguments& a) {
  return cat(a.python.class_of(a.self()).name(), ".",
             a.python.attribute(a.self(), "name").to_text());
}

constexpr Member of_enum[] = {
    {"__new__", not_supported},
    {"__init_subclass__", make_members, Member::Static},
    {"__class_getitem__",
     [](Arguments& a) {
       const Value by_name = a.python.attribute(a.required("cls"), "__members__");
       return item_of(a.python, by_name, a.required("name"));
     },
     Member::Static},
    {"__str__", [](Arguments& a) -> Value { return full_name(a); }},
    {"__repr__",
     [](Arguments& a) -> Value {
       return cat("<", full_name(a), ": ", repr_of(a.python, a.self<Instance>().state), ">");
     }},
    {"__format__",
     [](Arguments& a) -> Value {
       return format_field(a.python, a.self(), "s", a.required("format").to_text());
     }},
};

constexpr Member as_its_value[] = {
    {"__str__", [](Arguments& a) -> Value { return text_of(a.python, a.self<Instance>().state); }},
    {"__format__",
     [](Arguments& a) -> Value {
       return format_field(a.python, a.self<Instance>().state, "", a.required("format").to_text());
     }},
};

constexpr Member of_enum_type[] = {
    {"__iter__", [](Arguments& a) { return Value::tuple(members_of(a.python, a.self())); }},
    {"__reversed__",
     [](Arguments& a) {
       return a.python.call(*a.python.builtin("reversed"),
                            {Value::tuple(members_of(a.python, a.self()))});
     }},
    {"__len__", [](Arguments& a) -> Value { return members_of(a.python, a.self()).size(); }},
    {"__bool__", [](Arguments&) -> Value { return true; }},
    {"__repr__",
     [](Arguments& a) -> Value { return cat("<enum '", a.self<Class>().name(), "'>"); }},
};

Value unique(Arguments& a) {
  const Value type = a.required("enumeration");
  if (length_of(a.python, type) != length_of(a.python, a.python.attribute(type, "__members__")))
    raise("ValueError", type.describe(), " has two names for one value");
  return type;
}

constexpr Member of_auto[] = {{"__init__", do_nothing}};
constexpr Member functions[] = {{"unique", unique}};

constexpr Namespace namespaces[] = {
    module("enum", functions),
    type("enum.auto", of_auto),
    type("enum.Enum", of_enum),
    type("enum.IntEnum", as_its_value, "enum.Enum"),
    type("enum.StrEnum", as_its_value, "enum.Enum"),
    type("enum.EnumType", of_enum_type, "type"),
};

}  // namespace

Namespaces enum_namespaces() { return namespaces; }

}  // namespace relax::python

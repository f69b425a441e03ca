// Named tuples and `deque`. The kinds of dictionary are in builtins/dicts.cpp.

#include "core/python/formatting.h"
#include "core/python/iteration.h"
#include "core/python/modules/modules.h"
#include "core/python/operators.h"
#include "core/python/subscripts.h"

namespace relax::python {
namespace {

constexpr std::string_view named_tuple = "typing.NamedTuple";

// `defaults` are those of the last fields.
Value give_fields(Interpreter& python, Class& type, List<Value> names, const Values& defaults) {
  if (defaults.size() > names.size()) raise("TypeError", "there are more defaults than fields");
  type.is_frozen = true;
  type.attributes.set("_fields", Value::tuple(names));
  type.attributes.set("__new__", {});
  const auto initialise = [names, defaults, &type](Arguments& a) {
    a.callee = type.name();
    Instance& self = a.required("self").expect<Instance>("a named tuple");
    Values items;
    for (const Value& name : names) {
      a.python.spend(1 + a.keywords.size() / 4);
      const size_t left = names.size() - items.size();
      items.push_back(left > defaults.size()
                          ? a.required(name.to_text())
                          : a.given(name.to_text()).value_or(defaults[defaults.size() - left]));
    }
    self.state = Value::tuple(items);
    self.is_its_state = true;
    return Value();
  };
  type.attributes.set("__init__", method(initialise));
  for (size_t i = 0; i < names.size(); ++i) {
    python.spend(1);
    const Value read =
        closure([i](Arguments& a) { return item_of(a.python, a.required("self").plain(), i); });
    type.attributes.set(names[i].to_text(),
                        make_object<Descriptor>(Descriptor::Kind::Property, read));
  }
  return &type;
}

Value make_type(Arguments& a, bool has_types) {
  Interpreter& python = a.python;
  auto* type = make_object<Class>(a.required("typename").to_string(),
                                  std::vector{&python.native_class(named_tuple)});
  type->definition =
      make(Statement{.kind = Statement::Kind::Class, .range = python.place, .name = type->path});
  Value fields = a.required("field_names");
  if (fields.is_string())
    fields = python.call_method(python.call_method(fields, "replace", {",", " "}), "split");
  const Values names = map_each(all_items(python, fields), [&](const Value& field) {
    return has_types ? item_of(python, field, 0) : field;
  });
  return give_fields(python, *type, names, all_items(python, a.get("defaults", Value::tuple({}))));
}

Value take_annotated_fields(Arguments& a) {
  Class& type = a.required("cls").expect<Class>("a class");
  if (type.find("_fields")) return {};
  Values names;
  Values defaults;
  for (const Statement* line : type.annotated) {
    names.push_back(Value::lasting(line->target->text));
    const Value* fallback = type.attributes.find(line->target->text);
    if (!fallback && !defaults.empty())
      raise("TypeError", "the field ", line->target->text,
            " has no default, but follows one that has");
    if (fallback) defaults.push_back(*fallback);
  }
  return give_fields(a.python, type, names, defaults);
}

Dict* by_name(Arguments& a) {
  auto* dict = make_object<Dict>();
  for (const Value& name : a.python.attribute(a.self(), "_fields").to_items())
    dict->set(a.python, name, item_of(a.python, a.self().plain(), dict->size()));
  return dict;
}

Value replace(Arguments& a) {
  Dict& values = *by_name(a);
  for (const auto& change : a.rest_by_name()) {
    if (!values.find(change.name))
      raise("ValueError", a.self().describe(), " has no field ", change.name);
    values.set(change.name, change.value);
  }
  return a.python.call(
      &a.python.class_of(a.self()),
      map_each(values.entries(), [](const Dict::Entry& entry) { return entry.value; }));
}

Value text_of_named(Arguments& a) {
  const auto parts = map_each(by_name(a)->entries(), [&](const Dict::Entry& entry) {
    return cat(entry.key.to_text(), "=", repr_of(a.python, entry.value));
  });
  return cat(a.python.class_of(a.self()).name(), "(", join(parts), ")");
}

constexpr Member of_named_tuple[] = {
    {"__new__", [](Arguments& a) { return make_type(a, true); }},
    {"__init_subclass__", take_annotated_fields, Member::Static},
    {"__repr__", text_of_named},
    {"_asdict", [](Arguments& a) -> Value { return by_name(a); }, Member::HoldsItems},
    {"_replace", replace, Member::KeepsUnknown | Member::HoldsArguments},
    {"_make", not_supported, Member::Static},
};

// A deque's state is a list.
Value& list_of(Arguments& a) { return a.self<Instance>().state; }

Value as_a_list_does(Arguments& a) {
  Arguments rest = a.remaining();
  return a.python.call(a.python.attribute(list_of(a), a.callee), rest);
}

Value make_deque(Arguments& a) {
  list_of(a) = Value::list(all_items(a.python, a.get("iterable", Value::tuple({}))));
  if (a.optional("maxlen")) unsupported("a deque with maxlen is not supported");
  return {};
}

Value has_same_items(Arguments& a) {
  const Value other = a.required("other");
  if (!a.python.is_instance(other, "collections.deque")) return false;
  return binary(a.python, "==", list_of(a), other.expect<Instance>("a deque").state);
}

constexpr int stores = Member::Mutates | Member::KeepsUnknown | Member::HoldsArguments;

constexpr Member of_deque[] = {
    {"__init__", make_deque, Member::Mutates | Member::HoldsItems},
    {"__len__", [](Arguments& a) -> Value { return length_of(a.python, list_of(a)); }},
    {"__iter__", [](Arguments& a) { return list_of(a); }, Member::HoldsItems},
    {"__getitem__",
     [](Arguments& a) { return item_of(a.python, list_of(a), a.required("index").to_int()); },
     Member::HoldsItems},
    {"__setitem__",
     [](Arguments& a) {
       const int64_t index = a.required("index").to_int();
       set_item(a.python, list_of(a), index, a.required("value"));
       return Value();
     },
     stores},
    {"__eq__", has_same_items},
    {"__repr__",
     [](Arguments& a) -> Value { return cat("deque(", repr_of(a.python, list_of(a)), ")"); }},
    {"append", as_a_list_does, stores},
    {"extend", as_a_list_does, Member::Mutates | Member::HoldsItems},
    {"pop", as_a_list_does, Member::Mutates},
    {"clear", as_a_list_does, Member::Mutates},
    {"appendleft",
     [](Arguments& a) { return a.python.call_method(list_of(a), "insert", {0, a.required("x")}); },
     stores},
    {"popleft", [](Arguments& a) { return a.python.call_method(list_of(a), "pop", {0}); },
     Member::Mutates},
};

constexpr Member collections[] = {{"namedtuple", [](Arguments& a) { return make_type(a, false); }}};

constexpr Namespace namespaces[] = {
    module("collections", collections),
    type("collections.deque", of_deque),
    type(named_tuple, of_named_tuple, "tuple"),
};

}  // namespace

Namespaces collections_namespaces() { return namespaces; }

}  // namespace relax::python

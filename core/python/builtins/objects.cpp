// The object model as scripts see it: `object`, `type`, functions, properties and `super`.

#include "core/python/builtins/builtins.h"
#include "core/python/interpreter.h"

namespace relax::python {
namespace {

Dict& own_attributes(const Value& owner) {
  Dict* attributes = known(owner).object() ? owner.object()->own_attributes() : nullptr;
  if (!attributes)
    raise("AttributeError", "the attributes of ", owner.describe(), " cannot be changed");
  if (const auto* type = owner.as<Class>(); type && !type->definition && !contains(type->path, '.'))
    raise("TypeError", type->describe(), " cannot be changed");
  return *attributes;
}

Value set_attribute(Arguments& a) {
  const std::string_view name = a.required("name").to_text();
  const Value value = a.required("value");
  if (name == "__class__" || name == "__dict__") unsupported("setting ", name, " is not supported");
  a.python.spend(steps_per_item + name.size() / letters_per_step);
  if (!set_property(a.python, a.self(), name, value)) own_attributes(a.self()).set(name, value);
  return {};
}

Value remove_attribute(Arguments& a) {
  const Value name = a.required("name");
  if (!own_attributes(a.self()).remove(a.python, name))
    raise("AttributeError", a.self().describe(), " has no attribute ", name.to_text());
  return {};
}

Value attributes_as_dict(Arguments& a) {
  if (a.self().as<Class>()) return not_supported(a);
  return &own_attributes(a.self());
}

constexpr Member object[] = {
    {"__init__", [](Arguments&) { return Value(); }},
    {"__init_subclass__", do_nothing, Member::Static},
    {"__class__", [](Arguments& a) -> Value { return &a.python.class_of(a.self()); },
     Member::Property},
    {"__dict__", attributes_as_dict, Member::Property | Member::HoldsArguments},
    {"__doc__", not_supported, Member::Property},
    {"__module__", not_supported, Member::Property},
    {"__setattr__", set_attribute, Member::KeepsUnknown | Member::Mutates | Member::HoldsArguments},
    {"__delattr__", remove_attribute, Member::Mutates},
};

Value type_of(Arguments& a) {
  const Value value = a.required("object");
  return a.empty() ? &a.python.class_of(value) : a.python.skip_call(*not_supported(a).unknown(), a);
}

// `int | None` is the tuple that `isinstance` takes.
Value unite(Arguments& a) {
  if (a.required("symbol").to_text() != "|") {
    a.ignore_rest();
    return a.python.not_implemented;
  }
  return Value::tuple(map_each(a.rest(), [&](const Value& type) {
    return type.is_none() ? &a.python.class_of(type) : type;
  }));
}

constexpr Member of_type[] = {
    {"__new__", type_of},
    {"__operator__", unite},
    {"__name__", [](Arguments& a) { return Value::lasting(a.self<Class>().name()); },
     Member::Property},
    {"__qualname__", [](Arguments& a) { return Value::lasting(a.self<Class>().qualified_name()); },
     Member::Property},
    {"__mro__",
     [](Arguments& a) {
       return Value::tuple(
           map_each(a.self<Class>().order, [](Class* type) { return Value(type); }));
     },
     Member::Property},
    {"mro", not_supported},
};

Value name_of_function(Arguments& a) {
  if (const auto* native = a.self().as<Native>()) return Value::lasting(native->member.name);
  return a.self().as<Function>() ? Value::lasting(a.self<Function>().def.name) : not_supported(a);
}

constexpr Member function[] = {{"__name__", name_of_function, Member::Property}};

constexpr Member of_method[] = {
    {"__eq__",
     [](Arguments& a) -> Value {
       const auto* other = a.required("other").as<BoundMethod>();
       return other && other->self.is(a.self<BoundMethod>().self) &&
              other->function.is(a.self<BoundMethod>().function);
     }},
};

Value refuse_deleter(Arguments& /*a*/) { unsupported("a property's deleter is not supported"); }

template <Descriptor::Kind kind>
Value describe(Arguments& a) {
  auto* made = make_object<Descriptor>(kind, a.required("fget"));
  if (kind != Descriptor::Kind::Property) return made;
  made->setter = a.get("fset", {});
  if (a.optional("fdel")) refuse_deleter(a);
  a.given("doc");
  return made;
}

constexpr Member property[] = {
    {"__new__", describe<Descriptor::Kind::Property>},
    {"deleter", refuse_deleter},
    {"fget", [](Arguments& a) { return a.self<Descriptor>().function; }, Member::Property},
    {"fset", [](Arguments& a) { return a.self<Descriptor>().setter; }, Member::Property},
    {"getter", not_supported},
    {"setter",
     [](Arguments& a) -> Value {
       auto* copy = make_object<Descriptor>(a.self<Descriptor>());
       copy->setter = a.required("function");
       return copy;
     }},
};

Value make_super(Arguments& a) {
  if (const auto type = a.given("type"))
    return make_object<Super>(type->expect<Class>("a class"), a.required("object"));
  const Value* type = a.python.scope->find("__class__");
  const Value* self = a.python.scope->first_argument();
  if (!type || !self) raise("RuntimeError", "super() must be inside a method");
  return make_object<Super>(type->expect<Class>("a class"), known(*self));
}

constexpr Member functions[] = {
    {"None", [](Arguments&) { return Value(); }, Member::Property},
    {"True", [](Arguments&) -> Value { return true; }, Member::Property},
    {"False", [](Arguments&) -> Value { return false; }, Member::Property},
    {"...", [](Arguments& a) { return a.python.ellipsis; }, Member::Property},
    {"Ellipsis", [](Arguments& a) { return a.python.ellipsis; }, Member::Property},
    {"NotImplemented", [](Arguments& a) { return a.python.not_implemented; }, Member::Property},
    {"staticmethod", describe<Descriptor::Kind::Static>},
    {"classmethod", describe<Descriptor::Kind::OfClass>},
    {"super", make_super},
};

constexpr Namespace namespaces[] = {
    type("object", object),
    type("type", of_type),
    type("function", function),
    type("property", property),
    type("builtin_function", function),
    type("method", of_method),
    module("builtins", functions),
};

}  // namespace

Namespaces object_namespaces() { return namespaces; }

}  // namespace relax::python

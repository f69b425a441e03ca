// The built-in functions that print a value or ask about one.

#include "core/python/builtins/builtins.h"
#include "core/python/exceptions.h"
#include "core/python/formatting.h"
#include "core/python/iteration.h"
#include "core/python/operators.h"

namespace relax::python {
namespace {

Value print(Arguments& a) {
  const Values values = a.rest();
  const Value separator = a.get("sep", " ");
  const Value end = a.get("end", "\n");
  const Value file = a.get("file", {});
  a.given("flush");
  a.finish();
  const auto texts =
      map_each(values, [&](const Value& value) { return text_or_mark(a.python, value); });
  const std::string between = text_or_mark(a.python, separator);
  a.python.spend(4 + values.size() * (1 + between.size() / letters_per_step));
  const std::string text = join(texts, between) + text_or_mark(a.python, end);
  a.python.spend(text.size() / 8);
  if (file.is_none() || file.as<Path>()) {
    a.python.on_print(values, text);
  } else if (!file.unknown()) {
    a.python.call_method(file, "write", {text});
  }
  return file.unknown() ? file : Value();
}

bool is_among(Interpreter& python, const Value& types, FunctionRef<bool(Class&)> matches) {
  if (!types.is_tuple()) return matches(types.expect<Class>("a class, or a tuple of them"));
  const auto nested = python.deeper();
  python.spend(types.items().size());
  return std::ranges::any_of(types.items(),
                             [&](const Value& type) { return is_among(python, type, matches); });
}

Value is_subclass(Arguments& a) {
  const Class& derived = a.required("cls").expect<Class>("a class");
  return is_among(a.python, a.required("classinfo"), [&](Class& type) {
    if (type.find("__instancecheck__") && !type.definition) known(not_supported(a));
    return derived.derives_from(type);
  });
}

// Nothing where there is no such attribute.
std::optional<Value> look_up(Interpreter& python, const Value& owner, std::string_view name) {
  const auto nested = python.deeper();
  if (const auto value = unless_absent(python, [&] { return python.find_attribute(owner, name); }))
    return value;
  // The built-in types do their work without such methods.
  if (name.starts_with("__") && !owner.as<Instance>() && !owner.is_foreign())
    return python.attribute(owner, name);
  return std::nullopt;
}

Value has_attribute(Arguments& a) {
  const Value owner = a.required("obj");
  const std::string_view name = a.required("name").to_text();
  if (name == "__call__") return a.python.is_callable(owner);
  if (name == "__iter__") return is_iterable(a.python, owner);
  if (name == "__len__" && !owner.as<Instance>() && !owner.is_foreign())
    return is_iterable(a.python, owner) && !owner.as<Iterator>();
  const std::optional<Value> value = look_up(a.python, owner, name);
  return value && value->unknown() ? *value : value.has_value();
}

Value get_attribute(Arguments& a) {
  const Value owner = a.required("obj");
  const std::string_view name = a.required("name").to_text();
  const std::optional<Value> fallback = a.given("default");
  return fallback ? look_up(a.python, owner, name).value_or(*fallback)
                  : a.python.attribute(owner, name);
}

Value set_attribute(Arguments& a) {
  const Value owner = a.required("obj");
  const std::string_view name = a.required("name").to_text();
  a.python.set_attribute(owner, name, a.required("value"));
  return {};
}

Value hash(Arguments& a) {
  const Value value = a.required("obj");
  const std::optional<int64_t> number = value.whole_number();
  return number ? *number : hash_of(a.python, value);
}

Value identity(Arguments& a) {
  const Value value = a.required("obj");
  const bool has_one = value.object() || value.is_tuple() || value.is_foreign();
  return has_one ? Value(a.python.serial_number(value)) : not_supported(a);
}

Value exit(Arguments& a) { raise_with(a.python, "SystemExit", a.rest()); }

constexpr Member functions[] = {
    {"print", print, Member::KeepsUnknown},
    {"len", [](Arguments& a) -> Value { return length_of(a.python, a.required("obj")); }},
    {"repr", [](Arguments& a) -> Value { return repr_of(a.python, a.required("obj")); }},
    {"format",
     [](Arguments& a) -> Value {
       const Value value = a.required("value");
       return format_field(a.python, value, "", a.get("format_spec", "").to_text());
     }},
    {"isinstance",
     [](Arguments& a) -> Value {
       const Value value = a.required("obj");
       return is_instance_of(a.python, value, a.required("classinfo"));
     }},
    {"issubclass", is_subclass},
    {"callable", [](Arguments& a) -> Value { return a.python.is_callable(a.required("obj")); }},
    {"hasattr", has_attribute},
    {"getattr", get_attribute, Member::HoldsArguments},
    {"setattr", set_attribute, Member::Mutates | Member::KeepsUnknown | Member::HoldsArguments},
    {"delattr",
     [](Arguments& a) {
       const Value owner = a.required("obj");
       return a.python.call_method(owner, "__delattr__", {a.required("name")});
     },
     Member::Mutates},
    {"vars",
     [](Arguments& a) {
       return a.empty() ? not_supported(a) : a.python.attribute(a.required("obj"), "__dict__");
     },
     Member::HoldsArguments},
    {"hash", hash},
    {"id", identity},
    {"exit", exit},
    {"quit", exit},
    {"__debug__", [](Arguments&) -> Value { return true; }, Member::Property},
};

constexpr Member missing(std::string_view name) { return {name, not_supported, Member::Property}; }

constexpr Member unknowns[] = {
    missing("open"),    missing("input"),       missing("eval"),       missing("exec"),
    missing("compile"), missing("globals"),     missing("locals"),     missing("dir"),
    missing("help"),    missing("breakpoint"),  missing("ascii"),      missing("memoryview"),
    missing("aiter"),   missing("anext"),       missing("__import__"), missing("__file__"),
    missing("__doc__"), missing("__package__"), missing("__spec__"),   missing("__builtins__"),
};

// The last three serve for `isinstance`. Nothing is one.
constexpr Namespace namespaces[] = {
    module("builtins", functions),
    module("builtins", unknowns),
    type("bytes"),
    type("bytearray"),
    type("complex"),
};

}  // namespace

bool is_instance_of(Interpreter& python, const Value& value, const Value& types) {
  return is_among(python, types, [&](Class& type) {
    if (python.class_of(value).derives_from(type)) return true;
    const Value* check = type.definition ? nullptr : type.find("__instancecheck__");
    return check && is_true(python, python.call(Value(*check), {value}));
  });
}

Namespaces function_namespaces() { return namespaces; }

}  // namespace relax::python

#include "core/python/formatting.h"
#include "core/python/iteration.h"
#include "core/python/modules/modules.h"
#include "core/python/operators.h"

namespace relax::python {
namespace {

constexpr std::string_view fields_name = "__dataclass_fields__";

struct Field final : Object {
  std::string_view class_name() const override { return "dataclasses.Field"; }

  std::string_view name;
  std::optional<Value> fallback;
  std::optional<Value> factory;
  bool is_argument = true;
  bool is_shown = true;
  bool is_compared = true;
  std::optional<bool> is_keyword_only;
};
using Fields = std::vector<const Field*>;

struct Options {
  bool has_init;
  bool has_repr;
  bool has_equality;
  bool has_order;
  bool has_hash;
  bool is_frozen;
  bool is_keyword_only;
};

// The dictionary of the fields of a dataclass, or of an instance of one; else null.
const Value* find_fields(Interpreter& python, const Value& value) {
  return (value.as<Class>() ? *value.as<Class>() : python.class_of(value)).find(fields_name);
}

Fields fields_of(Interpreter& python, const Value& value) {
  const Value* fields = find_fields(python, value);
  if (!fields) value.fail_expecting("a dataclass");
  return map_each(
      all_items(python, python.call_method(Value(*fields), "values")),
      [](const Value& field) -> const Field* { return &field.expect<Field>("a field"); });
}

Value make_field(Arguments& a) {
  auto* field = make_object<Field>();
  field->fallback = a.given("default");
  field->factory = a.given("default_factory");
  field->is_argument = a.get("init", true).to_bool();
  field->is_shown = a.get("repr", true).to_bool();
  field->is_compared = a.get("compare", true).to_bool();
  if (const auto flag = a.optional("kw_only")) field->is_keyword_only = flag->to_bool();
  a.given("metadata");
  return a.optional("hash") ? not_supported(a) : field;
}

// The last word of `typing.ClassVar[int]`.
std::string_view head_of(const Node* annotation) {
  return (annotation->kind == Node::Kind::Subscript ? annotation->child(0) : annotation)->text;
}

void collect_fields(Interpreter& python, Class& type, const Options& options) {
  auto* fields = make_object<Dict>("mappingproxy");
  for (size_t i = type.order.size() - 1; i > 0; --i) {
    if (const Value* inherited = type.order[i]->find(fields_name))
      update(python, *fields, Value(*inherited));
  }
  for (const Statement* line : type.annotated) {
    const std::string_view head = head_of(line->annotation);
    if (head == "InitVar" || head == "KW_ONLY")
      unsupported_at(line->range, head, " is not supported");
    if (head == "ClassVar") continue;
    const std::string_view name = line->target->text;
    const Value* given = type.find(name);
    auto* field = make_object<Field>(given && given->as<Field>() ? *given->as<Field>() : Field());
    if (given && !given->as<Field>()) field->fallback = *given;
    if (given && (given->is_list() || (given->as<Dict>() && given->class_name() != "frozenset")))
      raise("ValueError", "the default of ", name, " can change; use field(default_factory=...)");
    field->name = name;
    field->is_keyword_only = field->is_keyword_only.value_or(options.is_keyword_only);
    fields->set(name, field);
    if (field->fallback) {
      type.attributes.set(name, *field->fallback);
    } else {
      type.attributes.remove(python, Value::lasting(name));
    }
  }
  type.attributes.set(fields_name, fields);
}

Value initialise(Arguments& a, const Fields& fields, bool is_frozen) {
  const auto nested = a.python.deeper();
  const Value self = a.required("self");
  std::vector<std::optional<Value>> values(fields.size());
  for (const bool is_keyword_only : {false, true}) {
    if (is_keyword_only && !a.rest().empty())
      raise("TypeError", self.describe(), " is given too many arguments");
    for (size_t i = 0; i < fields.size(); ++i) {
      const Field& field = *fields[i];
      a.python.spend(2 + a.keywords.size() / 4);
      if (!field.is_argument || field.is_keyword_only != is_keyword_only) continue;
      values[i] = field.fallback || field.factory ? a.given(field.name) : a.required(field.name);
    }
  }
  a.finish();
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!values[i])
      values[i] = fields[i]->factory ? a.python.call(*fields[i]->factory) : fields[i]->fallback;
    if (values[i] && is_frozen) {
      self.expect<Instance>("an instance").attributes.set(fields[i]->name, *values[i]);
    } else if (values[i]) {
      a.python.set_attribute(self, fields[i]->name, *values[i]);
    }
  }
  if (!self.unknown()) a.python.call_special(self, "__post_init__");
  return {};
}

Value make_init(const Fields& fields, const Class& type, bool is_frozen) {
  Values factories;
  bool has_default = false;
  for (const Field* field : fields) {
    if (field->factory) factories.push_back(*field->factory);
    if (!field->is_argument || *field->is_keyword_only) continue;
    if (has_default && !field->fallback && !field->factory)
      raise("TypeError", "the field ", field->name, " has no default, but follows one that has");
    has_default = field->fallback || field->factory;
  }
  return method(
      [fields, &type, is_frozen](Arguments& a) {
        a.callee = type.name();
        return initialise(a, fields, is_frozen);
      },
      factories);
}

Value text_of_instance(Interpreter& python, const Value& self, const Fields& fields) {
  std::vector<std::string> parts;
  for (const Field* field : fields) {
    if (field->is_shown)
      parts.push_back(cat(field->name, "=", repr_of(python, python.attribute(self, field->name))));
  }
  return cat(python.class_of(self).qualified_name(), "(", join(parts), ")");
}

Value compared_values(Interpreter& python, const Value& self, const Fields& fields) {
  Values values;
  for (const Field* field : fields) {
    if (field->is_compared) values.push_back(python.attribute(self, field->name));
  }
  return Value::tuple(values);
}

Value comparison(std::string_view symbol, const Fields& fields) {
  return method([symbol, fields](Arguments& a) {
    const Value self = a.required("self");
    const Value other = a.required("other");
    if (&a.python.class_of(self) != &a.python.class_of(other)) return a.python.not_implemented;
    const Value left = compared_values(a.python, self, fields);
    return binary(a.python, symbol, left, compared_values(a.python, other, fields));
  });
}

Value process(Interpreter& python, Class& type, const Options& options) {
  if (!type.definition) raise("TypeError", type.describe(), " cannot become a dataclass");
  collect_fields(python, type, options);
  const Fields fields = fields_of(python, &type);
  python.spend(100 + 20 * fields.size());
  const auto add = [&](bool is_wanted, std::string_view name, const Value& member) {
    const Value* own = type.attributes.find(name);
    if (is_wanted && (!own || own->is_none())) type.attributes.set(name, member);
  };
  Values positional;
  for (const Field* field : fields) {
    if (field->is_argument && field->is_keyword_only != true) positional.emplace_back(field->name);
  }
  add(true, "__match_args__", Value::tuple(positional));
  if (options.has_init) add(true, "__init__", make_init(fields, type, options.is_frozen));
  add(options.has_repr, "__repr__", method([fields](Arguments& a) {
        return text_of_instance(a.python, a.required("self"), fields);
      }));
  add(options.has_equality, "__eq__", comparison("==", fields));
  for (const auto& [name, symbol] :
       {std::pair{"__lt__", "<"}, {"__le__", "<="}, {"__gt__", ">"}, {"__ge__", ">="}})
    add(options.has_order, name, comparison(symbol, fields));
  add(options.has_equality, "__hash__", {});
  add(options.has_hash || (options.has_equality && options.is_frozen), "__hash__",
      method([fields](Arguments& a) -> Value {
        return hash_of(a.python, compared_values(a.python, a.required("self"), fields));
      }));
  for (const char* name : {"__setattr__", "__delattr__"}) {
    add(options.is_frozen, name, method([](Arguments& a) -> Value {
          raise("dataclasses.FrozenInstanceError", a.required("self").describe(), " is frozen");
        }));
  }
  type.is_frozen = options.is_frozen;
  return &type;
}

Value dataclass(Arguments& a) {
  const std::optional<Value> type = a.optional("cls");
  const auto flag = [&](std::string_view name, bool usual) { return a.get(name, usual).to_bool(); };
  const Options options{flag("init", true),    flag("repr", true),         flag("eq", true),
                        flag("order", false),  flag("unsafe_hash", false), flag("frozen", false),
                        flag("kw_only", false)};
  for (const char* unused : {"match_args", "slots", "weakref_slot"}) a.given(unused);
  const Value decorator = closure([options](Arguments& b) {
    const Value given = b.required("cls");
    return given.unknown() ? given : process(b.python, given.expect<Class>("a class"), options);
  });
  return type ? a.python.call(decorator, {*type}) : decorator;
}

// A copy in which each instance of a dataclass has become a dictionary, or a tuple.
Value unfolded(Interpreter& python, const Value& value, bool as_dict) {
  const auto nested = python.deeper();
  const auto unfold = [&](const Value& part) { return unfolded(python, part, as_dict); };
  if (value.is_sequence()) {
    const Values items = map_each(all_items(python, value), unfold);
    return value.is_tuple() ? Value::tuple(items) : Value::list(items);
  }
  const auto* given = value.as<Dict>();
  if (given ? given->is_set() : !value.as<Instance>() || !find_fields(python, value))
    return deep_copy(python, value);
  Dict* dict = given ? copy_of(python, *given) : make_object<Dict>();
  for (const Field* field : given ? Fields() : fields_of(python, value))
    dict->set(field->name, python.attribute(value, field->name));
  for (const Dict::Entry& entry : dict->entries())
    dict->set(python, entry.key, unfold(entry.value));
  return given || as_dict ? dict
                          : Value::tuple(all_items(python, python.call_method(dict, "values")));
}

Value unfold_instance(Arguments& a, bool as_dict) {
  const Value value = a.required("obj");
  if (!value.as<Instance>() || !find_fields(a.python, value))
    value.fail_expecting("an instance of a dataclass");
  return a.empty() ? unfolded(a.python, value, as_dict) : not_supported(a);
}

Value replace(Arguments& a) {
  const Value old = a.required("obj");
  Arguments changes = a.remaining();
  for (const Field* field : fields_of(a.python, old)) {
    a.python.spend(changes.keywords.size() / 4);
    const bool is_changed =
        std::ranges::count(changes.keywords, field->name, &Arguments::Keyword::name) > 0;
    if (field->is_argument && !is_changed)
      changes.keywords.push_back({field->name, a.python.attribute(old, field->name)});
  }
  return a.python.call(&a.python.class_of(old), changes);
}

Value missing(Arguments& a) { return a.python.import_path("dataclasses.MISSING"); }

constexpr Member functions[] = {
    {"dataclass", dataclass},
    {"field", make_field, Member::KeepsUnknown | Member::HoldsArguments},
    {"fields",
     [](Arguments& a) {
       return Value::tuple(
           map_each(fields_of(a.python, a.required("obj")),
                    [](const Field* field) -> Value { return make_object<Field>(*field); }));
     }},
    {"is_dataclass",
     [](Arguments& a) -> Value { return find_fields(a.python, a.required("obj")) != nullptr; }},
    {"asdict", [](Arguments& a) { return unfold_instance(a, true); }},
    {"astuple", [](Arguments& a) { return unfold_instance(a, false); }},
    {"replace", replace, Member::KeepsUnknown | Member::HoldsArguments},
    {"MISSING", [](Arguments&) -> Value { return make_object<Singleton>("MISSING"); },
     Member::Property},
};

constexpr Member of_field[] = {
    {"name", [](Arguments& a) { return Value::lasting(a.self<Field>().name); }, Member::Property},
    {"init", [](Arguments& a) -> Value { return a.self<Field>().is_argument; }, Member::Property},
    {"default", [](Arguments& a) { return a.self<Field>().fallback.value_or(missing(a)); },
     Member::Property},
    {"default_factory", [](Arguments& a) { return a.self<Field>().factory.value_or(missing(a)); },
     Member::Property},
};

constexpr Namespace namespaces[] = {
    module("dataclasses", functions),
    type("dataclasses.Field", of_field),
    type("dataclasses.FrozenInstanceError", {}, "AttributeError"),
};

}  // namespace

Namespaces dataclasses_namespaces() { return namespaces; }

}  // namespace relax::python

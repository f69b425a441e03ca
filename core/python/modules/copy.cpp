// A library's own kind of object is copied by its `__copy__` and `__deepcopy__`.

#include "core/python/iteration.h"
#include "core/python/modules/modules.h"

namespace relax::python {
namespace {

Value shallow_copy(Interpreter& python, const Value& value) {
  if (!value.object() || value.unknown()) return value;
  if (const auto own = python.call_special(value, "__copy__")) return *own;
  if (value.is_list()) return Value::list(all_items(python, value));
  if (const auto* dict = value.as<Dict>()) return copy_of(python, *dict);
  if (const auto* instance = value.as<Instance>()) {
    if (python.is_instance(value, "enum.Enum")) return value;
    python.spend(2 * steps_per_item * instance->attributes.size());
    auto* copy = make_object<Instance>(*instance);
    if (copy->state.is_list()) copy->state = shallow_copy(python, copy->state);
    return copy;
  }
  if (!value.as<MutableObject>()) return value;
  return &python.unknown(cat("copying ", value.describe(), " is not supported"));
}

// `copies` has each by the `id` of its original, as `__deepcopy__` expects.
Value deep_copy(Interpreter& python, const Value& value, Dict& copies) {
  const auto nested = python.deeper(600);
  python.spend(1);
  const auto copy_part = [&](const Value& part) { return deep_copy(python, part, copies); };
  if (value.is_tuple()) return Value::tuple(map_each(value.items(), copy_part));
  if (!value.object() || value.unknown()) return value;
  const Value id = python.serial_number(value);
  if (const Value* earlier = copies.find(python, id)) return *earlier;
  const std::optional<Value> own = python.call_special(value, "__deepcopy__", {&copies});
  const Value copy = own ? *own : shallow_copy(python, value);
  copies.set(python, id, copy);
  if (own || copy.is(value)) return copy;
  if (auto* list = copy.as<ListObject>()) list->items = map_each(Values(list->items), copy_part);
  auto* instance = copy.as<Instance>();
  if (instance) instance->state = copy_part(instance->state);
  if (Dict* dict = instance ? &instance->attributes : copy.as<Dict>()) {
    const std::vector<Dict::Entry> entries = dict->entries();
    dict->clear();
    for (const Dict::Entry& entry : entries) {
      const Value part = copy_part(entry.value);
      dict->set(python, copy_part(entry.key), part);
    }
  }
  return copy;
}

constexpr Member functions[] = {
    {"copy", [](Arguments& a) { return shallow_copy(a.python, a.required("x")); },
     Member::HoldsItems},
    {"deepcopy",
     [](Arguments& a) {
       const Value value = a.required("x");
       return deep_copy(a.python, value,
                        a.get("memo", make_object<Dict>()).expect<Dict>("a dictionary"));
     }},
};

constexpr Namespace namespaces[] = {module("copy", functions)};

}  // namespace

Value deep_copy(Interpreter& python, const Value& value) {
  return value.object() || value.is_tuple() ? deep_copy(python, value, *make_object<Dict>())
                                            : value;
}

Namespaces copy_namespaces() { return namespaces; }

}  // namespace relax::python

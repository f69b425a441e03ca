// `dict`, and its kinds in `collections`.

#include "core/python/builtins/builtins.h"
#include "core/python/exceptions.h"
#include "core/python/iteration.h"
#include "core/python/operators.h"
#include "core/python/subscripts.h"

namespace relax::python {
namespace {

// From a dictionary or pairs, and then from the keywords.
Dict* fill(Dict& dict, Arguments& a) {
  const Values sources = a.rest();
  if (sources.size() > 1) raise("TypeError", a.callee, " takes at most 1 argument without a name");
  if (!sources.empty()) update(a.python, dict, sources[0]);
  for (const auto& keyword : a.rest_by_name()) dict.set(a.python, keyword.name, keyword.value);
  return &dict;
}

template <DictView::Part part>
Value view(Arguments& a) {
  return make_object<DictView>(a.self<Dict>(), part);
}

Value get(Arguments& a) {
  const Value* value = a.self<Dict>().find(a.python, a.required("key"));
  const Value fallback = a.get("default", {});
  return value ? *value : fallback;
}

Value set_default(Arguments& a) {
  const Value key = a.required("key");
  const Value fallback = a.get("default", {});
  if (const Value* value = a.self<Dict>().find(a.python, key)) return *value;
  a.self<Dict>().set(a.python, key, fallback);
  return fallback;
}

Value pop(Arguments& a) {
  const Value key = a.required("key");
  const std::optional<Value> fallback = a.given("default");
  if (const auto value = a.self<Dict>().remove(a.python, key)) return *value;
  if (!fallback) raise_with(a.python, "KeyError", {key});
  return *fallback;
}

Value pop_item(Arguments& a, bool is_last) {
  Dict& dict = a.self<Dict>();
  if (dict.size() == 0) raise("KeyError", "the dictionary is empty");
  const Value key = is_last ? dict.last().key : *Cursor(a.python, &dict).next();
  return Value::tuple({key, dict.remove(a.python, key).value_or(Value())});
}

Value from_keys(Arguments& a, std::string_view type) {
  const Values keys = all_items(a.python, a.required("iterable"));
  const Value value = a.get("value", {});
  auto* dict = make_object<Dict>(type);
  for (const Value& key : keys) dict->set(a.python, key, value);
  return dict;
}

constexpr int stores = Member::KeepsUnknown | Member::Chooses;

constexpr Member of_dict[] = {
    {"__new__", [](Arguments& a) -> Value { return fill(*make_object<Dict>(), a); }, stores},
    {"fromkeys", [](Arguments& a) { return from_keys(a, "dict"); }, Member::Static | stores},
    {"keys", view<DictView::Part::Keys>, Member::HoldsItems},
    {"values", view<DictView::Part::Values>, Member::HoldsItems},
    {"items", view<DictView::Part::Items>, Member::HoldsItems},
    {"get", get, Member::KeepsUnknown | Member::HoldsArguments},
    {"copy", [](Arguments& a) -> Value { return copy_of(a.python, a.self<Dict>()); },
     Member::HoldsItems},
    {"setdefault", set_default, Member::Mutates | Member::KeepsUnknown | Member::HoldsArguments},
    {"pop", pop, Member::Mutates | Member::KeepsUnknown | Member::HoldsArguments},
    {"popitem", [](Arguments& a) { return pop_item(a, true); }, Member::Mutates},
    {"update",
     [](Arguments& a) {
       fill(a.self<Dict>(), a);
       return Value();
     },
     Member::Mutates | stores},
    {"clear",
     [](Arguments& a) {
       a.self<Dict>().clear();
       return Value();
     },
     Member::Mutates},
};

constexpr std::string_view ordered = "collections.OrderedDict";

constexpr Member of_ordered[] = {
    {"__new__", [](Arguments& a) -> Value { return fill(*make_object<Dict>(ordered), a); }, stores},
    {"fromkeys", [](Arguments& a) { return from_keys(a, ordered); }, Member::Static | stores},
    {"popitem", [](Arguments& a) { return pop_item(a, a.get("last", true).to_bool()); },
     Member::Mutates},
};

constexpr Member of_default[] = {
    {"__new__",
     [](Arguments& a) -> Value {
       auto* dict = make_object<Dict>("collections.defaultdict");
       dict->make_missing = a.get("default_factory", {});
       return fill(*dict, a);
     },
     stores},
};

Dict* count_into(Dict& counts, Arguments& a) {
  const auto add = [&](const Value& key, const Value& more) {
    counts.set(a.python, key, binary(a.python, "+", item_of(a.python, &counts, key), more));
  };
  const Value source = a.get("iterable", Value::tuple({}));
  if (const auto* other = source.as<Dict>(); other && !other->is_set()) {
    for (const Dict::Entry& entry : other->entries()) add(entry.key, entry.value);
  } else {
    for (const Value& item : all_items(a.python, source)) add(item, 1);
  }
  for (const auto& keyword : a.rest_by_name()) add(keyword.name, keyword.value);
  return &counts;
}

Value most_common(Arguments& a) {
  const Value count_of = closure([](Arguments& b) { return b.required("pair").items()[1]; });
  const Values pairs = all_items(a.python, view<DictView::Part::Items>(a));
  Values ranked = sorted(a.python, pairs, count_of, true);
  ranked.resize(std::clamp<int64_t>(a.get("n", pairs.size()).to_int(), 0, std::ssize(pairs)));
  return Value::list(std::move(ranked));
}

constexpr Member of_counter[] = {
    {"__new__",
     [](Arguments& a) -> Value { return count_into(*make_object<Dict>("collections.Counter"), a); },
     Member::HoldsItems},
    {"update",
     [](Arguments& a) {
       count_into(a.self<Dict>(), a);
       return Value();
     },
     Member::Mutates | Member::HoldsItems},
    {"most_common", most_common, Member::HoldsItems},
};

constexpr Namespace namespaces[] = {
    type("dict", of_dict),
    type("mappingproxy", {}, "dict"),
    type(ordered, of_ordered, "dict"),
    type("collections.defaultdict", of_default, "dict"),
    type("collections.Counter", of_counter, "dict"),
};

}  // namespace

Namespaces dict_namespaces() { return namespaces; }

}  // namespace relax::python

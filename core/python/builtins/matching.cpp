// What the conditions of pattern_parser.cpp call.

#include "core/python/builtins/builtins.h"
#include "core/python/iteration.h"

namespace relax::python {
namespace {

Value is_sequence(Arguments& a) {
  const Value subject = a.required("subject").plain();
  const int64_t least = a.required("least").to_int();
  const bool takes_more = a.required("stars").to_bool();
  if (!subject.is_sequence() && !subject.as<RangeObject>() &&
      !a.python.is_instance(subject, "collections.deque"))
    return false;
  const int64_t length = length_of(a.python, subject);
  return length == least || (takes_more && length > least);
}

Value middle(Arguments& a) {
  const Values items = all_items(a.python, a.required("subject"));
  const auto first = static_cast<size_t>(a.required("before").to_int());
  const auto after = static_cast<size_t>(a.required("after").to_int());
  Values kept;
  for (size_t i = first; i + after < items.size(); ++i) kept.push_back(items[i]);
  return Value::list(kept);
}

Value has_keys(Arguments& a) {
  auto* dict = a.required("subject").as<Dict>();
  const List<Value> keys = a.required("keys").to_items();
  return dict && !dict->is_set() && std::ranges::all_of(keys, [&](const Value& key) {
           return dict->find(a.python, key) != nullptr;
         });
}

Value without_keys(Arguments& a) {
  Dict* rest = copy_of(a.python, a.required("subject").expect<Dict>("a dictionary"));
  for (const Value& key : a.required("keys").to_items()) rest->remove(a.python, key);
  return rest;
}

// By name or by position, in a tuple that is empty where the subject lacks it.
Value part(Arguments& a) {
  const Value subject = a.required("subject");
  Class& type = a.required("type").expect<Class>("a class");
  Value key = a.required("key");
  if (!key.is_string()) {
    const auto position = static_cast<size_t>(key.to_int());
    const Value* names =
        type.find("__match_args__") ? type.find("__match_args__") : type.find("_fields");
    // In `int(n)`, the part is the subject itself.
    if (!names && position == 0 && !type.definition && !contains(type.path, '.'))
      return Value::tuple({subject});
    if (!names || position >= names->to_items().size())
      raise("TypeError", type.name(), " has too few parts to match by position");
    key = names->to_items()[position];
  }
  const Value missing = a.python.not_implemented;
  const Value found = a.python.call(*a.python.builtin("getattr"), {subject, key, missing});
  return found.is(missing) ? Value::tuple({}) : Value::tuple({found});
}

Value bound(Arguments& a) {
  a.ignore_rest();
  return true;
}

constexpr Member functions[] = {
    {"<bound>", bound, Member::KeepsUnknown},
    {"<is sequence>", is_sequence},
    {"<middle>", middle, Member::HoldsItems},
    {"<has keys>", has_keys},
    {"<without keys>", without_keys, Member::HoldsItems},
    {"<is instance>",
     [](Arguments& a) { return a.python.call(*a.python.builtin("isinstance"), a.rest()); }},
    {"<part>", part, Member::HoldsArguments},
};
constexpr Namespace namespaces[] = {module("builtins", functions)};

}  // namespace

Namespaces matching_namespaces() { return namespaces; }

}  // namespace relax::python

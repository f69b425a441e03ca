#include "core/python/iteration.h"
#include "core/python/modules/modules.h"

namespace relax::python {
namespace {

Value partial(Arguments& a) {
  const Value function = a.required("func");
  Values parts;
  a.for_each([&](const Value& value) { parts.push_back(value); });
  return closure(
      [function, first = a.remaining()](Arguments& later) {
        Arguments all = first;
        for (const Value& value : later.rest()) all.positional.push_back(value);
        for (const auto& keyword : later.rest_by_name()) {
          later.python.spend(all.keywords.size() / 4);
          const auto earlier =
              std::ranges::find(all.keywords, keyword.name, &Arguments::Keyword::name);
          (earlier == all.keywords.end() ? all.keywords.emplace_back() : *earlier) = keyword;
        }
        later.python.spend(all.positional.size() + all.keywords.size());
        return later.python.call(function, all);
      },
      parts);
}

Value reduce(Arguments& a) {
  const Value function = a.required("function");
  Cursor cursor(a.python, a.required("sequence"));
  std::optional<Value> result = a.given("initial");
  while (const auto item = cursor.next())
    result = result ? a.python.call(function, {*result, *item}) : item;
  if (!result) raise("TypeError", "reduce is given no items and no initial value");
  return *result;
}

Value named_after(Interpreter& python, const Value& wrapped, const Value& wrapper) {
  const auto name = python.find_attribute(wrapped, "__name__");
  if (name) python.set_attribute(wrapper, "__name__", *name);
  python.set_attribute(wrapper, "__wrapped__", wrapped);
  return wrapper;
}

Value wraps(Arguments& a) {
  const Value wrapped = a.required("wrapped");
  return closure(
      [wrapped](Arguments& b) { return named_after(b.python, wrapped, b.required("wrapper")); },
      {wrapped});
}

// Remembers the `most` results that were used last.
Value cached(Interpreter& python, const Value& function, int64_t most) {
  auto* results = make_object<Dict>();
  const auto look_up = [function, results, most](Arguments& a) {
    Arguments given = a.remaining();
    Values parts = given.positional;
    for (const auto& keyword : given.keywords)
      parts.push_back(
          Value::tuple({a.python.ellipsis, Value::lasting(keyword.name), keyword.value}));
    if (std::ranges::any_of(parts, &Value::unknown)) return a.python.call(function, given);
    const Value key = Value::tuple(parts);
    std::optional<Value> result = results->remove(a.python, key);
    if (!result) result = a.python.call(function, given);
    results->set(a.python, key, *result);
    if (std::cmp_greater(results->size(), most))
      results->remove(a.python, *Cursor(a.python, results).next());
    return *result;
  };
  const Value wrapper =
      method(look_up, {function, make_object<DictView>(*results, DictView::Part::Values)});
  wrapper.as<Closure>()->attributes.set("cache_clear", closure([results](Arguments&) {
                                          results->clear();
                                          return Value();
                                        }));
  return named_after(python, function, wrapper);
}

Value lru_cache(Arguments& a) {
  constexpr int64_t usual = 128;
  const Value first = a.given("maxsize").value_or(usual);
  if (a.get("typed", false).to_bool()) return not_supported(a);
  if (a.python.is_callable(first)) return cached(a.python, first, usual);
  const int64_t most = first.is_none() ? INT64_MAX : first.to_int();
  return closure([most](Arguments& b) { return cached(b.python, b.required("function"), most); });
}

constexpr Member functools[] = {
    {"partial", partial, Member::KeepsUnknown | Member::HoldsArguments},
    {"reduce", reduce, Member::Calls | Member::HoldsItems},
    {"wraps", wraps, Member::KeepsUnknown},
    {"lru_cache", lru_cache},
    {"cache", [](Arguments& a) { return cached(a.python, a.required("function"), INT64_MAX); }},
    {"cached_property",
     [](Arguments& a) -> Value {
       return make_object<Descriptor>(Descriptor::Kind::Cached, a.required("function"));
     }},
};

constexpr Namespace namespaces[] = {module("functools", functools)};

}  // namespace

Namespaces functools_namespaces() { return namespaces; }

}  // namespace relax::python

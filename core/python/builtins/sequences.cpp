// `tuple`, `list`, `range` and `slice`.

#include "core/python/builtins/builtins.h"
#include "core/python/iteration.h"
#include "core/python/operators.h"
#include "core/python/subscripts.h"

namespace relax::python {
namespace {

Values& items_of_list(Arguments& a) { return a.self<ListObject>().items; }

Values given_items(Arguments& a) {
  const std::optional<Value> source = a.given("iterable");
  return source ? all_items(a.python, *source) : Values();
}

Value count(Arguments& a) {
  const Value wanted = a.required("value");
  int64_t found = 0;
  for (Cursor cursor(a.python, a.self()); const auto item = cursor.next();)
    found += same_or_equal(a.python, *item, wanted) ? 1 : 0;
  return found;
}

Value index(Arguments& a) {
  const Value wanted = a.required("value");
  const Slice slice({a.get("start", {}), a.get("stop", {}), {}});
  const RangeObject positions = slice.positions(length_of(a.python, a.self()));
  Cursor cursor(a.python, a.self());
  std::optional<Value> item;
  for (int64_t i = 0; i < positions.stop && (item = cursor.next()); ++i) {
    if (i >= positions.start && same_or_equal(a.python, *item, wanted)) return i;
  }
  raise("ValueError", a.self().describe(), " does not have this item");
}

Value insert(Arguments& a) {
  Values& items = items_of_list(a);
  const int64_t at =
      Slice({a.required("index").to_int(), {}, {}}).positions(std::ssize(items)).start;
  a.python.spend(steps_per_item + (items.size() - at) / letters_per_step);
  items.insert(items.begin() + at, a.required("object"));
  return {};
}

Value pop(Arguments& a) {
  const Value at = a.given("index").value_or(-1).to_int();
  const Value item = item_of(a.python, a.self(), at);
  remove_item(a.python, a.self(), at);
  return item;
}

Value sort(Arguments& a) {
  const Value key = a.get("key", {});
  // A copy, since `key` may change the list.
  Values items =
      sorted(a.python, all_items(a.python, a.self()), key, a.get("reverse", false).to_bool());
  items_of_list(a) = std::move(items);
  return {};
}

constexpr Member of_sequence[] = {{"count", count}, {"index", index}};

constexpr Member of_tuple[] = {
    {"__new__", [](Arguments& a) { return Value::tuple(given_items(a)); }, Member::HoldsItems},
};

constexpr Member of_list[] = {
    {"__new__", [](Arguments& a) { return Value::list(given_items(a)); }, Member::HoldsItems},
    {"copy", [](Arguments& a) { return Value::list(all_items(a.python, a.self())); },
     Member::HoldsItems},
    {"append",
     [](Arguments& a) {
       items_of_list(a).push_back(a.required("object"));
       return Value();
     },
     Member::Mutates | Member::KeepsUnknown | Member::HoldsArguments},
    {"insert", insert, Member::Mutates | Member::KeepsUnknown | Member::HoldsArguments},
    {"extend",
     [](Arguments& a) {
       in_place(a.python, "+", a.self(), a.required("iterable"));
       return Value();
     },
     Member::Mutates | Member::HoldsItems},
    {"pop", pop, Member::Mutates},
    {"remove",
     [](Arguments& a) {
       // Comparing may have made the list shorter.
       const Value at = index(a);
       if (at.to_int() < std::ssize(items_of_list(a))) remove_item(a.python, a.self(), at);
       return Value();
     },
     Member::Mutates},
    {"clear",
     [](Arguments& a) {
       items_of_list(a).clear();
       return Value();
     },
     Member::Mutates},
    {"reverse",
     [](Arguments& a) {
       a.python.spend(items_of_list(a).size() / 4);
       std::ranges::reverse(items_of_list(a));
       return Value();
     },
     Member::Mutates},
    {"sort", sort, Member::Calls | Member::Mutates},
};

// `stop`, or `start, stop` and perhaps `step`.
std::array<Value, 3> bounds(Arguments& a, const Value& start, const Value& step) {
  const Value first = a.required("stop");
  const std::optional<Value> second = a.given("stop");
  if (!second) return {start, first, step};
  return {first, *second, a.given("step").value_or(step)};
}

Value make_range(Arguments& a) {
  const auto [start, stop, step] = bounds(a, 0, 1);
  const RangeObject numbers{as_index(a.python, start), as_index(a.python, stop),
                            as_index(a.python, step)};
  if (numbers.step == 0) raise("ValueError", "a range's step cannot be zero");
  return make_object<RangeObject>(numbers);
}

constexpr Member of_range[] = {
    {"__new__", make_range},
    {"start", [](Arguments& a) -> Value { return a.self<RangeObject>().start; }, Member::Property},
    {"stop", [](Arguments& a) -> Value { return a.self<RangeObject>().stop; }, Member::Property},
    {"step", [](Arguments& a) -> Value { return a.self<RangeObject>().step; }, Member::Property},
};

constexpr Member of_slice[] = {
    {"__new__", [](Arguments& a) -> Value { return make_object<Slice>(bounds(a, {}, {})); }},
    {"start", [](Arguments& a) { return a.self<Slice>().bounds[0]; }, Member::Property},
    {"stop", [](Arguments& a) { return a.self<Slice>().bounds[1]; }, Member::Property},
    {"step", [](Arguments& a) { return a.self<Slice>().bounds[2]; }, Member::Property},
    {"indices",
     [](Arguments& a) {
       const int64_t size = a.required("length").to_int();
       if (size < 0) raise("ValueError", "a length cannot be negative");
       const RangeObject positions = a.self<Slice>().positions(size);
       return Value::tuple({positions.start, positions.stop, positions.step});
     }},
};

constexpr Namespace namespaces[] = {
    type("tuple", of_tuple),   type("tuple", of_sequence), type("list", of_list),
    type("list", of_sequence), type("range", of_range),    type("range", of_sequence),
    type("slice", of_slice),
};

}  // namespace

Namespaces sequence_namespaces() { return namespaces; }

}  // namespace relax::python

// The built-in functions that go through items.

#include <numeric>

#include "core/python/builtins/builtins.h"
#include "core/python/exceptions.h"
#include "core/python/iteration.h"
#include "core/python/operators.h"
#include "core/python/subscripts.h"

namespace relax::python {
namespace {

using Item = std::optional<Value>;

Value iterate(Arguments& a) {
  const Value source = a.required("iterable");
  if (!a.empty()) return a.python.skip_call(*not_supported(a).unknown(), a);
  if (source.as<Iterator>()) return source;
  const Item own = source.as<Instance>() ? a.python.call_special(source, "__iter__") : Item();
  if (own && (own->as<Iterator>() || own->as<Instance>())) return *own;
  return iterator_over(a.python, own.value_or(source));
}

Value next_item(Interpreter& python, const Value& source, const Item& fallback) {
  if (auto* items = source.as<Iterator>()) {
    if (const Item item = items->next(python)) return *item;
    if (!fallback) raise("StopIteration");
    return *fallback;
  }
  try {
    if (const Item item = python.call_special(source, "__next__")) return *item;
  } catch (const Raised& error) {
    if (!fallback || !is_of_type(python, error, "StopIteration")) throw;
    python.spend_on_throw();
    return *fallback;
  }
  source.fail_expecting("an iterator");
}

Value enumerate(Arguments& a) {
  const Value source = a.required("iterable");
  return iterator(
      [cursor = Cursor(a.python, source),
       count = Value(as_index(a.python, a.get("start", 0)))]() mutable -> Item {
        const Item item = cursor.next();
        if (!item) return std::nullopt;
        return Value::tuple({std::exchange(count, *number_operator("+", count, 1)), *item});
      },
      {source});
}

std::vector<Cursor> cursors_of(Interpreter& python, const Values& sources) {
  return map_each(sources, [&](const Value& source) { return Cursor(python, source); });
}

// The next item of each, up to the first that has ended.
Values next_of_each(std::vector<Cursor>& cursors) {
  Values items;
  items.reserve(cursors.size());
  for (Cursor& cursor : cursors) {
    const Item item = cursor.next();
    if (!item) break;
    items.push_back(*item);
  }
  return items;
}

Value zip(Arguments& a) {
  const Values sources = a.rest();
  const bool is_strict = is_true(a.python, a.get("strict", false));
  return iterator(
      [cursors = cursors_of(a.python, sources), is_strict]() mutable -> Item {
        const Values items = next_of_each(cursors);
        if (items.size() == cursors.size()) return items.empty() ? Item() : Value::tuple(items);
        const auto has_more = [](Cursor& cursor) { return cursor.next().has_value(); };
        if (is_strict &&
            (!items.empty() || std::any_of(cursors.begin() + 1, cursors.end(), has_more)))
          raise("ValueError", "the arguments of zip differ in length");
        return std::nullopt;
      },
      sources);
}

Value map(Arguments& a) {
  const Value function = a.required("function");
  if (a.empty()) a.required("iterable");
  return iterator(
      [&python = a.python, function, cursors = cursors_of(a.python, a.rest())]() mutable -> Item {
        Values items = next_of_each(cursors);
        return items.size() == cursors.size() ? python.call(function, std::move(items)) : Item();
      },
      a.positional);
}

Value filter(Arguments& a) {
  const Value test = a.required("function");
  return iterator(
      [&python = a.python, test, cursor = Cursor(a.python, a.required("iterable"))]() mutable {
        Item item = cursor.next();
        while (item && !is_true(python, test.is_none() ? *item : python.call(test, {*item})))
          item = cursor.next();
        return item;
      },
      a.positional);
}

Value reversed(Arguments& a) {
  Value source = a.required("sequence");
  if (const Item own = a.python.call_special(source, "__reversed__")) return *own;
  if (const auto* dict = source.as<Dict>(); dict && dict->is_set())
    source.fail_expecting("a sequence");
  if (source.as<Dict>() || source.as<DictView>() || source.is_string())
    source = Value::list(all_items(a.python, source));
  return iterator(
      [&python = a.python, source, left = length_of(a.python, source)]() mutable -> Item {
        if (left == 0 || (known(source).is_list() && left > std::ssize(source.items())))
          return std::nullopt;
        return item_of(python, source, --left);
      },
      {source});
}

Value extreme(Arguments& a, std::string_view beats) {
  const Values given = a.rest();
  const Value key = a.get("key", {});
  const Item fallback = given.size() == 1 ? a.given("default") : Item();
  if (given.empty()) a.required("iterable");
  Item best;
  Value best_rank;
  for (Cursor cursor(a.python, given.size() == 1 ? given[0] : Value::tuple(given));
       const Item item = cursor.next();) {
    const Value rank = key.is_none() ? *item : a.python.call(key, {*item});
    if (best && !is_true(a.python, binary(a.python, beats, rank, best_rank))) continue;
    best = item;
    best_rank = rank;
  }
  if (!best && !fallback) raise("ValueError", a.callee, " is given no items");
  return best ? *best : *fallback;
}

Value sum(Arguments& a) {
  Cursor cursor(a.python, a.required("iterable"));
  Value total = a.given("start").value_or(0);
  if (total.is_string()) raise("TypeError", "sum is not for strings; use \"\".join");
  while (const Item item = cursor.next()) total = binary(a.python, "+", total, *item);
  return total;
}

bool has_item_that_is(bool truth, Arguments& a) {
  for (Cursor cursor(a.python, a.required("iterable")); const Item item = cursor.next();) {
    if (is_true(a.python, *item) == truth) return true;
  }
  return false;
}

constexpr Member functions[] = {
    {"iter", iterate, Member::HoldsItems},
    {"next",
     [](Arguments& a) {
       const Value source = a.required("iterator");
       return next_item(a.python, source, a.given("default"));
     },
     Member::Mutates | Member::HoldsArguments},
    {"enumerate", enumerate, Member::HoldsItems},
    {"zip", zip, Member::HoldsItems},
    {"map", map, Member::Calls | Member::HoldsItems},
    {"filter", filter, Member::Calls | Member::HoldsItems},
    {"reversed", reversed, Member::HoldsItems},
    {"sorted",
     [](Arguments& a) {
       const Values items = all_items(a.python, a.required("iterable"));
       const Value key = a.get("key", {});
       return Value::list(sorted(a.python, items, key, a.get("reverse", false).to_bool()));
     },
     Member::Calls | Member::HoldsItems},
    {"min", [](Arguments& a) { return extreme(a, "<"); }, Member::Calls | Member::Chooses},
    {"max", [](Arguments& a) { return extreme(a, ">"); }, Member::Calls | Member::Chooses},
    {"sum", sum, Member::Chooses},
    {"any", [](Arguments& a) -> Value { return has_item_that_is(true, a); }},
    {"all", [](Arguments& a) -> Value { return !has_item_that_is(false, a); }},
};

constexpr Member of_iterator[] = {
    {"__iter__", [](Arguments& a) { return a.self(); }, Member::HoldsItems},
    {"__next__", [](Arguments& a) { return next_item(a.python, a.self(), {}); }, Member::Mutates},
};

constexpr Namespace namespaces[] = {module("builtins", functions), type("iterator", of_iterator)};

}  // namespace

// By merging, since the library's sorts may leave their arrays if a script's order is inconsistent.
Values sorted(Interpreter& python, const Values& items, const Value& key, bool is_reversed) {
  const auto nested = python.deeper();
  const Values ranks =
      key.is_none() ? items
                    : map_each(items, [&](const Value& item) { return python.call(key, {item}); });
  const auto precedes = [&](size_t a, size_t b) {
    return is_reversed ? is_less(python, ranks[b], ranks[a]) : is_less(python, ranks[a], ranks[b]);
  };
  std::vector<size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<size_t> merged = order;
  const auto at = [&](size_t index) { return order.data() + std::min(index, order.size()); };
  for (size_t run = 1; run < order.size(); run *= 2, order.swap(merged)) {
    for (size_t i = 0; i < order.size(); i += 2 * run)
      std::merge(at(i), at(i + run), at(i + run), at(i + 2 * run), &merged[i], precedes);
  }
  return map_each(order, [&](size_t index) { return items[index]; });
}

Namespaces iterator_namespaces() { return namespaces; }

}  // namespace relax::python

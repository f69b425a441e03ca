#include "core/python/container_operators.h"

#include "core/python/formatting.h"
#include "core/python/iteration.h"
#include "core/python/operators.h"

namespace relax::python {
namespace {

Value compare_sequences(Interpreter& python, std::string_view symbol, const Value& a,
                        const Value& b) {
  if (is_equality(symbol) && a.items().size() != b.items().size()) return symbol == "!=";
  for (size_t i = 0; i < std::min(a.items().size(), b.items().size()); ++i) {
    const Value left = a.items()[i];
    const Value right = b.items()[i];
    if (!same_or_equal(python, left, right))
      return is_equality(symbol) ? Value(symbol == "!=") : binary(python, symbol, left, right);
  }
  return *number_operator(symbol, a.items().size(), b.items().size());
}

std::string repeated(std::string_view text, size_t size) {
  std::string all(text.substr(0, size));
  all.reserve(size);
  while (all.size() < size) all.append(all, 0, size - all.size());
  return all;
}

Value repeated(Interpreter& python, const Value& sequence, int64_t times) {
  const auto items = sequence.items();
  const size_t size = sequence.is_string() ? sequence.to_text().size() : items.size();
  const int64_t copies = size == 0 ? 0 : std::max<int64_t>(times, 0);
  const double total = static_cast<double>(copies) * static_cast<double>(size);
  const double steps = sequence.is_string() ? total / letters_per_step : total * steps_per_item;
  python.spend(static_cast<uint64_t>(std::min(steps, 1e18)));
  if (sequence.is_string()) return repeated(sequence.to_text(), copies * size);
  Values all;
  all.reserve(copies * size);
  for (int64_t i = 0; i < copies; ++i) all.insert(all.end(), items.begin(), items.end());
  return sequence.is_tuple() ? Value::tuple(all) : Value::list(std::move(all));
}

std::optional<Value> sequence_operator(Interpreter& python, std::string_view symbol, const Value& a,
                                       const Value& b) {
  if (symbol == "*" && b.whole_number()) return repeated(python, a, b.to_int());
  if (symbol == "%" && a.is_string()) return format_by_percent(python, a.to_text(), b);
  if (a.class_name() != b.class_name()) return std::nullopt;
  if (a.is_string()) {
    python.spend((a.to_text().size() + b.to_text().size()) / letters_per_step);
    if (symbol == "+") return cat(a.to_text(), b.to_text());
    return is_comparison(symbol) ? number_operator(symbol, a.to_text().compare(b.to_text()), 0)
                                 : std::nullopt;
  }
  if (is_comparison(symbol)) return compare_sequences(python, symbol, a, b);
  if (symbol != "+") return std::nullopt;
  python.spend(steps_per_item * (a.items().size() + b.items().size()));
  Values all;
  all.reserve(a.items().size() + b.items().size());
  all.assign(a.items().begin(), a.items().end());
  all.insert(all.end(), b.items().begin(), b.items().end());
  return a.is_tuple() ? Value::tuple(all) : Value::list(std::move(all));
}

// Each key of `a` is in `b` with the same value.
bool is_within(Interpreter& python, const Dict& a, Dict& b) {
  return std::ranges::all_of(a.entries(), [&](const Dict::Entry& entry) {
    const Value* value = b.find(python, entry.key);
    return value && same_or_equal(python, entry.value, Value(*value));
  });
}

bool can_combine(std::string_view symbol, const Dict& a, const Dict& b) {
  if (a.class_name() == "collections.Counter" && a.class_name() == b.class_name())
    unsupported("the operator ", symbol, " between counters is not supported");
  return a.is_set() == b.is_set() &&
         (symbol == "|" || (a.is_set() && (symbol == "&" || symbol == "-" || symbol == "^")));
}

// `a symbol= b`.
void combine(Interpreter& python, std::string_view symbol, Dict& a, Dict& b) {
  for (const Dict::Entry& entry : (symbol == "&" ? a : b).entries()) {
    const bool goes = symbol == "&" ? !b.find(python, entry.key) : symbol != "|";
    const bool was_there = goes && a.remove(python, entry.key);
    if (symbol == "|" || (symbol == "^" && !was_there)) a.set(python, entry.key, entry.value);
  }
}

std::optional<Value> dict_operator(Interpreter& python, std::string_view symbol, Dict& a, Dict& b) {
  python.spend(a.size() + b.size());
  if (can_combine(symbol, a, b)) {
    Dict* result = copy_of(python, a);
    combine(python, symbol, *result, b);
    return result;
  }
  if (a.is_set() != b.is_set()) return std::nullopt;
  if (is_equality(symbol)) {
    const bool has_order =
        a.class_name() == "collections.OrderedDict" && a.class_name() == b.class_name();
    const auto keys = [&](Dict& dict) {
      return Value::list(has_order ? all_items(python, &dict) : Values());
    };
    return (a.size() == b.size() && is_within(python, a, b) &&
            (!has_order || same_or_equal(python, keys(a), keys(b)))) == (symbol == "==");
  }
  if (!a.is_set() || !is_comparison(symbol)) return std::nullopt;
  return number_operator(symbol, a.size(), b.size())->to_bool() &&
         (symbol[0] == '<' ? is_within(python, a, b) : is_within(python, b, a));
}

bool is_like_a_set(const Value& value) {
  return value.as<DictView>() && value.as<DictView>()->part != DictView::Part::Values;
}

// A dictionary's keys or items count as a set, and so does what they are combined with.
std::optional<Value> view_operator(Interpreter& python, std::string_view symbol, const Value& a,
                                   const Value& b) {
  for (const Value& side : {a, b}) {
    const bool is_set = is_like_a_set(side) || (side.as<Dict>() && side.as<Dict>()->is_set());
    if (is_comparison(symbol) ? !is_set : !is_iterable(python, side)) return std::nullopt;
  }
  // Items may hold what cannot be in a set.
  if (is_equality(symbol) && a.class_name() == "dict_items" && b.class_name() == "dict_items")
    return binary(python, symbol, a.as<DictView>()->dict, b.as<DictView>()->dict);
  Dict& left = *set_of(python, all_items(python, a));
  return dict_operator(python, symbol, left, *set_of(python, all_items(python, b)));
}

}  // namespace

bool has_item(Interpreter& python, const Value& container, const Value& item) {
  if (auto* dict = container.as<Dict>()) return dict->find(python, item) != nullptr;
  if (const auto* view = container.as<DictView>(); view && view->part == DictView::Part::Keys)
    return has_item(python, known(view->dict), item);
  if (const auto* numbers = container.as<RangeObject>(); numbers && item.is_integer()) {
    const uint64_t before = RangeObject(numbers->start, item.to_int(), numbers->step).size();
    return before < numbers->size() && numbers->at(before) == item.to_int();
  }
  if (container.plain().is_string()) {
    if (!item.plain().is_string()) raise("TypeError", "only a string can be in a string");
    return find_text(python, container.to_text(), item.to_text()) != std::string_view::npos;
  }
  if (const auto found = python.call_special(container, "__contains__", {item}))
    return is_true(python, *found);
  for (Cursor cursor(python, container); const auto other = cursor.next();) {
    if (same_or_equal(python, *other, item)) return true;
  }
  return false;
}

Value key_of(const RangeObject& numbers) {
  const uint64_t size = numbers.size();
  return Value::tuple({size, size > 0 ? numbers.start : 0, size > 1 ? numbers.step : 0});
}

std::optional<Value> container_operator(Interpreter& python, std::string_view symbol,
                                        const Value& a, const Value& b) {
  const auto nested = python.deeper(700);
  if (is_like_a_set(a) || is_like_a_set(b)) return view_operator(python, symbol, a, b);
  if (a.is_sequence() || a.is_string()) return sequence_operator(python, symbol, a, b);
  if (symbol == "*" && a.whole_number() && (b.is_sequence() || b.is_string()))
    return repeated(python, b, a.to_int());
  if (a.as<Dict>() && b.as<Dict>())
    return dict_operator(python, symbol, *a.as<Dict>(), *b.as<Dict>());
  if (a.as<RangeObject>() && b.as<RangeObject>() && is_equality(symbol))
    return compare_sequences(python, symbol, key_of(*a.as<RangeObject>()),
                             key_of(*b.as<RangeObject>()));
  if (a.as<Slice>() && b.as<Slice>())
    return binary(python, symbol, Value::tuple({a.as<Slice>()->bounds.data(), 3}),
                  Value::tuple({b.as<Slice>()->bounds.data(), 3}));
  return std::nullopt;
}

std::optional<Value> container_in_place(Interpreter& python, std::string_view symbol,
                                        const Value& left, const Value& right) {
  if (auto* list = left.as<ListObject>()) {
    if (symbol == "+" && !right.is_sequence()) {
      // One by one, since a generator may look at the list.
      for (Cursor cursor(python, right); const auto item = cursor.next();) {
        python.spend(steps_per_item);
        list->items.push_back(*item);
      }
    } else if (symbol == "+") {
      const Values more = all_items(python, right);
      python.spend(steps_per_item * more.size());
      list->items.insert(list->items.end(), more.begin(), more.end());
    } else {
      const Value result = binary(python, symbol, left, right);
      if (symbol != "*" || !right.whole_number()) return result;
      list->items = std::move(result.expect<ListObject>("a list").items);
    }
    return left;
  }
  if (auto* dict = left.as<Dict>(); dict && dict->class_name() != "frozenset") {
    if (right.as<Dict>() && can_combine(symbol, *dict, *right.as<Dict>())) {
      combine(python, symbol, *dict, *right.as<Dict>());
      return left;
    }
    if (symbol == "|" && !dict->is_set()) {
      update(python, *dict, right);
      return left;
    }
  }
  return std::nullopt;
}

}  // namespace relax::python

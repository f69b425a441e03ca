#include "core/python/iteration.h"

#include <bit>

#include "core/python/exceptions.h"
#include "core/python/formatting.h"
#include "core/python/skipping.h"
#include "core/python/subscripts.h"
#include "core/support/sorting.h"

namespace relax::python {
namespace {

Dict* dict_in(const Value& value) {
  const auto* view = value.as<DictView>();
  return view ? &Value(view->dict).expect<Dict>("a dictionary") : value.as<Dict>();
}

// Python leaves a set's order open. CPython gives small integers in rising order, and so do we.
std::optional<Value> in_rising_order(Interpreter& python, const Dict& set) {
  python.spend(set.size() * (1 + std::bit_width(set.size())));
  Values items = map_each(set.entries(), [](const Dict::Entry& entry) { return entry.key; });
  if (!std::ranges::all_of(items, &Value::is_integer)) return std::nullopt;
  sort_by(items, &Value::to_int);
  return Value::tuple(items);
}

}  // namespace

std::optional<Value> Iterator::next(Interpreter& python) {
  if (is_running_) raise("ValueError", "this generator is running already");
  if (has_ended_) return std::nullopt;
  const auto nested = python.deeper(scope ? 400 : 900);
  const ScopedValue running(is_running_, true);
  has_ended_ = scope != nullptr;  // An error ends a generator too.
  try {
    const std::optional<Value> item = advance_();
    has_ended_ = !item;
    return item;
  } catch (const NeedsUnknown& error) {
    forget_all(python, {this}, *error.unknown);
    throw;
  }
}

Value iterator(Iterator::Advance advance, Values sources) {
  return make_object<Iterator>(std::move(advance), std::move(sources));
}

Value iterator_over(Interpreter& python, const Value& iterable) {
  return iterator([cursor = Cursor(python, iterable)]() mutable { return cursor.next(); },
                  {iterable});
}

Cursor::Cursor(Interpreter& python, const Value& iterable)
    : python_(&python), source_(known(iterable)) {
  if (source_.is_sequence() || source_.is_string() || source_.as<RangeObject>()) return;
  if (const Dict* dict = dict_in(source_)) {
    size_ = dict->size();
    if (dict->is_set()) source_ = in_rising_order(python, *dict).value_or(source_);
    return;
  }
  if (source_.as<Iterator>()) return;
  if (const auto iterator = python.call_special(iterable, "__iter__")) {
    const auto nested = python.deeper();
    source_ = *iterator;
    if (!iterator->as<Instance>()) *this = Cursor(python, *iterator);
  } else if (iterable.is_derived()) {
    source_ = iterable.plain();
  } else if (!python.class_of(iterable).find("__getitem__")) {
    raise("TypeError", iterable.describe(), " has no items to go through");
  }
}

std::optional<Value> Cursor::next() {
  python_->spend(1);
  if (known(source_).is_sequence()) {
    const auto items = source_.items();
    return position_ < items.size() ? std::optional(items[position_++]) : std::nullopt;
  }
  if (const auto* numbers = source_.as<RangeObject>())
    return position_ < numbers->size() ? std::optional<Value>(numbers->at(position_++))
                                       : std::nullopt;
  if (source_.is_string()) {
    const std::string_view letter = first_letter(source_.to_text().substr(position_));
    position_ += letter.size();
    return letter.empty() ? std::nullopt : std::optional(Value::lasting(letter));
  }
  if (const Dict* dict = dict_in(source_))
    return next_entry(*dict,
                      source_.as<DictView>() ? source_.as<DictView>()->part : DictView::Part::Keys);
  if (auto* iterator = source_.as<Iterator>()) return iterator->next(*python_);
  return next_by_method();
}

std::optional<Value> Cursor::next_entry(const Dict& dict, DictView::Part part) {
  if (dict.size() != size_) raise("RuntimeError", "this changed its size during the loop over it");
  size_t position = position_;
  const Dict::Entry* entry = dict.next(position);
  python_->spend((position - std::exchange(position_, position)) / 8);
  if (!entry) return std::nullopt;
  if (part == DictView::Part::Items) return Value::tuple({entry->key, entry->value});
  return part == DictView::Part::Keys ? entry->key : entry->value;
}

std::optional<Value> Cursor::next_by_method() {
  const bool is_iterator = python_->class_of(source_).find("__next__") != nullptr;
  try {
    if (is_iterator) return python_->call_special(source_, "__next__");
    return known(item_of(*python_, source_, position_++));
  } catch (const Raised& error) {
    if (!is_of_type(*python_, error, is_iterator ? "StopIteration" : "IndexError")) throw;
    python_->spend_on_throw();
    return std::nullopt;
  }
}

Values all_items(Interpreter& python, const Value& iterable, size_t most) {
  const auto* numbers = iterable.as<RangeObject>();
  const uint64_t expected =
      std::min<uint64_t>(most, numbers ? numbers->size() : iterable.items().size());
  python.spend(expected);
  if (iterable.is_sequence())
    return {iterable.items().begin(), iterable.items().begin() + static_cast<ptrdiff_t>(expected)};
  Values items;
  items.reserve(expected);
  for (Cursor cursor(python, iterable); items.size() < most;) {
    const std::optional<Value> item = cursor.next();
    if (!item) break;
    python.spend(expected > 0 ? 0 : steps_per_item);
    items.push_back(*item);
  }
  return items;
}

bool is_iterable(Interpreter& python, const Value& value) {
  return value.plain().is_sequence() || value.plain().is_string() || value.as<RangeObject>() ||
         dict_in(value) || value.as<Iterator>() || python.class_of(value).find("__iter__");
}

int64_t length_of(Interpreter& python, const Value& value) {
  if (value.is_sequence()) return std::ssize(value.items());
  if (value.is_string()) return static_cast<int64_t>(length_of_text(python, value.to_text()));
  if (const Dict* dict = dict_in(value)) return static_cast<int64_t>(dict->size());
  if (const auto* numbers = value.as<RangeObject>()) {
    if (numbers->size() > INT64_MAX) raise("OverflowError", "this range is too long");
    return static_cast<int64_t>(numbers->size());
  }
  if (const auto length = python.call_special(value, "__len__")) {
    if (length->to_int() < 0) raise("ValueError", "a length cannot be negative");
    return length->to_int();
  }
  if (value.is_derived()) return length_of(python, value.plain());
  raise("TypeError", value.describe(), " has no length");
}

Dict* set_of(Interpreter& python, const Values& items, std::string_view type) {
  auto* set = make_object<Dict>(type);
  for (const Value& item : items) set->set(python, item, {});
  return set;
}

Dict* copy_of(Interpreter& python, const Dict& dict) {
  python.spend(2 * steps_per_item * dict.size());
  auto* copy = make_object<Dict>(dict.class_name());
  copy->make_missing = dict.make_missing;
  for (const Dict::Entry& entry : dict.entries()) copy->add(entry.hash, entry.key, entry.value);
  return copy;
}

void update(Interpreter& python, Dict& dict, const Value& source) {
  if (const auto* other = source.as<Dict>(); other && !other->is_set()) {
    for (const Dict::Entry& entry : other->entries()) dict.set(python, entry.key, entry.value);
  } else if (python.class_of(source).find("keys")) {
    for (const Value& key : all_items(python, python.call_method(source, "keys")))
      dict.set(python, key, item_of(python, source, key));
  } else {
    for (Cursor cursor(python, source); const auto item = cursor.next();) {
      const Values pair = all_items(python, *item);
      if (pair.size() != 2) raise("ValueError", "each item must be a key and a value");
      dict.set(python, pair[0], pair[1]);
    }
  }
}

}  // namespace relax::python

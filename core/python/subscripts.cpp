#include "core/python/subscripts.h"

#include "core/python/exceptions.h"
#include "core/python/iteration.h"
#include "core/python/operators.h"
#include "core/python/skipping.h"

namespace relax::python {
namespace {

Values sliced(Interpreter& python, std::span<const Value> items, const Slice& slice) {
  const RangeObject positions = slice.positions(std::ssize(items));
  python.spend(steps_per_item * positions.size());
  Values taken(positions.size());
  for (size_t i = 0; i < taken.size(); ++i) taken[i] = items[positions.at(i)];
  return taken;
}

Value letters_at(Interpreter& python, const Value& text, const Value& index) {
  const auto* slice = index.as<Slice>();
  const std::string_view whole = text.to_text();
  if (length_of(python, text) == std::ssize(whole)) {
    if (!slice) return Value::lasting(whole.substr(position_in(whole.size(), index), 1));
    const RangeObject positions = slice->positions(std::ssize(whole));
    if (positions.step == 1) return Value::lasting(whole.substr(positions.start, positions.size()));
  }
  const Values letters = all_items(python, text);
  if (!slice) return letters[position_in(letters.size(), index)];
  return join(map_each(sliced(python, letters, *slice),
                       [](const Value& letter) { return letter.to_text(); }),
              "");
}

Value numbers_at(Interpreter& python, const Value& range, const Value& index) {
  const RangeObject& numbers = *range.as<RangeObject>();
  const int64_t size = length_of(python, range);
  const auto* slice = index.as<Slice>();
  if (!slice) return numbers.at(position_in(size, index));
  const RangeObject positions = slice->positions(size);
  const int64_t step = binary(python, "*", numbers.step, positions.step).to_int();
  return make_object<RangeObject>(numbers.at(positions.start), numbers.at(positions.stop), step);
}

void set_slice(Interpreter& python, Values& items, const Slice& slice, const Values& others) {
  const RangeObject positions = slice.positions(std::ssize(items));
  python.spend(steps_per_item * others.size() + items.size() / letters_per_step);
  if (positions.step == 1) {
    const auto first = items.begin() + positions.start;
    items.insert(items.erase(first, first + static_cast<ptrdiff_t>(positions.size())),
                 others.begin(), others.end());
    return;
  }
  if (positions.size() != others.size())
    raise("ValueError", "this slice has ", counted(positions.size(), "item"), ", but is given ",
          others.size());
  for (size_t i = 0; i < others.size(); ++i) items[positions.at(i)] = others[i];
}

void remove_positions(Interpreter& python, Values& items, const RangeObject& positions) {
  const uint64_t count = positions.size();
  if (count == 0) return;
  const auto rising = [&](uint64_t i) {
    return items.begin() + positions.at(positions.step > 0 ? i : count - 1 - i);
  };
  python.spend(count + (items.end() - rising(0)) / letters_per_step);
  auto kept = rising(0);
  for (uint64_t i = 0; i < count; ++i)
    kept = std::copy(rising(i) + 1, i + 1 < count ? rising(i + 1) : items.end(), kept);
  items.erase(kept, items.end());
}

}  // namespace

uint64_t position_in(uint64_t size, const Value& index) {
  const auto given = known(index).whole_number();
  if (!given && index.as<Instance>() && index.as<Instance>()->type->find("__index__"))
    unsupported("an index that has only __index__ is not supported");
  if (!given) raise("TypeError", "an index must be an integer, but this is ", index.describe());
  const int64_t position = *given < 0 ? *given + static_cast<int64_t>(size) : *given;
  if (position < 0 || std::cmp_greater_equal(position, size))
    raise("IndexError", "there is no item ", *given, " among ", size);
  return position;
}

Value item_of(Interpreter& python, const Value& owner, const Value& index) {
  // As in `list[int]`, it is a type's annotation.
  if (auto* type = owner.as<Class>(); type && !type->find("__class_getitem__")) return owner;
  if (Unknown* cause = owner.unknown() ? owner.unknown() : index.unknown()) {
    // The item may be changed under its new name.
    forget_all(python, {owner.unknown() ? Value() : owner}, *cause, Use::Items);
    return cause->derived();
  }
  if (owner.is_sequence()) {
    const auto* slice = index.as<Slice>();
    if (!slice) return owner.items()[position_in(owner.items().size(), index)];
    Values items = sliced(python, owner.items(), *slice);
    return owner.is_tuple() ? Value::tuple(items) : Value::list(std::move(items));
  }
  if (auto* dict = owner.as<Dict>(); dict && !dict->is_set()) {
    if (const Value* value = dict->find(python, index)) return *value;
    if (dict->class_name() == "collections.Counter") return 0;
    if (dict->make_missing.is_none()) raise_with(python, "KeyError", {index});
    const Value made = python.call(Value(dict->make_missing));
    dict->set(python, index, made);
    return made;
  }
  if (owner.is_string()) return letters_at(python, owner, index);
  if (owner.as<RangeObject>()) return numbers_at(python, owner, index);
  if (auto* type = owner.as<Class>()) {
    const Value lookup = *type->find("__class_getitem__");
    return python.call(lookup.as<Descriptor>() ? lookup.as<Descriptor>()->function : lookup,
                       {owner, index});
  }
  if (const auto item = python.call_special(owner, "__getitem__", {index})) return *item;
  if (owner.is_derived()) return item_of(python, owner.plain(), index);
  raise("TypeError", owner.describe(), " cannot be indexed");
}

void set_item(Interpreter& python, const Value& owner, const Value& index, const Value& value) {
  if (Unknown* cause = owner.unknown() ? owner.unknown() : index.unknown()) {
    ++python.unknown_stores;
    return forget_all(python, {owner, index, value}, *cause);
  }
  python.escaped.note_store();
  if (auto* list = owner.as<ListObject>()) {
    if (const auto* slice = index.as<Slice>())
      return set_slice(python, list->items, *slice, all_items(python, value));
    list->items[position_in(list->items.size(), index)] = value;
  } else if (auto* dict = owner.as<Dict>(); dict && !dict->is_set()) {
    dict->set(python, index, value);
  } else if (!python.call_special(owner, "__setitem__", {index, value})) {
    raise("TypeError", "the items of ", owner.describe(), " cannot be set");
  }
}

void remove_item(Interpreter& python, const Value& owner, const Value& index) {
  if (Unknown* cause = owner.unknown() ? owner.unknown() : index.unknown())
    return forget_all(python, {owner}, *cause);
  if (auto* list = owner.as<ListObject>()) {
    Values& items = list->items;
    const auto* slice = index.as<Slice>();
    const auto first = slice ? 0 : static_cast<int64_t>(position_in(items.size(), index));
    const RangeObject positions =
        slice ? slice->positions(std::ssize(items)) : RangeObject(first, first + 1, 1);
    remove_positions(python, items, positions);
  } else if (auto* dict = owner.as<Dict>(); dict && !dict->is_set()) {
    if (!dict->remove(python, index) && dict->class_name() != "collections.Counter")
      raise_with(python, "KeyError", {index});
  } else if (!python.call_special(owner, "__delitem__", {index})) {
    raise("TypeError", "the items of ", owner.describe(), " cannot be deleted");
  }
}

}  // namespace relax::python

#include "core/python/iteration.h"
#include "core/python/modules/modules.h"
#include "core/python/operators.h"

namespace relax::python {
namespace {

using Item = std::optional<Value>;
using Choice = std::vector<size_t>;

// The tuples with an item of each pool, in order. `fits` says whether the last position of a choice
// may follow the others.
Value choices(Arguments& a, const Values& pools, bool (*fits)(const Choice&)) {
  return iterator(
      [&python = a.python, pools, fits, choice = Choice(), has_begun = false]() mutable -> Item {
        // Goes on to the next position, in the last pool that has one.
        bool moves = std::exchange(has_begun, true);
        while (moves || choice.size() < pools.size()) {
          python.spend(1 + choice.size() / letters_per_step);
          if (moves && choice.empty()) return std::nullopt;
          if (moves) {
            ++choice.back();
          } else {
            choice.push_back(0);
          }
          const bool is_past = choice.back() >= pools[choice.size() - 1].items().size();
          if (is_past) choice.pop_back();
          moves = is_past || !fits(choice);
        }
        Values items;
        for (const size_t position : choice) items.push_back(pools[items.size()].items()[position]);
        return Value::tuple(items);
      },
      pools);
}

Value pool_of(Interpreter& python, const Value& source) {
  return Value::tuple(all_items(python, source));
}

Values repeated(Interpreter& python, const Values& pools, const Value& times) {
  if (times.to_int() < 0) raise("ValueError", "this count cannot be negative");
  return all_items(python, binary(python, "*", Value::list(pools), times));
}

Value product(Arguments& a) {
  const Values pools =
      map_each(a.rest(), [&](const Value& source) { return pool_of(a.python, source); });
  return choices(a, repeated(a.python, pools, a.get("repeat", 1)),
                 [](const Choice&) { return true; });
}

Value permutations(Arguments& a) {
  const Value pool = pool_of(a.python, a.required("iterable"));
  return choices(
      a, repeated(a.python, {pool}, a.get("r", pool.items().size())),
      [](const Choice& choice) { return std::ranges::count(choice, choice.back()) == 1; });
}

Value combinations(Arguments& a) {
  const Value pool = pool_of(a.python, a.required("iterable"));
  return choices(a, repeated(a.python, {pool}, a.required("r")), [](const Choice& choice) {
    return choice.size() == 1 || choice.end()[-2] < choice.back();
  });
}

Value chain(Interpreter& python, const Value& sources, Values parts) {
  return iterator(
      [&python, outer = Cursor(python, sources),
       inner = Cursor(python, Value::tuple({}))]() mutable -> Item {
        while (true) {
          if (const Item item = inner.next()) return item;
          const Item source = outer.next();
          if (!source) return std::nullopt;
          inner = Cursor(python, *source);
        }
      },
      std::move(parts));
}

Value count(Arguments& a) {
  const Value start = a.get("start", 0);
  return iterator([&python = a.python, next = start, step = a.get("step", 1)]() mutable -> Item {
    return std::exchange(next, binary(python, "+", next, step));
  });
}

Value repeat(Arguments& a) {
  const Value item = a.required("object");
  return iterator(
      [item, left = std::max<int64_t>(a.get("times", INT64_MAX).to_int(), 0)]() mutable {
        return left-- > 0 ? item : Item();
      },
      {Value::tuple({item})});
}

Value slice(Arguments& a) {
  const Value source = a.required("iterable");
  const Value bounds = a.python.call(&a.python.native_class("slice"), a.rest());
  for (const Value& bound : bounds.expect<Slice>("a slice").bounds) {
    if (!bound.is_none() && bound.to_int() < 0)
      raise("ValueError", "islice takes no negative number");
  }
  return iterator(
      [cursor = Cursor(a.python, source), wanted = bounds.as<Slice>()->positions(INT64_MAX),
       at = int64_t{0}]() mutable -> Item {
        while (at < std::max(wanted.start, wanted.stop)) {
          const Item item = cursor.next();
          const int64_t offset = at++ - wanted.start;
          if (!item || (offset >= 0 && offset % wanted.step == 0)) return item;
        }
        return std::nullopt;
      },
      {source});
}

Value accumulate(Arguments& a) {
  const Value source = a.required("iterable");
  const Value function = a.get("func", a.python.import_path("operator.add"));
  const Item initial = a.optional("initial");
  return iterator(
      [&python = a.python, cursor = Cursor(a.python, source), function, initial = Item(initial),
       total = Item()]() mutable -> Item {
        const Item item = initial ? std::exchange(initial, std::nullopt) : cursor.next();
        return total = item && total ? python.call(function, {*total, *item}) : item;
      },
      {source, function, Value::tuple({initial.value_or(Value())})});
}

Value zip_longest(Arguments& a) {
  Values sources = a.rest();
  auto cursors = map_each(sources, [&](const Value& source) { return Cursor(a.python, source); });
  const Value filling = a.get("fillvalue", {});
  sources.push_back(Value::tuple({filling}));
  return iterator(
      [cursors, filling]() mutable -> Item {
        Values items;
        bool has_any = false;
        for (Cursor& cursor : cursors) {
          const Item item = cursor.next();
          has_any = has_any || item;
          items.push_back(item.value_or(filling));
        }
        return has_any ? Value::tuple(items) : Item();
      },
      sources);
}

Value pairwise(Arguments& a) {
  const Value source = a.required("iterable");
  return iterator(
      [cursor = Cursor(a.python, source), last = Item()]() mutable -> Item {
        const Item first = last ? last : cursor.next();
        last = first ? cursor.next() : Item();
        return last ? Value::tuple({*first, *last}) : Item();
      },
      {source});
}

Value cycle(Arguments& a) {
  const Value source = a.required("iterable");
  return iterator(
      [cursor = std::optional(Cursor(a.python, source)), seen = Values(),
       next = size_t{0}]() mutable -> Item {
        if (const Item item = cursor ? cursor->next() : Item()) return seen.emplace_back(*item);
        cursor.reset();
        return seen.empty() ? Item() : seen[next++ % seen.size()];
      },
      {source});
}

Value starmap(Arguments& a) {
  const Value function = a.required("function");
  const Value source = a.required("iterable");
  return iterator(
      [&python = a.python, function, cursor = Cursor(a.python, source)]() mutable -> Item {
        const Item item = cursor.next();
        return item ? python.call(function, all_items(python, *item)) : item;
      },
      {function, source});
}

// Each group is gathered at once.
Value groupby(Arguments& a) {
  const Value source = a.required("iterable");
  const Value key = a.get("key", {});
  return iterator(
      [&python = a.python, key, cursor = Cursor(a.python, source), group = Values(),
       label = Value()]() mutable -> Item {
        while (true) {
          const Item item = cursor.next();
          const Value own =
              item && !key.is_none() ? python.call(key, {*item}) : item.value_or(Value());
          Item ended;
          if (!group.empty() && !(item && same_or_equal(python, label, own)))
            ended =
                Value::tuple({label, iterator_over(python, Value::list(std::exchange(group, {})))});
          if (group.empty()) label = own;
          if (item) group.push_back(*item);
          if (ended || !item) return ended;
        }
      },
      {source, key});
}

constexpr Member itertools[] = {
    {"pairwise", pairwise, Member::HoldsItems},
    {"cycle", cycle, Member::HoldsItems},
    {"starmap", starmap, Member::Calls | Member::HoldsItems},
    {"groupby", groupby, Member::Calls | Member::HoldsItems},
    {"product", product, Member::HoldsItems},
    {"permutations", permutations, Member::HoldsItems},
    {"combinations", combinations, Member::HoldsItems},
    {"count", count},
    {"repeat", repeat, Member::HoldsArguments},
    {"islice", slice, Member::HoldsItems},
    {"accumulate", accumulate, Member::Calls | Member::HoldsItems},
    {"zip_longest", zip_longest, Member::HoldsItems},
};

constexpr Member of_chain[] = {
    {"__new__", [](Arguments& a) { return chain(a.python, Value::tuple(a.rest()), a.positional); },
     Member::HoldsItems},
    {"from_iterable",
     [](Arguments& a) { return chain(a.python, a.required("iterable"), a.positional); },
     Member::Static | Member::HoldsItems},
};

constexpr Namespace namespaces[] = {module("itertools", itertools),
                                    type("itertools.chain", of_chain)};

}  // namespace

Namespaces itertools_namespaces() { return namespaces; }

}  // namespace relax::python

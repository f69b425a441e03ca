// The functions of Python itself that people compute sizes and lists with.

#include <array>
#include <cmath>

#include "core/script/read/evaluator.h"

namespace relax::script {
namespace {

// The integers from `start` towards `stop`, which is left out.
std::vector<Value> steps_between(int64_t start, int64_t stop, int64_t step,
                                 FunctionRef<Value(int64_t)> value_at) {
  if (step == 0) fail("a step cannot be 0");
  std::vector<Value> values;
  for (int64_t at = start; step > 0 ? at < stop : at > stop;) {
    values.push_back(value_at(at));
    if (__builtin_add_overflow(at, step, &at)) break;
  }
  return values;
}

Value python_range(Evaluator& evaluator, Arguments& arguments) {
  const int64_t first = arguments.required("start").to_int();
  const auto second = arguments.optional("stop");
  const int64_t step = arguments.get("step", 1).to_int();
  return Items{
      steps_between(second ? first : 0, second ? second->to_int() : first, step, [&](int64_t at) {
        evaluator.count_expanded(1);
        return Value(at);
      })};
}

Value zipped(const std::vector<List<Value>>& columns) {
  if (columns.empty()) return Items{};
  const auto length = std::ssize(*std::ranges::min_element(columns, {}, &List<Value>::size));
  return Items{steps_between(0, length, 1, [&](int64_t row) {
    return Value(Items{map_each(columns, [&](List<Value> column) { return column[row]; })});
  })};
}

Value extreme(Arguments& arguments) {
  const std::vector<Value> given = arguments.rest();
  const List<Value> values = given.size() == 1 ? sequence_in(given[0]) : given;
  if (values.empty()) fail(arguments.callee(), " needs at least one value");
  Value best = values[0];
  for (const Value& value : values) {
    if (!value.is_number())
      fail(arguments.callee(), " takes plain numbers; use T.", arguments.callee());
    if (apply_binary(arguments.callee() == "min" ? "<" : ">", value, best, {}).to_bool())
      best = value;
  }
  return best;
}

Value truncated(const Value& value) {
  if (!value.as<double>()) return value.to_int();
  if (!(std::fabs(*value.as<double>()) < 0x1p63))
    unsupported("an integer past 64 bits is not supported");
  return static_cast<int64_t>(*value.as<double>());
}

}  // namespace

List<Value> sequence_in(const Value& value) {
  if (const auto* items = value.as<Items>()) return items->values;
  const StructInfo type = value.as<Expr>() ? value.to_expr()->sinfo : nullptr;
  if (!type || !type->is_tuple()) value.fail_expecting("a tuple or a list");
  return steps_between(0, std::ssize(type->fields), 1, [&](int64_t index) {
    return Value(Expr{tuple_item(value.to_expr(), static_cast<size_t>(index))});
  });
}

Value slice_of(const Value& sequence, const std::vector<Value>& bounds) {
  const auto* items = sequence.as<Items>();
  if (!items) unsupported("slicing ", sequence.describe(), " is not supported");
  const int64_t length = std::ssize(items->values);
  const int64_t step = bounds[2].is_none() ? 1 : bounds[2].to_int();
  const int64_t lowest = step < 0 ? -1 : 0;
  const auto position = [&](const Value& bound, bool is_low) {
    if (bound.is_none()) return is_low ? lowest : lowest + length;
    return std::clamp(bound.to_int() + (bound.to_int() < 0 ? length : 0), lowest, lowest + length);
  };
  const int64_t start = position(bounds[0], step > 0);
  return Items{steps_between(start, position(bounds[1], step < 0), step,
                             [&](int64_t at) { return items->values[at]; }),
               items->is_list};
}

bool is_python_builtin(std::string_view name) {
  static constexpr std::array<std::string_view, 12> builtins{"enumerate", "float", "int",   "len",
                                                             "list",      "max",   "min",   "range",
                                                             "reversed",  "sum",   "tuple", "zip"};
  return contains(builtins, name);
}

Value call_python_builtin(Evaluator& evaluator, Arguments& arguments) {
  const std::string_view name = arguments.callee();
  if (name == "float") return float_from(arguments.required("x"));
  if (name == "int") return truncated(arguments.required("x"));
  if (name == "range") return python_range(evaluator, arguments);
  if (name == "min" || name == "max") return extreme(arguments);
  if (name == "zip") return zipped(map_each(arguments.rest(), sequence_in));
  const List<Value> items = sequence_in(arguments.required("iterable"));
  if (name == "len") return static_cast<int64_t>(items.size());
  evaluator.count_expanded(items.size());
  if (name == "reversed") return slice_of(Items{items}, {{}, {}, -1});
  if (name == "enumerate")
    return zipped(
        {steps_between(0, std::ssize(items), 1, [](int64_t at) { return Value(at); }), items});
  if (name != "sum") return Items{items, name == "list"};
  Value total = arguments.get("start", 0);
  for (const Value& item : items) total = apply_binary("+", total, item, evaluator.whole_dtype);
  return total;
}

}  // namespace relax::script

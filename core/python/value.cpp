#include "core/python/value.h"

#include <bit>

#include "core/python/containers.h"
#include "core/support/limits.h"

namespace relax::python {

std::string Object::describe() const {
  const std::string_view name = class_name().substr(class_name().rfind('.') + 1);
  return cat(contains(std::string_view("aeiouAEIOU"), name[0]) ? "an " : "a ", name);
}

Value Value::lasting(std::string_view text) {
  Value value;
  value.held_ = text;
  return value;
}

Value Value::tuple(List<Value> items) {
  Value value;
  value.held_ = items;
  return value;
}

Value Value::list(Values items) { return make_object<ListObject>(std::move(items)); }

bool Value::is_list() const { return as<ListObject>() != nullptr; }

const Value& Value::plain() const {
  const Value* held = object() && !unknown() ? object()->plain() : nullptr;
  return held ? *held : *this;
}

bool Value::is(const Value& other) const {
  if (held_.index() != other.held_.index()) return false;
  if (is_foreign()) return std::get<Handle>(held_) == std::get<Handle>(other.held_);
  if (is_string()) return to_text() == other.to_text();
  if (is_integer()) return to_int() == other.to_int();
  if (as<double>())
    return std::bit_cast<uint64_t>(to_float()) == std::bit_cast<uint64_t>(other.to_float());
  return identity() == other.identity() && (!is_tuple() || items().size() == other.items().size());
}

size_t Value::identity() const {
  if (const auto* handle = std::get_if<Handle>(&held_)) return handle->identity();
  if (is_tuple()) return reinterpret_cast<uintptr_t>(items().data());
  return reinterpret_cast<uintptr_t>(object());
}

std::string_view Value::class_name() const {
  if (const auto* handle = std::get_if<Handle>(&held_)) return handle->class_name();
  static constexpr std::array<std::string_view, object_index> names{"NoneType", "bool", "int",
                                                                    "float",    "str",  "tuple"};
  return object() ? object()->class_name() : names[held_.index()];
}

std::string Value::describe() const {
  if (const auto* handle = std::get_if<Handle>(&held_)) return handle->describe();
  static constexpr std::array<const char*, object_index> kinds{"None",    "a bool",   "an integer",
                                                               "a float", "a string", "a tuple"};
  return object() ? object()->describe() : kinds[held_.index()];
}

void Value::fail_expecting(std::string_view wanted) const {
  fail_on_argument(range, cat("expected ", wanted, ", but this is ", known(*this).describe()));
}

std::optional<int64_t> Value::whole_number() const {
  if (const auto* number = as<int64_t>()) return *number;
  if (const auto* flag = as<bool>()) return *flag ? 1 : 0;
  if (const auto* handle = std::get_if<Handle>(&held_)) return handle->whole_number();
  return plain().is_integer() ? plain().whole_number() : std::nullopt;
}

bool Value::to_bool() const {
  if (!is_integer()) fail_expecting("True or False");
  return to_int() != 0;
}

int64_t Value::to_int() const {
  if (const auto number = whole_number()) return *number;
  fail_expecting("an integer");
}

double Value::to_float() const {
  if (const auto* number = as<double>()) return *number;
  if (const auto number = whole_number()) return static_cast<double>(*number);
  fail_expecting("a number");
}

std::string_view Value::to_text() const {
  return (plain().is_string() ? plain() : *this).expect<std::string_view>("a string");
}

std::span<const Value> Value::items() const {
  if (const auto* list = as<ListObject>()) return list->items;
  const auto* items = plain().as<List<Value>>();
  return items ? std::span(items->begin(), items->size()) : std::span<const Value>();
}

List<Value> Value::to_items() const {
  if (const auto* items = plain().as<List<Value>>()) return *items;
  if (const auto* list = as<ListObject>()) return list->items;
  const auto* numbers = known(*this).as<RangeObject>();
  if (!numbers) return {*this};
  if (numbers->size() > limits::tree_nodes)
    fail_at(range, "this value is past the limit of ", limits::tree_nodes, " items");
  Values items(numbers->size());
  for (size_t i = 0; i < items.size(); ++i) items[i] = numbers->at(i);
  return items;
}

Unknown* Unknown::standing_for(const Value& value) const {
  auto* copy = make_object<Unknown>(*this);
  copy->unknown = copy;
  copy->stand_in =
      value.object() == value.unknown() && value.unknown() ? value.unknown()->stand_in : value;
  if (!value.is_none()) copy->alias = value.unknown() ? value.unknown()->alias : value;
  return copy;
}

NeedsUnknown::NeedsUnknown(Unknown& unknown, std::optional<SourceRange> use)
    : Diagnostic(unknown.cause), unknown(&unknown) {
  if (!unknown.is_mistake && !unknown.explains_itself)
    message += ", and its value is needed; write the value out";
  if (use && use != range) related.emplace_back(Severity::Note, use, "it is needed here");
}

Raised::Raised(std::string_view type, std::string text, Value exception)
    : Diagnostic(Severity::Error, {}, cat(type, text.empty() ? "" : ": ", text)),
      type(type),
      text(std::move(text)),
      exception(exception) {}

void throw_raised(std::string_view type, std::string text) { throw Raised(type, std::move(text)); }

void fail_on_argument(std::optional<SourceRange> range, std::string text) {
  Raised error("TypeError", std::move(text));
  error.message = error.text;
  error.range = range;
  throw error;
}

const Value& known(const Value& value) {
  if (Unknown* unknown = value.unknown()) throw NeedsUnknown(*unknown, value.range);
  return value;  // NOLINT(bugprone-return-const-ref-from-parameter): callers use it at once
}

}  // namespace relax::python

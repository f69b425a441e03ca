#include "core/python/exceptions.h"

#include "core/python/formatting.h"

namespace relax::python {
namespace {

// What a native function's refusal is to Python.
constexpr std::string_view native_error = "Error";

}  // namespace

void raise_value(Interpreter& python, const Value& exception) {
  const SourceRange place = python.place;
  known(exception);
  const Value instance = exception.as<Class>() ? python.call(exception) : exception;
  if (!python.is_instance(instance, "BaseException"))
    raise("TypeError", instance.describe(), " is not an exception");
  if (python.handling && python.handling->exception.is(instance)) throw Raised(*python.handling);
  Raised raised(python.class_of(instance).name(), text_or_mark(python, instance), instance);
  raised.range = place;
  throw raised;
}

void raise_with(Interpreter& python, std::string_view type, Values arguments) {
  raise_value(python, python.call(&python.native_class(type), std::move(arguments)));
}

bool is_of_type(Interpreter& python, const Raised& raised, std::string_view type) {
  const auto* instance = raised.exception.as<Instance>();
  return instance ? instance->type->derives_from(python.native_class(type)) : raised.type == type;
}

std::optional<Value> unless_absent(Interpreter& python, FunctionRef<std::optional<Value>()> look) {
  try {
    return look();
  } catch (const Raised& error) {
    if (!is_of_type(python, error, "AttributeError")) throw;
    python.spend_on_throw();
    return std::nullopt;
  }
}

const Raised* as_exception(Interpreter& python, const Diagnostic& error) {
  if (error.code == codes::not_supported || error.code == codes::past_budget ||
      dynamic_cast<const NeedsUnknown*>(&error))
    return nullptr;
  python.spend_on_throw();
  python.spend(error.message.size() / 4);
  const auto* from_python = dynamic_cast<const Raised*>(&error);
  auto* raised =
      make_object<Raised>(from_python ? *from_python : Raised(native_error, error.message));
  static_cast<Diagnostic&>(*raised) = error;
  if (!raised->range) raised->range = python.place;
  if (!raised->exception.is_none()) return raised;
  auto* instance = make_object<Instance>(python.native_class(raised->type));
  instance->state = Value::tuple(raised->text.empty() ? Values() : Values{raised->text});
  raised->exception = instance;
  return raised;
}

bool is_caught_by(Interpreter& python, const Raised& raised, const Value& types) {
  // A library's own exceptions are not modelled, and only it could have raised this one.
  if (types.unknown()) return raised.type == native_error;
  if (types.is_tuple()) {
    const auto nested = python.deeper();
    python.spend(types.items().size());
    return std::ranges::any_of(
        types.items(), [&](const Value& type) { return is_caught_by(python, raised, type); });
  }
  const Class& type = types.expect<Class>("a class of exceptions");
  // A native refusal does not say which of these Python would raise.
  if (raised.type == native_error && (type.path == "TypeError" || type.path == "ValueError"))
    return true;
  return python.class_of(raised.exception).derives_from(type);
}

}  // namespace relax::python

// A value of Python. Numbers, strings and tuples are held in place, and so are the handles of types
// that other layers bring, such as the IR's nodes. Anything else is an Object in the arena.
#pragma once

#include <span>
#include <typeinfo>
#include <variant>

#include "core/python/handle.h"
#include "core/support/diagnostic.h"
#include "core/support/function_ref.h"

namespace relax::python {

class Arguments;
class Dict;
class Interpreter;
class Value;
struct Class;
struct Unknown;

using Values = std::vector<Value>;

struct Object {
  virtual ~Object() = default;
  // The path of a Namespace.
  virtual std::string_view class_name() const = 0;
  // For messages: "a list".
  virtual std::string describe() const;
  // By default, the class's `__call__`.
  virtual Value call(Arguments& arguments);
  // What it is as a member of `owner`, read through `self`, which is null for the class itself.
  virtual Value bind(Interpreter& python, const Value* self, Class& owner);
  virtual Dict* own_attributes() { return nullptr; }
  // The number, string or tuple that it also is, as a named tuple or a member of an IntEnum is.
  virtual const Value* plain() const { return nullptr; }

  // Code that is skipped may have changed it, and any of its parts.
  virtual void forget(Unknown& /*cause*/) {}
  virtual void for_each_part(FunctionRef<void(const Value&)> /*visit*/) const {}

  Unknown* unknown = nullptr;  // Once it is set, the object counts as that.
};

struct MutableObject : Object {
  void forget(Unknown& cause) override { unknown = &cause; }
};

// Specialised with `from`, for `Value::to`.
template <typename T>
struct Conversion;

class Value {
 public:
  Value() = default;  // None
  template <std::integral Number>
  Value(Number number)
      : held_(std::conditional_t<std::is_same_v<Number, bool>, bool, int64_t>(number)) {}
  Value(double number) : held_(number) {}
  Value(Name text) : held_(std::string_view(text)) {}
  Value(std::string_view text) : Value(Name(text)) {}
  Value(const char* text) : Value(Name(text)) {}
  Value(const std::string& text) : Value(Name(text)) {}
  Value(Object* object) : held_(object) {}
  template <IsForeign T>
  Value(const T& foreign) : held_(Handle::of<typename Foreign<T>::Stored>(foreign)) {}

  // A string that is not copied, since it outlives the interpreter.
  static Value lasting(std::string_view text);
  static Value tuple(List<Value> items);
  static Value list(Values items);

  // Null where the value is of another type. A string is a std::string_view.
  template <typename T>
  auto* as() const {
    if constexpr (std::derived_from<T, Object>) {
      Object* object = this->object();
      if (!object || object->unknown) return static_cast<T*>(nullptr);
      if constexpr (!std::is_final_v<T>) return dynamic_cast<T*>(object);
      // By address, since libstdc++ would compare the names of types that differ.
      return &typeid(*object) == &typeid(T) ? static_cast<T*>(object) : nullptr;
    } else if constexpr (IsForeign<T>) {
      const auto* handle = std::get_if<Handle>(&held_);
      return handle ? handle->get<T>() : nullptr;
    } else {
      return std::get_if<T>(&held_);
    }
  }
  Object* object() const {
    return held_.index() == object_index ? std::get<Object*>(held_) : nullptr;
  }
  Unknown* unknown() const { return object() ? object()->unknown : nullptr; }
  bool is_none() const { return held_.index() == 0; }
  bool is_integer() const { return as<bool>() || as<int64_t>(); }
  bool is_number() const { return is_integer() || as<double>(); }
  bool is_string() const { return as<std::string_view>() != nullptr; }
  bool is_tuple() const { return as<List<Value>>() != nullptr; }
  bool is_list() const;
  bool is_sequence() const { return is_tuple() || is_list(); }
  bool is_foreign() const { return std::holds_alternative<Handle>(held_); }
  // See Object::plain. Any other value is itself.
  const Value& plain() const;
  bool is_derived() const { return &plain() != this; }
  // Python's `is`.
  bool is(const Value& other) const;
  // Equal for values of which `is` holds.
  size_t identity() const;

  std::string_view class_name() const;
  // For messages: "a string", "None".
  std::string describe() const;

  // Of an integer, or of a handle that stands for one, as a literal of the IR does.
  std::optional<int64_t> whole_number() const;

  // Each fails, at `range`, where the value is not of that kind.
  bool to_bool() const;
  int64_t to_int() const;
  double to_float() const;
  std::string_view to_text() const;
  Name to_string() const { return to_text(); }
  template <typename T, typename... Options>
  T to(Options... options) const {
    return Conversion<T>::from(*this, options...);
  }
  template <typename T>
  auto& expect(std::string_view wanted) const {
    if (auto* held = as<T>()) return *held;
    fail_expecting(wanted);
  }
  // Those of a list or a tuple, until Python runs again; empty for anything else.
  std::span<const Value> items() const;
  // The items of a list, a tuple or a range, or else the value alone.
  List<Value> to_items() const;

  [[noreturn]] void fail_expecting(std::string_view wanted) const;

  std::optional<SourceRange> range;  // Of the expression that last gave it.

 private:
  static constexpr size_t object_index = 6;
  std::variant<std::monostate, bool, int64_t, double, std::string_view, List<Value>, Object*,
               Handle>
      held_;
};

// What cannot be known here: a file, a timing, whatever comes of a foreign package. It spreads to
// all that is computed from it.
struct Unknown final : Object {
  Unknown(std::optional<SourceRange> range, std::string reason, Code code = codes::not_supported)
      : cause(Severity::Error, range, std::move(reason), code) {
    unknown = this;
  }
  std::string_view class_name() const override { return "object"; }
  std::string describe() const override { return "not known"; }
  // The same, with another stand-in.
  Unknown* standing_for(const Value& value) const;
  // For what is computed from it, which has no stand-in.
  Unknown* derived() { return stand_in.is_none() ? this : standing_for({}); }

  Diagnostic cause;              // Such as "torch is not supported".
  Value stand_in;                // What it would be had the code that was skipped changed nothing.
  bool explains_itself = false;  // Its cause also says what to do.
  Value alias;                   // A known value that it may be, or be a part of.
  bool is_undefined_name = false;
  bool is_mistake = false;  // The cause is an error in its own right.
};

// Thrown by what cannot do without a value.
struct NeedsUnknown : Diagnostic {
  NeedsUnknown(Unknown& unknown, std::optional<SourceRange> use);

  Unknown* unknown;
};

// An exception of Python. `exception` is None until someone asks for it.
struct Raised : Diagnostic {
  Raised(std::string_view type, std::string text, Value exception = {});

  std::string_view type;
  std::string text;
  Value exception;
};

[[noreturn]] void throw_raised(std::string_view type, std::string text);

// Not inlined, since its strings would take room in the stack frames of what recurses.
template <typename... Parts>
[[noreturn, gnu::noinline]] void raise(std::string_view type, const Parts&... parts) {
  throw_raised(type, cat(parts...));
}

// A TypeError whose message is `text` alone, for a wrong argument of a native function.
[[noreturn]] void fail_on_argument(std::optional<SourceRange> range, std::string text);

// Throws NeedsUnknown for an unknown value.
const Value& known(const Value& value);

}  // namespace relax::python

// Functions, classes, their instances and modules.
#pragma once

#include "core/python/namespace.h"
#include "core/python/scope.h"

namespace relax::python {

// What has attributes of its own.
struct HasAttributes : Object {
  Dict* own_attributes() final { return &attributes; }
  void for_each_part(FunctionRef<void(const Value&)> visit) const override {
    attributes.for_each_part(visit);
  }

  Dict attributes;
};

// A `def` or a lambda.
struct Function final : HasAttributes {
  Function(const Statement& def, std::shared_ptr<Scope> closure)
      : def(def), closure(std::move(closure)) {}
  std::string_view class_name() const override { return "function"; }
  Value call(Arguments& arguments) override;
  Value bind(Interpreter& python, const Value* self, Class& owner) override;
  void for_each_part(FunctionRef<void(const Value&)> visit) const override;

  const Statement& def;
  std::shared_ptr<Scope> closure;
  std::vector<std::optional<Value>> defaults;  // For each parameter.
  bool was_called = false;
};

// A Member of a Namespace.
struct Native final : Object {
  Native(const Member& member, Name name, bool is_method)
      : member(member), name(name), is_method(is_method) {}
  std::string_view class_name() const override { return "builtin_function"; }
  std::string describe() const override { return std::string(name); }
  Value call(Arguments& arguments) override;
  Value bind(Interpreter& python, const Value* self, Class& owner) override;

  Member member;
  Name name;
  bool is_method;
};

// A function of C++ that a native one makes, such as a decorator with its options.
struct Closure final : HasAttributes {
  Closure(std::function<Value(Arguments&)> run, Values parts)
      : run(std::move(run)), parts(std::move(parts)) {}
  std::string_view class_name() const override { return "function"; }
  Value call(Arguments& arguments) override;
  Value bind(Interpreter& python, const Value* self, Class& owner) override;
  void for_each_part(FunctionRef<void(const Value&)> visit) const override {
    attributes.for_each_part(visit);
    for (const Value& part : parts) visit(part);
  }

  std::function<Value(Arguments&)> run;
  Values parts;  // What it may call or change.
  bool is_method = false;
};

Value closure(std::function<Value(Arguments&)> run, Values parts = {});
// The same, but as a member of a class it gets the instance as its first argument.
Value method(std::function<Value(Arguments&)> run, Values parts = {});

struct BoundMethod final : Object {
  BoundMethod(const Value& self, const Value& function) : self(self), function(function) {}
  std::string_view class_name() const override { return "method"; }
  Value call(Arguments& arguments) override;
  void for_each_part(FunctionRef<void(const Value&)> visit) const override;

  Value self;
  Value function;
};

// What `property`, `cached_property`, `staticmethod` and `classmethod` make.
struct Descriptor final : Object {
  enum class Kind : uint8_t { Property, Cached, Static, OfClass };

  Descriptor(Kind kind, const Value& function) : kind(kind), function(function) {}
  std::string_view class_name() const override { return "property"; }
  Value bind(Interpreter& python, const Value* self, Class& owner) override;
  void for_each_part(FunctionRef<void(const Value&)> visit) const override {
    visit(function);
    visit(setter);
  }

  Kind kind;
  Value function;
  Value setter;
};

// Calls the setter. False where the class of `owner` has no such property.
bool set_property(Interpreter& python, const Value& owner, std::string_view name,
                  const Value& value);

struct Class final : HasAttributes {
  // `bases` may be empty for `object` alone.
  Class(Name path, const std::vector<Class*>& bases);
  std::string_view class_name() const override {
    return metaclass ? std::string_view(metaclass->path) : "type";
  }
  std::string describe() const override { return cat("the class ", name()); }
  Value call(Arguments& arguments) override;
  void for_each_part(FunctionRef<void(const Value&)> visit) const override;

  std::string_view name() const { return path.substr(path.rfind('.') + 1); }
  // With the classes and functions around it: "Outer.Inner".
  std::string_view qualified_name() const;
  // Its own member or an inherited one; with `after`, from the classes that follow that one.
  const Value* find(std::string_view member, const Class* after = nullptr);
  bool derives_from(const Class& base) const { return contains(order, &base); }

  Name path;
  std::vector<Class*> order;                // In which members are looked for, from itself on.
  const Statement* definition = nullptr;    // Null for a native class.
  std::vector<const Statement*> annotated;  // The lines of its body that give a name a type.
  Class* metaclass = nullptr;               // Null for `type`.
  bool is_frozen = false;                   // Its instances never change.
  std::string_view abstract_member;         // One that keeps it from having instances.
};

struct Instance final : HasAttributes {
  explicit Instance(Class& type) : type(&type) {}
  std::string_view class_name() const override { return type->path; }
  const Value* plain() const override { return is_its_state && !state.object() ? &state : nullptr; }
  void forget(Unknown& cause) override;
  void for_each_part(FunctionRef<void(const Value&)> visit) const override;

  Class* type;
  Value state;  // What a native base class keeps.
  bool is_its_state = false;
};

// What `super()` gives.
struct Super final : Object {
  Super(Class& after, const Value& self) : after(&after), self(self) {}
  std::string_view class_name() const override { return "super"; }
  void for_each_part(FunctionRef<void(const Value&)> visit) const override { visit(self); }

  Class* after;
  Value self;
};

// A module, or a dotted name in one whose meaning the interpreter's subclass decides when it is
// called, such as `R.nn.relu`.
struct Path final : Object {
  explicit Path(Name text) : text(text) {}
  std::string_view class_name() const override { return "module"; }
  std::string describe() const override { return std::string(text); }
  Value call(Arguments& arguments) override;

  Name text;
  HashMap<std::string_view, Value> members;  // Those that have been asked for.
};

// `...` and NotImplemented.
struct Singleton final : Object {
  explicit Singleton(std::string_view name) : name(name) {}
  std::string_view class_name() const override { return "object"; }
  std::string describe() const override { return std::string(name); }

  std::string_view name;
};

}  // namespace relax::python

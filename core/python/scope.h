// Where names get their values.
#pragma once

#include <memory>

#include "core/python/ast.h"
#include "core/python/containers.h"

namespace relax::python {

class Scope : public std::enable_shared_from_this<Scope> {
 public:
  explicit Scope(std::shared_ptr<Scope> outer) : outer(std::move(outer)) {}
  virtual ~Scope() = default;

  // Here or further out. Null where it has no value.
  virtual const Value* find(std::string_view name) = 0;
  virtual void set(std::string_view name, const Value& value) = 0;
  // False where it has no value.
  virtual bool remove(Interpreter& /*python*/, std::string_view /*name*/) { return false; }

  // Whether the running function binds it, though perhaps not yet.
  virtual bool is_local(std::string_view /*name*/) const { return false; }

  virtual Scope& globals() { return outer ? outer->globals() : *this; }
  // What a function that is defined here sees.
  virtual std::shared_ptr<Scope> for_functions() { return shared_from_this(); }
  // The first argument of the function that is running, for `super()`.
  virtual const Value* first_argument() { return nullptr; }
  // Whether the code is TVMScript's, where `and`, `or`, `not` and `if` may make expressions.
  virtual bool is_symbolic() const { return false; }

  const std::shared_ptr<Scope> outer;
};

// That of a module or of a class's body.
class DictScope : public Scope {
 public:
  enum class Kind : uint8_t { Module, Class, ClassCell };

  explicit DictScope(Kind kind, std::shared_ptr<Scope> outer = nullptr)
      : Scope(std::move(outer)), kind_(kind) {}
  const Value* find(std::string_view name) override;
  void set(std::string_view name, const Value& value) override;
  bool remove(Interpreter& python, std::string_view name) override;
  Scope& globals() override { return kind_ == Kind::Module ? *this : Scope::globals(); }
  std::shared_ptr<Scope> for_functions() override {
    return kind_ == Kind::Class ? outer : shared_from_this();
  }

  Dict& names = *make_object<Dict>();

 private:
  Kind kind_;
};

// The names that a function or a comprehension binds.
struct Locals {
  static constexpr int global = -1;
  static constexpr int nonlocal = -2;

  explicit Locals(const Statement& def);
  explicit Locals(const Node& comprehension);
  bool has(std::string_view name) const { return value_or(slots, name, nonlocal) >= 0; }

  HashMap<std::string_view, int> slots;  // The parameters come first.
  bool is_expression;                    // A comprehension or a lambda.
  bool has_self;
};

class LocalScope : public Scope {
 public:
  LocalScope(const Locals& locals, std::shared_ptr<Scope> outer)
      : Scope(std::move(outer)), values(locals.slots.size()), locals_(locals) {}
  const Value* find(std::string_view name) override;
  void set(std::string_view name, const Value& value) override;
  bool remove(Interpreter& python, std::string_view name) override;
  bool is_local(std::string_view name) const override { return locals_.has(name); }
  const Value* first_argument() override;
  bool is_symbolic() const override { return locals_.is_expression && outer->is_symbolic(); }

  std::vector<std::optional<Value>> values;

 private:
  const Locals& locals_;
};

// Each name that `target` assigns.
void for_each_target(const Node* target, FunctionRef<void(std::string_view)> visit);
// Each name that the statement, or one in its blocks, binds in the scope that it runs in.
void for_each_bound_name(const Statement& statement, FunctionRef<void(std::string_view)> visit);

}  // namespace relax::python

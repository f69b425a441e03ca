// Runs Python. It has no files, network or clock, and budgets of work and depth, so any text is safe
// to run and always gives the same result. What it cannot know is a value: see Unknown.
#pragma once

#include "core/python/escaped.h"
#include "core/python/objects.h"
#include "core/support/scoped_map.h"

namespace relax::python {

// What slow operations count for in the budget.
inline constexpr uint64_t steps_per_throw = 200;
inline constexpr uint64_t steps_per_item = 2;  // That a list gains.
inline constexpr size_t letters_per_step = 16;

// The values and the syntax that it is given must last as long as it does. It makes its own in the
// current arena.
class Interpreter {
 public:
  // The built-ins and the standard modules are always there.
  explicit Interpreter(const std::vector<Namespaces>& libraries = {});
  virtual ~Interpreter() = default;
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  // Code, in `scope`. An error from these has a place.
  void run(Statements statements);
  Value evaluate(const Node* node);
  Arguments arguments_of(const Node* call, std::string_view callee);
  void assign(const Node* target, const Value& value);
  // The same, where `bind` gives each name its value.
  void assign(const Node* target, const Value& value,
              FunctionRef<void(std::string_view name, const Value&)> bind);
  Function& make_function(const Statement& def);
  // A scope for the function's body, with its parameters bound.
  std::shared_ptr<Scope> scope_for_call(Function& function, Arguments& arguments);
  const Locals& locals_of(const Statement& def);
  const Locals& locals_of(const Node& comprehension);

  Value call(const Value& callee, Arguments& arguments);
  Value call(const Value& callee, Values positional = {});
  Value call_method(const Value& self, std::string_view name, Values positional = {});
  // Nothing where the class of `self` has no such method.
  std::optional<Value> call_special(const Value& self, std::string_view name,
                                    Values positional = {});
  bool is_callable(const Value& value);

  Value attribute(const Value& owner, std::string_view name);
  std::optional<Value> find_attribute(const Value& owner, std::string_view name);
  void set_attribute(const Value& owner, std::string_view name, const Value& value);

  Class& class_of(const Value& value);
  Class& native_class(std::string_view path);
  bool is_instance(const Value& value, std::string_view path) {
    return class_of(value).derives_from(native_class(path));
  }
  // What `import` gives for a dotted name.
  Value import_path(std::string_view path);
  // What a name that no scope has means in Python itself.
  std::optional<Value> builtin(std::string_view name);
  // Those that a module has in C++.
  std::vector<std::string_view> member_names(std::string_view path);

  // Python's `id`. Unlike an address, it is the same in every run.
  uint32_t serial_number(const Value& value);

  // An unknown value that stems from the current place.
  Unknown& unknown(std::string reason, Code code = codes::not_supported);
  // What a call gives that cannot be made. It may have changed its arguments.
  virtual Value skip_call(Unknown& cause, Arguments& arguments);

  void spend(uint64_t steps);
  // For an error that has just been caught, by the depth that it came from.
  void spend_on_throw();
  // Starts the budget anew, for a text of this size.
  void allow_work(size_t text_bytes);
  // What `work` allocates does not count, but the Python that it runs does.
  void unmetered(FunctionRef<void()> work);
  // For what may recurse: about how much stack it takes, up to the next such call. That is counted
  // and not measured, so that every build refuses the same scripts.
  [[nodiscard]] ScopedValue<unsigned> deeper(unsigned bytes = 500);

  // What a subclass decides.

  // By default a NameError.
  virtual Value undefined_name(std::string_view name);
  // By default unknown.
  virtual Value missing_member(const Path& owner, std::string_view name);
  virtual Value call_path(const Path& path, Arguments& arguments);
  // Sees a call before its arguments are evaluated, and may stand in for it.
  virtual std::optional<Value> call_as_written(const Value& /*callee*/, const Node* /*call*/) {
    return std::nullopt;
  }
  // May stand in for a class's body and for its innermost decorator, which is `decorator`.
  virtual std::optional<Value> define_as_written(const Statement& /*definition*/,
                                                 const Value& /*decorator*/) {
    return std::nullopt;
  }
  // The block to run of an `if` whose condition is unknown; nothing to skip it.
  virtual std::optional<Statements> choose_blindly(const Statement& /*branch*/,
                                                   Unknown& /*cause*/) {
    return std::nullopt;
  }
  virtual void on_print(const Values& /*values*/, std::string_view /*text*/) {}
  // A statement needed an unknown value, or gave one.
  virtual void on_skip(const Statement& /*statement*/, Unknown& /*cause*/) {}
  // A member that BuildsIr did.
  virtual void on_unknown_ir(const NeedsUnknown& error) { throw Diagnostic(error); }
  virtual void on_import(std::string_view /*path*/) {}
  virtual void on_function(Function& /*function*/) {}
  virtual void on_handle(const Value& /*value*/) {}  // That an operation has just given.
  virtual void on_assign(std::string_view /*name*/, const Value& /*value*/) {}
  virtual void on_expression(const Statement& /*statement*/, const Value& /*value*/) {}
  // Runs what a script does, which a subclass may watch or wrap.
  virtual void around(const Statement& /*statement*/, FunctionRef<void()> run) { run(); }

  std::shared_ptr<Scope> scope;
  SourceRange place;  // Of the operation that is being done.
  unsigned open_calls = 0;
  unsigned open_tries = 0;  // Blocks that may catch an error.
  uint64_t unknown_stores = 0;
  Escaped escaped;
  Dict& settings = *make_object<Dict>();  // What the library remembers between calls.
  const Raised* handling = nullptr;       // What a bare `raise` raises.
  std::span<char> room_after_text;        // These two are for strings.h.
  std::string_view long_ascii_text;
  const Value not_implemented = make_object<Singleton>("NotImplemented");
  const Value ellipsis = make_object<Singleton>("Ellipsis");

  // As `evaluate`, for a caller that gives errors `place`.
  Value value_of(const Node* node);

 private:
  Value operate(const Node* node);
  Value name_value(const Node* node);
  Value call_expression(const Node* node);
  Value binary_expression(const Node* node);
  Value call_known(const Value& callee, Arguments& arguments);
  Value logic(const Node* node);
  Value chain(const Node* node);
  Value conditional(const Node* node);
  Value dictionary(const Node* node);
  Value formatted(const Node* node);
  Value comprehension(const Node* node);
  Values items_of(Nodes nodes);
  void unpack(const Node* target, const Value& value,
              FunctionRef<void(std::string_view, const Value&)> bind);

  std::optional<Value> resolve(Name path);
  Value member_of(Path& owner, std::string_view name);

  HashMap<std::string_view, std::vector<const Namespace*>> namespaces_;
  HashMap<std::string_view, std::optional<Value>> resolved_;
  HashMap<std::string_view, std::optional<Value>> builtins_;
  HashMap<const void*, const Locals*> locals_;
  HashMap<size_t, uint32_t> serial_numbers_;
  Arena& arena_ = current_arena();
  uint64_t steps_ = 0;
  uint64_t allowed_steps_ = 0;
  uint64_t free_bytes_ = 0;
  unsigned depth_ = 0;
  unsigned latest_depth_ = 0;  // That `deeper` has gone to.
};

}  // namespace relax::python

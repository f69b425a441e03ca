// Works out what code might change, without running it. Names are looked up as they stand now. That
// is enough, since whatever the code gives a new name, or stores anywhere, is lost at once.
#pragma once

#include "core/python/skipping.h"

namespace relax::python {

inline bool is_code(const Value& value) {
  return value.as<Function>() || value.as<Closure>() || value.as<BoundMethod>();
}

class Skipper {
 public:
  Skipper(Interpreter& python, Unknown& cause) : python_(python), losses_{&cause} {}

  // In code.cpp.
  void walk(Statements statements);
  void walk(const Node* node, Use use);

  // In values.cpp.
  void use(const Value& value, Use how);
  // What a native function does with its argument at `position`, of `count` that have no name.
  static Use use_of_argument(int traits, bool is_kept, size_t position, size_t count);
  Losses finish();

 private:
  // What an expression such as `a.b[0]` stands for: `value`, or else something within that.
  struct Named {
    Value value;
    bool is_exact = true;
  };

  // Where the code that is being walked finds its names.
  struct View {
    Scope* scope;
    std::vector<const Locals*> own{};  // Of the functions and comprehensions inside `scope`.
    const Escaped::Code* code = nullptr;
    // Of a method that is only read: its first parameter, and what that is.
    std::string_view self_name{};
    Value self{};
  };

  // In code.cpp.
  void walk(const Escaped::Code& code);
  void walk_line(const Statement& statement);
  void walk_definition(const Statement& def);
  void walk_comprehension(const Node* node, Use use);
  void walk_call(const Node* call, bool is_kept);
  void walk_store(const Node* target);
  std::optional<Named> reach(const Node* node, Use use);
  Scope* scope_of(std::string_view name) const;
  void rebind(std::string_view name);
  void escape(const Statement* def, const Node* comprehension);
  // Each walks the code as reading, and gives true, if it changes nothing.
  bool only_reads(FunctionRef<void()> walk_it);
  bool only_reads(const Value& callee, const Value* self = nullptr);

  // In values.cpp.
  Named attribute_of(const Value& owner, std::string_view name);
  void use(const std::optional<Named>& named, Use how);
  void lose(const Value& value);
  void lose_setting(const Value& callee);
  void run(Function& function);
  void lose_parts(const Value& value);
  void read(const Value& value);
  bool is_only_read(const Value& instance);
  bool is_reading_method(std::string_view name);

  Interpreter& python_;
  Losses losses_;
  View view_{python_.scope.get()};
  std::vector<std::pair<Value, Use>> waiting_;
  std::vector<Function*> called_;  // Unlike one that is lost, it does not escape.
  HashSet<const Function*> walked_;
  HashSet<size_t> lost_;
  HashSet<size_t> read_;
  HashSet<std::string_view> rebound_;
  // The attributes that are set on what has no name here, and the classes and functions that may be.
  HashSet<std::string_view> stored_;
  std::vector<Dict*> holders_;
  unsigned trials_ = 0;  // How deep `only_reads` is.
  bool has_changes_ = false;
};

}  // namespace relax::python

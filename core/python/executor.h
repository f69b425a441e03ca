#pragma once

#include "core/python/exceptions.h"
#include "core/python/interpreter.h"
#include "core/python/iteration.h"
#include "core/python/skipping.h"

namespace relax::python {

// Runs the statements of one module, class or call. A `yield` leaves every block around it, and each
// notes how far it had come, so that the next run goes back in the same way.
class Executor {
 public:
  enum class Flow : uint8_t { Next, Break, Continue, Return, Yield };

  explicit Executor(Interpreter& python) : python_(python) {}

  Flow run(Statements block);
  Value run_function(const Statement& def, SourceRange caller);
  std::optional<Value> next_item();

  Iterator* generator = nullptr;
  std::vector<const Statement*> annotated;

 private:
  struct Progress {
    size_t part = 0;
    std::optional<Cursor> items{};
    Value manager{};
    const Raised* raised = nullptr;
  };

  size_t resumed_part();
  Flow noting(Flow flow, size_t part, const Raised* raised = nullptr);
  Flow run_or_skip(const Statement& statement);
  Flow skip(const Statement& statement, Unknown& cause);
  Flow pass_over(const Statement& statement, Unknown& cause);
  Flow run(const Statement& statement);
  Value value_for(const Statement& statement);
  [[noreturn]] void raise_by(const Statement& statement);
  void check(const Statement& assertion);
  void update(const Statement& statement);
  void remove(const Node* target);
  Flow branch(const Statement& statement);
  Flow loop(const Statement& statement);
  Flow turns(const Statement& statement, std::optional<Cursor>& items, bool is_resumed);
  void give_up(const Diagnostic& error, const std::optional<Cursor>& items);
  Value manage(const Statement& statement, const Value& manager, std::string_view method,
               Values outcome);
  Flow with(const Statement& statement);
  Flow attempt(const Statement& statement);
  Flow finally(const Statement& statement);
  Flow yield(const Statement& statement);
  bool may_not_happen(const Diagnostic& error, const Losses* skipped) const;

  Interpreter& python_;
  const Statement* function_ = nullptr;
  const Statement* loop_ = nullptr;  // The innermost that is open.
  Value result_;                     // Of the latest `return` or `yield`.
  std::vector<Progress> progress_;   // Innermost first.
  // After a skipped `return`, the function goes on as if it had not been taken, and what that may
  // have changed is lost at its end. So it is with `break` and `continue`, and the open loop.
  const Losses* skipped_return_ = nullptr;
  const Losses* skipped_jump_ = nullptr;
};

// What calling a function that has a `yield` gives.
Value generator(Interpreter& python, const Statement& def, std::shared_ptr<Scope> scope);

// In definitions.cpp.
void define(Interpreter& python, const Statement& definition);
void import_names(Interpreter& python, const Statement& import);

}  // namespace relax::python

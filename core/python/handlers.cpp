// The statements that see errors: `with` and `try`.

#include "core/python/executor.h"
#include "core/python/operators.h"

namespace relax::python {

// Calls `__enter__` or `__exit__`.
Value Executor::manage(const Statement& statement, const Value& manager, std::string_view method,
                       Values outcome) {
  python_.place = statement.range;
  if (Unknown* cause = manager.unknown()) {
    forget_all(python_, {manager}, *cause);
    return cause->derived();
  }
  const std::optional<Value> result = python_.call_special(manager, method, std::move(outcome));
  if (!result && method == "__enter__")
    raise("TypeError", manager.describe(), " cannot be used in a `with`");
  return result.value_or(Value());
}

Executor::Flow Executor::with(const Statement& statement) {
  const auto nested = python_.deeper();
  const Value manager =
      progress_.empty() ? python_.value_of(statement.value) : progress_.back().manager;
  if (!progress_.empty()) {
    progress_.pop_back();
  } else if (const Value entered = manage(statement, manager, "__enter__", {}); statement.target) {
    python_.assign(statement.target, entered);
  }
  Flow flow = Flow::Next;
  try {
    flow = run(statement.body);
  } catch (Diagnostic& error) {
    if (!error.range) error.range = python_.place;
    const Raised* raised = as_exception(python_, error);
    if (!raised) throw;
    const ScopedValue handled(python_.handling, raised);
    const Value swallows = manage(statement, manager, "__exit__",
                                  {&python_.class_of(raised->exception), raised->exception, {}});
    // A foreign manager is taken to let it pass.
    if (swallows.unknown() || !is_true(python_, swallows)) throw;
    return Flow::Next;
  }
  if (flow != Flow::Yield) manage(statement, manager, "__exit__", Values(3));
  if (noting(flow, 0) == Flow::Yield) progress_.back().manager = manager;
  return flow;
}

// The parts are the body, then the handlers, then the `else`.
Executor::Flow Executor::attempt(const Statement& statement) {
  const Raised* raised = progress_.empty() ? nullptr : progress_.back().raised;
  size_t part = progress_.empty() ? 0 : resumed_part();
  try {
    const ScopedValue tries(python_.open_tries, python_.open_tries + 1);
    if (part == 0) {
      if (const Flow flow = run(statement.body); flow != Flow::Next) return noting(flow, 0);
      part = statement.handlers.size() + 1;
    }
  } catch (Diagnostic& error) {
    if (!error.range) error.range = python_.place;
    raised = as_exception(python_, error);
    if (!raised) throw;
    const auto* handler = std::ranges::find_if(statement.handlers, [&](const Statement* except) {
      return !except->value || is_caught_by(python_, *raised, python_.value_of(except->value));
    });
    if (handler == statement.handlers.end()) throw;
    if ((*handler)->target) python_.assign((*handler)->target, raised->exception);
    part = handler - statement.handlers.begin() + 1;
  }
  if (!raised) return noting(run(statement.otherwise), part);
  const Statement& handler = *statement.handlers[part - 1];
  const ScopedValue handled(python_.handling, raised);
  const Flow flow = noting(run(handler.body), part, raised);
  if (flow != Flow::Yield && handler.target) python_.scope->remove(python_, handler.target->text);
  return flow;
}

Executor::Flow Executor::finally(const Statement& statement) {
  const auto clean_up = [&] {
    const Value pending = result_;
    const Flow flow = run(statement.otherwise);
    if (flow == Flow::Yield) unsupported("a `yield` in a `finally` is not supported");
    if (flow == Flow::Next) result_ = pending;
    return flow;
  };
  Flow flow = Flow::Next;
  try {
    flow = run(statement.body);
  } catch (Diagnostic& error) {
    if (!error.range) error.range = python_.place;
    const Raised* raised = as_exception(python_, error);
    if (!raised) throw;
    const ScopedValue handled(python_.handling, raised);
    if (const Flow instead = clean_up(); instead != Flow::Next) return instead;
    throw;
  }
  if (flow == Flow::Yield) return flow;
  const Flow instead = clean_up();
  return instead == Flow::Next ? flow : instead;
}

}  // namespace relax::python

#include "core/python/executor.h"

#include "core/python/operators.h"
#include "core/python/subscripts.h"
#include "core/python/walk.h"

namespace relax::python {
namespace {

using Kind = Statement::Kind;
using Flow = Executor::Flow;

// A loop that fills what is unknown, as a kernel written on NumPy's arrays does, is given up.
constexpr uint64_t most_unknown_stores = 1000;
constexpr uint64_t most_blind_turns = 1000;  // Of a `for`, after a skipped `break`.
constexpr size_t most_calls_told = 12;

// The ways out of a statement, but for its end and errors.
struct Exits {
  void add(const Statement& statement, bool is_in_loop) {
    returns = returns || statement.kind == Kind::Return;
    returns_value = returns_value || (statement.kind == Kind::Return && statement.value);
    yields = yields || statement.kind == Kind::Yield;
    jumps = jumps ||
            (!is_in_loop && (statement.kind == Kind::Break || statement.kind == Kind::Continue));
    if (is_definition(statement)) return;
    const bool is_loop = statement.kind == Kind::For || statement.kind == Kind::While;
    for (const Statement* line : statement.body) add(*line, is_in_loop || is_loop);
    for (const Statements block : {statement.handlers, statement.otherwise}) {
      for (const Statement* line : block) add(*line, is_in_loop);
    }
  }

  bool returns = false;
  bool returns_value = false;
  bool yields = false;
  bool jumps = false;  // To the loop around it.
};

void note_call(Diagnostic& error, const Statement& def, SourceRange caller) {
  const bool is_repeat = !error.related.empty() && error.related.back().range == caller;
  if (error.related.size() < most_calls_told && !is_repeat)
    error.related.emplace_back(Severity::Note, caller, cat("in this call of ", def.name),
                               codes::caller);
}

// Those of the function's own statements that may run after `inner`, or hold it.
Statements from_on(const Statement& def, const Statement& inner) {
  size_t first = def.body.size() - 1;
  while (first > 0 && def.body[first]->range.begin > inner.range.begin) --first;
  return def.body.slice(first, def.body.size());
}

}  // namespace

void Interpreter::run(Statements statements) {
  try {
    if (Executor(*this).run(statements) != Flow::Next)
      fail("this must be inside a function or a loop");
  } catch (Diagnostic& error) {
    if (!error.range) error.range = place;
    throw;
  }
}

Value generator(Interpreter& python, const Statement& def, std::shared_ptr<Scope> scope) {
  auto* executor = make_object<Executor>(python);
  executor->generator =
      make_object<Iterator>([executor] { return executor->next_item(); }, Values());
  executor->generator->def = &def;
  executor->generator->scope = std::move(scope);
  return executor->generator;
}

std::optional<Value> Executor::next_item() {
  const ScopedValue inside(python_.scope, generator->scope);
  const ScopedValue calls(python_.open_calls, python_.open_calls + 1);
  const SourceRange caller = python_.place;
  const ScopedValue back(python_.place, caller);
  const bool is_thrown_into = generator->thrown_in != nullptr;
  try {
    return run(generator->def->body) == Flow::Yield ? std::optional(result_) : std::nullopt;
  } catch (Diagnostic& error) {
    if (!error.range) error.range = python_.place;
    note_call(error, *generator->def, caller);
    const auto* raised = dynamic_cast<const Raised*>(&error);
    if (!raised || is_thrown_into || !is_of_type(python_, *raised, "StopIteration")) throw;
    raise("RuntimeError", "a generator raised StopIteration");
  }
}

// Whether it was raised by code that runs only if a skipped jump was not taken.
bool Executor::may_not_happen(const Diagnostic& error, const Losses* skipped) const {
  if (!skipped || !dynamic_cast<const Raised*>(&error)) return false;
  python_.spend_on_throw();
  return true;
}

Value Executor::run_function(const Statement& def, SourceRange caller) {
  function_ = &def;
  try {
    if (run(def.body) != Flow::Return) result_ = {};
  } catch (Diagnostic& error) {
    if (!error.range) error.range = python_.place;
    python_.place = caller;
    if (!may_not_happen(error, skipped_return_)) {
      if (skipped_return_ && error.code != codes::past_budget)
        skipped_return_->make_unknown(python_);
      note_call(error, def, caller);
      throw;
    }
    result_ = {};
  }
  if (!skipped_return_) return result_;
  skipped_return_->make_unknown(python_);
  return skipped_return_->cause->standing_for(result_);
}

size_t Executor::resumed_part() {
  const size_t part = progress_.back().part;
  progress_.pop_back();
  return part;
}

Flow Executor::noting(Flow flow, size_t part, const Raised* raised) {
  if (flow != Flow::Yield) return flow;
  progress_.emplace_back().part = part;
  progress_.back().raised = raised;
  return flow;
}

Flow Executor::run(Statements block) {
  const auto nested = python_.deeper(300);
  for (size_t i = progress_.empty() ? 0 : resumed_part(); i < block.size(); ++i) {
    Flow flow = Flow::Next;
    if (python_.open_calls == 0) {
      python_.around(*block[i], [&] { flow = run_or_skip(*block[i]); });
    } else {
      flow = run_or_skip(*block[i]);
    }
    if (flow != Flow::Next) return noting(flow, i);
  }
  return Flow::Next;
}

Flow Executor::run_or_skip(const Statement& statement) {
  python_.place = statement.range;
  python_.spend(1);
  Unknown* cause = nullptr;
  try {
    return run(statement);
  } catch (const NeedsUnknown& error) {
    cause = error.unknown;
  }
  python_.spend_on_throw();
  return skip(statement, *cause);
}

Flow Executor::skip(const Statement& statement, Unknown& cause) {
  python_.place = statement.range;
  python_.on_skip(statement, cause);
  return pass_over(statement, cause);
}

Flow Executor::pass_over(const Statement& statement, Unknown& cause) {
  skip_statement(python_, statement, cause);
  if (statement.kind == Kind::Return || statement.kind == Kind::Yield) {
    result_ = cause.derived();
    return statement.kind == Kind::Return ? Flow::Return : noting(Flow::Yield, 0);
  }
  Exits exits;
  exits.add(statement, false);
  // Its items cannot be taken back later.
  if (generator && (exits.yields || exits.jumps || exits.returns))
    throw NeedsUnknown(cause, statement.range);
  if (exits.returns_value && function_ && !skipped_return_)
    skipped_return_ = losses_of(python_, from_on(*function_, statement), cause);
  const bool may_be_endless =
      loop_ && loop_->kind == Kind::While && (exits.returns_value || loop_->value->text == "True");
  if (loop_ && !skipped_jump_ && (exits.jumps || (exits.returns && may_be_endless)))
    skipped_jump_ = losses_of(python_, {loop_}, cause);
  return Flow::Next;
}

Value Executor::value_for(const Statement& statement) {
  const Value value = python_.value_of(statement.value);
  if (Unknown* cause = value.unknown()) python_.on_skip(statement, *cause);
  return value;
}

Flow Executor::run(const Statement& statement) {
  switch (statement.kind) {
    case Kind::Expression: python_.on_expression(statement, value_for(statement)); break;
    case Kind::Assign:
      if (!statement.name.empty()) {
        update(statement);
        break;
      }
      python_.assign(statement.target, value_for(statement));
      [[fallthrough]];
    case Kind::Declare:
      if (!function_ && statement.annotation && statement.target->kind == Node::Kind::Name)
        annotated.push_back(&statement);
      break;
    case Kind::Delete: remove(statement.target); break;
    case Kind::Return:
      result_ = statement.value ? python_.value_of(statement.value) : Value();
      return Flow::Return;
    case Kind::Yield: return yield(statement);
    case Kind::Raise: raise_by(statement);
    case Kind::Assert: check(statement); break;
    case Kind::If: return branch(statement);
    case Kind::While:
    case Kind::For: return loop(statement);
    case Kind::With: return with(statement);
    case Kind::Try: return attempt(statement);
    case Kind::Finally: return finally(statement);
    case Kind::Def:
    case Kind::Class: define(python_, statement); break;
    case Kind::Import: import_names(python_, statement); break;
    case Kind::Unsupported: unsupported("`", statement.name, "` is not supported");
    case Kind::Break: return Flow::Break;
    case Kind::Continue: return Flow::Continue;
    case Kind::Except:
    case Kind::Global:
    case Kind::Nonlocal:
    case Kind::Pass: break;
  }
  return Flow::Next;
}

void Executor::raise_by(const Statement& statement) {
  if (!statement.value && !python_.handling)
    raise("RuntimeError", "there is nothing to raise again");
  if (!statement.value) throw Raised(*python_.handling);
  raise_value(python_, python_.value_of(statement.value));
}

void Executor::check(const Statement& assertion) {
  const Value condition = python_.value_of(assertion.value);
  if (Unknown* cause = condition.unknown()) return void(skip(assertion, *cause));
  if (is_true(python_, condition)) return;
  const Values message =
      assertion.annotation ? Values{python_.value_of(assertion.annotation)} : Values();
  python_.place = assertion.range;
  raise_with(python_, "AssertionError", message);
}

// `target += value`, which evaluates the parts of its target once.
void Executor::update(const Statement& statement) {
  const auto nested = python_.deeper(300);
  const Node* target = statement.target;
  const auto updated = [&](const Value& old) {
    const Value operand = value_for(statement);
    python_.place = statement.range;
    return in_place(python_, statement.name, old, operand);
  };
  if (target->kind != Node::Kind::Attribute && target->kind != Node::Kind::Subscript)
    return python_.assign(target, updated(python_.value_of(target)));
  const Value owner = python_.value_of(target->child(0));
  if (target->kind == Node::Kind::Attribute)
    return python_.set_attribute(owner, target->text,
                                 updated(python_.attribute(owner, target->text)));
  const Value index = python_.value_of(target->child(1));
  set_item(python_, owner, index, updated(item_of(python_, owner, index)));
}

void Executor::remove(const Node* target) {
  const auto nested = python_.deeper();
  if (target->kind == Node::Kind::Name) {
    if (!python_.scope->remove(python_, target->text)) python_.undefined_name(target->text);
  } else if (target->kind == Node::Kind::Tuple || target->kind == Node::Kind::List) {
    for (const Node* part : target->children) remove(part);
  } else if (target->kind == Node::Kind::Subscript) {
    const Value owner = python_.value_of(target->child(0));
    remove_item(python_, owner, python_.value_of(target->child(1)));
  } else if (target->kind == Node::Kind::Attribute) {
    python_.call_special(python_.value_of(target->child(0)), "__delattr__",
                         {Value::lasting(target->text)});
  } else {
    fail_at(target->range, "this cannot be deleted");
  }
}

Flow Executor::yield(const Statement& statement) {
  if (!generator) fail("`yield` must be inside a function");
  if (!progress_.empty()) {
    progress_.pop_back();
    if (generator->thrown_in) throw Raised(*std::exchange(generator->thrown_in, nullptr));
    return Flow::Next;
  }
  result_ = statement.value ? python_.value_of(statement.value) : Value();
  return noting(Flow::Yield, 0);
}

Flow Executor::branch(const Statement& statement) {
  size_t part = 0;
  if (!progress_.empty()) {
    part = resumed_part();
  } else if (const Value condition = python_.value_of(statement.value); !condition.unknown()) {
    part = is_true(python_, condition) ? 0 : 1;
  } else if (const auto chosen = python_.choose_blindly(statement, *condition.unknown())) {
    part = chosen->begin() == statement.body.begin() ? 0 : 1;
  } else {
    return skip(statement, *condition.unknown());
  }
  return noting(run(part == 0 ? statement.body : statement.otherwise), part);
}

Flow Executor::turns(const Statement& statement, std::optional<Cursor>& items, bool is_resumed) {
  const auto starts_turn = [&] {
    if (statement.kind == Kind::While) return is_true(python_, python_.value_of(statement.value));
    python_.place = statement.range;
    const std::optional<Value> item = items->next();
    if (item) python_.assign(statement.target, *item);
    return item.has_value();
  };
  uint64_t blind_turns = 0;
  const uint64_t stores = python_.unknown_stores;
  while (std::exchange(is_resumed, false) || starts_turn()) {
    const Flow flow = run(statement.body);
    if (flow != Flow::Next && flow != Flow::Continue) return flow;
    // A loop that waits for something unknown would never end.
    if (skipped_jump_ && (!items || ++blind_turns > most_blind_turns)) break;
    if (python_.unknown_stores - stores > most_unknown_stores) {
      python_.place = statement.range;
      known(&python_.unknown("the values that this loop computes are not known"));
    }
  }
  return Flow::Next;
}

Flow Executor::loop(const Statement& statement) {
  const auto nested = python_.deeper(300);
  const bool is_resumed = !progress_.empty();
  std::optional<Cursor> items = is_resumed ? progress_.back().items : std::nullopt;
  if (is_resumed && resumed_part() == 1) return noting(run(statement.otherwise), 1);
  if (!is_resumed && statement.kind == Kind::For)
    items.emplace(python_, python_.value_of(statement.value));
  Flow flow = Flow::Next;
  const Losses* skipped = nullptr;
  {
    const ScopedValue open(loop_, &statement);
    const ScopedValue own(skipped_jump_, nullptr);
    try {
      flow = turns(statement, items, is_resumed);
    } catch (const Diagnostic& error) {
      if (!may_not_happen(error, skipped_jump_)) {
        give_up(error, items);
        throw;
      }
    }
    skipped = skipped_jump_;
  }
  if (skipped) {
    skipped->make_unknown(python_);
    if (items) forget_all(python_, {items->source()}, *skipped->cause, Use::Items);
    return pass_over(statement, *skipped->cause);
  }
  if (flow == Flow::Next) return noting(run(statement.otherwise), 1);
  if (noting(flow, 0) == Flow::Yield) progress_.back().items = items;
  return flow == Flow::Break ? Flow::Next : flow;
}

// The open loop ends with an error.
void Executor::give_up(const Diagnostic& error, const std::optional<Cursor>& items) {
  if (error.code == codes::past_budget) return;
  if (skipped_jump_) skipped_jump_->make_unknown(python_);
  // Its name may stand for something else by now.
  if (const auto* need = dynamic_cast<const NeedsUnknown*>(&error); need && items)
    forget_all(python_, {items->source()}, *need->unknown, Use::Items);
}

}  // namespace relax::python

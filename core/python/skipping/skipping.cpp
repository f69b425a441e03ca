#include "core/python/skipping.h"

#include "core/python/skipping/skipper.h"

namespace relax::python {
namespace {

constexpr uint64_t steps_per_skip = 16;
constexpr std::string_view changed_by = "this may change a value, but ";

bool holds_anything(const Value& value) {
  const Value& held = value.unknown() ? value.unknown()->alias : value;
  return held.object() || held.is_tuple();
}

void skip(Interpreter& python, Unknown& cause, FunctionRef<void(Skipper&)> describe) {
  python.spend(steps_per_skip);
  Skipper skipper(python, cause);
  describe(skipper);
  skipper.finish().make_unknown(python);
}

}  // namespace

void Losses::make_unknown(Interpreter& python) const {
  python.spend(cause->cause.message.size() / 8 * (1 + attributes.size() + names.size()));
  if (!objects.empty()) {
    Unknown& changed =
        cause->is_mistake
            ? *cause->derived()
            : python.unknown(
                  cat(changed_by,
                      cause->cause.message.substr(
                          cause->cause.message.starts_with(changed_by) ? changed_by.size() : 0)),
                  cause->cause.code);
    for (Object* object : objects) {
      if (!object->unknown) object->forget(changed);
    }
  }
  for (const auto& [holder, name] : attributes) {
    const Value* old = holder->find(name);
    holder->set(name, cause->standing_for(old ? *old : Value()));
  }
  for (const auto& [scope, name] : names) {
    const Value* old = scope->find(name);
    scope->set(name, cause->standing_for(old ? *old : Value()));
  }
}

void forget_all(Interpreter& python, const Values& values, Unknown& cause, Use use) {
  const bool is_needless = !python.escaped.is_stale && std::ranges::none_of(values, holds_anything);
  if (is_needless) return;
  skip(python, cause, [&](Skipper& skipper) {
    for (const Value& value : values) skipper.use(value, use);
  });
}

void skip_native(Interpreter& python, int traits, const Arguments& arguments, Unknown& cause) {
  skip(python, cause, [&](Skipper& skipper) {
    size_t position = 0;
    arguments.for_each([&](const Value& value) {
      Use use = Skipper::use_of_argument(traits, true, position, arguments.positional.size());
      if (arguments.has_self() && position == 0 && (traits & Member::Mutates) == 0)
        use = std::min(use, Use::Items);
      skipper.use(value, is_code(value) ? Use::Whole : use);
      ++position;
    });
    for (const Arguments::Keyword& keyword : arguments.keywords) {
      if (keyword.name == "out") skipper.use(keyword.value, Use::Whole);
    }
  });
}

Value skip_expression(Interpreter& python, const Node* node, Unknown& cause) {
  skip(python, cause, [&](Skipper& skipper) { skipper.walk(node, Use::Whole); });
  return cause.derived();
}

void skip_statement(Interpreter& python, const Statement& statement, Unknown& cause) {
  skip(python, cause, [&](Skipper& skipper) { skipper.walk(Statements{&statement}); });
}

const Losses* losses_of(Interpreter& python, Statements statements, Unknown& cause) {
  Skipper skipper(python, cause);
  skipper.walk(statements);
  return make_object<Losses>(skipper.finish());
}

}  // namespace relax::python

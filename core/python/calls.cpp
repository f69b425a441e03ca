// Calling each kind of object, and binding it as a method.

#include "core/python/executor.h"
#include "core/python/interpreter.h"
#include "core/python/skipping.h"
#include "core/support/limits.h"

namespace relax::python {
namespace {

using Form = Parameter::Form;

// A call that is not made, since an argument is unknown.
Value without_running(const Member& member, Unknown& cause, Arguments& arguments) {
  Interpreter& python = arguments.python;
  skip_native(python, member.traits, arguments, cause);
  arguments.ignore_rest();
  if ((member.traits & Member::BuildsIr) != 0) python.on_unknown_ir({cause, python.place});
  return cause.derived();
}

[[noreturn, gnu::noinline]] void fail_on_recursion(const Statement& def, SourceRange caller) {
  throw_error(caller,
              cat("calls here nest deeper than the limit of ", limits::python_calls, "; does ",
                  def.name, " ever stop calling itself?"),
              codes::past_budget);
}

void bind_keywords(const Function& function, Arguments& arguments, LocalScope& scope) {
  const List<Parameter> parameters = function.def.parameters;
  Dict* others = nullptr;
  if (!parameters.empty() && parameters.back().form == Form::Keywords)
    scope.values[parameters.size() - 1] = others = make_object<Dict>();
  for (const Arguments::Keyword& keyword : std::exchange(arguments.keywords, {})) {
    const auto* parameter = std::ranges::find_if(parameters, [&](const Parameter& candidate) {
      return candidate.name == keyword.name && candidate.form <= Form::KeywordOnly &&
             !candidate.is_positional_only;
    });
    arguments.python.spend((others ? 8 : 1) + parameters.size() / 4 + keyword.name.size() / 8);
    const bool is_named = parameter != parameters.end();
    if (!is_named && !others) {
      raise("TypeError", function.def.name, " has no argument ", keyword.name,
            did_you_mean(keyword.name,
                         map_each(parameters, [](const Parameter& p) { return p.name; })));
    }
    if (is_named ? scope.values[parameter - parameters.begin()].has_value()
                 : others->find(keyword.name) != nullptr)
      raise("TypeError", function.def.name, " is given ", keyword.name, " twice");
    if (is_named) {
      scope.values[parameter - parameters.begin()] = keyword.value;
    } else {
      others->set(keyword.name, keyword.value);
    }
  }
}

}  // namespace

Value Interpreter::call(const Value& callee, Arguments& arguments) {
  if (Unknown* cause = callee.unknown()) return skip_call(*cause, arguments);
  if (const auto* bound = callee.as<BoundMethod>(); bound && bound->function.as<Function>()) {
    arguments.set_self(bound->self);
    return call_known(bound->function, arguments);
  }
  return call_known(callee, arguments);
}

Value Interpreter::call_known(const Value& callee, Arguments& arguments) {
  // A native function takes more than a script's does up to its first block.
  const auto nested = deeper(callee.as<Function>() ? 400 : 800);
  const SourceRange here = place;
  spend(1);
  if (!callee.object()) {
    const Value* method = class_of(callee).find("__call__");
    if (!method) raise("TypeError", callee.describe(), " cannot be called");
    arguments.set_self(callee);
    return call(*method, arguments);
  }
  const Value result = callee.object()->call(arguments);
  place = here;
  return result;
}

Value Interpreter::call(const Value& callee, Values positional) {
  Arguments arguments(*this, "this function", std::move(positional));
  return call(callee, arguments);
}

Value Interpreter::call_method(const Value& self, std::string_view name, Values positional) {
  return call(attribute(self, name), std::move(positional));
}

std::optional<Value> Interpreter::call_special(const Value& self, std::string_view name,
                                               Values positional) {
  const Value* found = class_of(self).find(name);
  if (!found || found->is_none()) return std::nullopt;
  const auto nested = deeper();
  spend(1);
  Value method = *found;
  Arguments arguments(*this, name, std::move(positional));
  if (auto* wrapped = method.as<Descriptor>()) {
    method = wrapped->bind(*this, &self, class_of(self));
  } else {
    arguments.set_self(self);
  }
  return call(method, arguments);
}

bool Interpreter::is_callable(const Value& value) {
  return value.as<Function>() || value.as<Native>() || value.as<Closure>() ||
         value.as<BoundMethod>() || value.as<Class>() || value.as<Path>() ||
         class_of(value).find("__call__");
}

Function& Interpreter::make_function(const Statement& def) {
  auto* function = make_object<Function>(def, scope->for_functions());
  for (const Parameter& parameter : def.parameters) {
    function->defaults.push_back(parameter.fallback ? std::optional(value_of(parameter.fallback))
                                                    : std::nullopt);
  }
  spend(def.parameters.size());
  return *function;
}

std::shared_ptr<Scope> Interpreter::scope_for_call(Function& function, Arguments& arguments) {
  const List<Parameter> parameters = function.def.parameters;
  auto inner = std::make_shared<LocalScope>(locals_of(function.def), function.closure);
  spend(inner->values.size());
  arguments.release_self();
  const Values given = std::exchange(arguments.positional, {});
  size_t taken = 0;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].form == Form::Plain && taken < given.size())
      inner->values[i] = given[taken++];
    if (parameters[i].form != Form::Rest) continue;
    inner->values[i] = Value::tuple({given.data() + taken, given.size() - taken});
    taken = given.size();
  }
  if (taken < given.size()) {
    raise("TypeError", function.def.name, " takes at most ", counted(taken, "argument"),
          ", but is given ", given.size());
  }
  bind_keywords(function, arguments, *inner);
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!inner->values[i]) inner->values[i] = function.defaults[i];
    if (!inner->values[i])
      raise("TypeError", function.def.name, " needs the argument ", parameters[i].name);
  }
  return inner;
}

Value Object::call(Arguments& arguments) {
  Interpreter& python = arguments.python;
  const Value* found = python.class_of(this).find("__call__");
  if (!found) raise("TypeError", describe(), " cannot be called");
  arguments.set_self(this);
  return python.call(Value(*found), arguments);
}

Value Object::bind(Interpreter& /*python*/, const Value* /*self*/, Class& /*owner*/) {
  return this;
}

Value Function::call(Arguments& arguments) {
  Interpreter& python = arguments.python;
  const SourceRange caller = python.place;
  if (python.open_calls >= limits::python_calls) fail_on_recursion(def, caller);
  was_called = true;
  std::shared_ptr<Scope> inner = python.scope_for_call(*this, arguments);
  if (def.is_generator) return generator(python, def, std::move(inner));
  const ScopedValue calls(python.open_calls, python.open_calls + 1);
  const ScopedValue inside(python.scope, std::move(inner));
  return Executor(python).run_function(def, caller);
}

void Function::for_each_part(FunctionRef<void(const Value&)> visit) const {
  attributes.for_each_part(visit);
  for (const std::optional<Value>& fallback : defaults) visit(fallback.value_or(Value()));
}

Value Function::bind(Interpreter& /*python*/, const Value* self, Class& /*owner*/) {
  return self ? Value(make_object<BoundMethod>(*self, this)) : Value(this);
}

Value Native::call(Arguments& arguments) {
  if (is_method) {
    arguments.take_self();
  } else {
    arguments.release_self();
  }
  arguments.callee = name;
  if ((member.traits & Member::KeepsUnknown) == 0) {
    Unknown* cause = nullptr;
    arguments.for_each([&](const Value& value) { cause = cause ? cause : value.unknown(); });
    if (cause) return without_running(member, *cause, arguments);
  }
  if ((member.traits & Member::Mutates) != 0) arguments.python.escaped.note_store();
  try {
    const Value result = member.run(arguments);
    arguments.finish();
    arguments.python.spend(2);
    return result;
  } catch (const NeedsUnknown& error) {
    arguments.python.spend_on_throw();
    return without_running(member, *error.unknown, arguments);
  }
}

Value Native::bind(Interpreter& python, const Value* self, Class& /*owner*/) {
  const bool is_property = (member.traits & Member::Property) != 0;
  if (!is_method) return is_property ? python.call(this) : Value(this);
  if (!self) return this;
  return is_property ? python.call(this, {*self}) : Value(make_object<BoundMethod>(*self, this));
}

Value closure(std::function<Value(Arguments&)> run, Values parts) {
  return make_object<Closure>(std::move(run), std::move(parts));
}

Value method(std::function<Value(Arguments&)> run, Values parts) {
  const Value made = closure(std::move(run), std::move(parts));
  made.as<Closure>()->is_method = true;
  return made;
}

Value Closure::call(Arguments& arguments) {
  const auto nested = arguments.python.deeper(300);
  arguments.release_self();
  const Value result = run(arguments);
  arguments.finish();
  return result;
}

Value Closure::bind(Interpreter& /*python*/, const Value* self, Class& /*owner*/) {
  return self && is_method ? Value(make_object<BoundMethod>(*self, this)) : Value(this);
}

Value BoundMethod::call(Arguments& arguments) {
  arguments.set_self(self);
  return arguments.python.call(function, arguments);
}

void BoundMethod::for_each_part(FunctionRef<void(const Value&)> visit) const {
  visit(self);
  visit(function);
}

Value Descriptor::bind(Interpreter& python, const Value* self, Class& owner) {
  if (kind == Kind::OfClass) return make_object<BoundMethod>(&owner, function);
  if (kind == Kind::Static) return function;
  if (!self) return this;
  const auto nested = python.deeper();
  const Value result = python.call(function, {*self});
  if (auto* instance = kind == Kind::Cached ? self->as<Instance>() : nullptr)
    instance->attributes.set(python.attribute(function, "__name__").to_text(), result);
  return result;
}

Value Path::call(Arguments& arguments) {
  arguments.release_self();
  return arguments.python.call_path(*this, arguments);
}

}  // namespace relax::python

// The budgets, and how the tables of namespaces become modules and classes.

#include "core/python/interpreter.h"

#include "core/python/builtins/builtins.h"
#include "core/python/skipping.h"
#include "core/support/limits.h"

namespace relax::python {
namespace {

constexpr uint64_t bytes_per_step = 32;
constexpr uint64_t unwound_bytes_per_step = 4;

// They have tables, but are not among Python's built-in names.
constexpr std::string_view nameless_types[] = {"Error",    "builtin_function", "function",
                                               "iterator", "mappingproxy",     "method"};

}  // namespace

Interpreter::Interpreter(const std::vector<Namespaces>& libraries) {
  for (const auto& group : {standard_namespaces(), libraries}) {
    for (const Namespaces library : group) {
      for (const Namespace& entry : library) namespaces_[entry.path].push_back(&entry);
    }
  }
  scope = std::make_shared<DictScope>(DictScope::Kind::Module);
  scope->set("__name__", "__main__");
  allow_work(0);
}

void Interpreter::allow_work(size_t text_bytes) {
  steps_ = 0;
  free_bytes_ = arena_.bytes();
  allowed_steps_ = limits::python_steps + limits::python_steps_per_byte * text_bytes;
}

void Interpreter::spend(uint64_t steps) {
  steps_ += std::min(steps, allowed_steps_ + 1);
  const uint64_t kept = arena_.bytes() - std::min<uint64_t>(free_bytes_, arena_.bytes());
  if (steps_ + kept / bytes_per_step <= allowed_steps_) return;
  throw_error(place,
              cat("this Python is past the limit of ", limits::python_steps,
                  " steps; is a loop endless, or a value huge?"),
              codes::past_budget);
}

void Interpreter::spend_on_throw() {
  const unsigned unwound = std::max(std::exchange(latest_depth_, depth_), depth_) - depth_;
  spend(steps_per_throw + unwound / unwound_bytes_per_step);
}

void Interpreter::unmetered(FunctionRef<void()> work) {
  struct Refund {
    ~Refund() { python.free_bytes_ = python.arena_.bytes() - counted; }
    Interpreter& python;
    uint64_t counted;
  };
  const Refund refund{*this, arena_.bytes() - std::min<uint64_t>(free_bytes_, arena_.bytes())};
  free_bytes_ = UINT64_MAX;
  work();
}

ScopedValue<unsigned> Interpreter::deeper(unsigned bytes) {
  if (depth_ >= limits::python_stack_bytes) {
    throw_error(place,
                cat("calls and values here nest deeper than fits in the limit of ",
                    limits::python_stack_bytes / 1000, " KB of stack"),
                codes::past_budget);
  }
  latest_depth_ = depth_ + bytes;
  return {depth_, latest_depth_};
}

const Locals& Interpreter::locals_of(const Statement& def) {
  if (!locals_.contains(&def)) locals_.try_add(&def, make_object<Locals>(def));
  return **locals_.find(&def);
}

const Locals& Interpreter::locals_of(const Node& comprehension) {
  if (!locals_.contains(&comprehension))
    locals_.try_add(&comprehension, make_object<Locals>(comprehension));
  return **locals_.find(&comprehension);
}

std::optional<Value> Interpreter::resolve(Name path) {
  if (const auto* earlier = resolved_.find(path)) return *earlier;
  const auto* parts = namespaces_.find(path);
  if (!parts) return std::nullopt;
  const Namespace& first = *parts->front();
  if (!first.same_as.empty()) return resolved_.try_add(path, import_path(first.same_as)).first;
  if (first.base.empty()) return resolved_[path] = make_object<Path>(path);

  std::vector<Class*> bases;
  if (path != "object") bases.push_back(&native_class(first.base));
  auto* type = make_object<Class>(path, bases);
  for (const Namespace* part : *parts) {
    for (const Member& member : part->members) {
      const bool is_method = (member.traits & Member::Static) == 0 && member.name != "__new__" &&
                             member.name != "__operator__";
      const Name name = member.name.starts_with("__") ? type->name() : member.name;
      type->attributes.set(member.name, make_object<Native>(member, name, is_method));
    }
  }
  return resolved_[path] = type;
}

Class& Interpreter::native_class(std::string_view path) {
  const auto* earlier = resolved_.find(path);
  const std::optional<Value> type = earlier ? *earlier : resolve(path);
  // A kind of value that has no members needs no table.
  if (!type)
    return *resolved_
                .try_add(Name(path), make_object<Class>(path, std::vector{&native_class("object")}))
                .first->as<Class>();
  return type->expect<Class>("a class");
}

Class& Interpreter::class_of(const Value& value) {
  if (const auto* instance = known(value).as<Instance>()) {
    steps_ += instance->type->order.size() / 4;  // It is about to be searched.
    return *instance->type;
  }
  return native_class(value.class_name());
}

Value Interpreter::member_of(Path& owner, std::string_view name) {
  if (const Value* earlier = owner.members.find(name)) return *earlier;
  const Name path = cat(owner.text, ".", name);
  std::optional<Value> value = namespaces_.contains(path) ? resolve(path) : std::nullopt;
  const auto* parts = namespaces_.find(owner.text);
  for (size_t i = parts ? parts->size() : 0; i > 0 && !value; --i) {
    const auto members = (*parts)[i - 1]->members;
    const auto member = std::ranges::find(members, name, &Member::name);
    if (member == members.end()) continue;
    value = make_object<Native>(*member, owner.text == "builtins" ? Name(name) : path, false);
    if ((member->traits & Member::Property) != 0) value = call(*value);
  }
  if (!value) value = missing_member(owner, name);
  // An unknown one stems from each place that names it.
  if (!value->unknown()) owner.members[path.substr(path.size() - name.size())] = *value;
  return *value;
}

std::vector<std::string_view> Interpreter::member_names(std::string_view path) {
  spend(4 * namespaces_.size());
  std::vector<std::string_view> names;
  for (const auto& [other, parts] : namespaces_) {
    const size_t dot = other.rfind('.');
    if (dot != std::string_view::npos && other.substr(0, dot) == path)
      names.push_back(other.substr(dot + 1));
    if (other != path) continue;
    for (const Namespace* part : parts) {
      for (const Member& member : part->members) names.push_back(member.name);
    }
  }
  return names;
}

Value Interpreter::import_path(std::string_view path) {
  const auto nested = deeper();
  const size_t dot = path.rfind('.');
  if (dot != std::string_view::npos && !path.starts_with('.'))
    return attribute(import_path(path.substr(0, dot)), path.substr(dot + 1));
  if (namespaces_.contains(path)) return *resolve(path);
  return &unknown(cat("the package ", path, " is not supported"));
}

std::optional<Value> Interpreter::builtin(std::string_view name) {
  if (const auto* earlier = builtins_.find(name)) return *earlier;
  const auto has_it = [&](const Namespace* part) {
    return std::ranges::find(part->members, name, &Member::name) != part->members.end();
  };
  std::optional<Value> value;
  const auto* parts = namespaces_.find(name);
  if (std::ranges::any_of(*namespaces_.find("builtins"), has_it)) {
    value = member_of(*resolve("builtins")->as<Path>(), name);
  } else if (parts && (!parts->front()->base.empty() || name.ends_with("Error")) &&
             !contains(nameless_types, name)) {
    value = resolve(name);
  }
  if (!value || !value->unknown()) builtins_[Name(name)] = value;
  return value;
}

uint32_t Interpreter::serial_number(const Value& value) {
  return serial_numbers_.try_add(value.identity(), serial_numbers_.size() + 1).first;
}

Unknown& Interpreter::unknown(std::string reason, Code code) {
  steps_ += 8 + reason.size() / letters_per_step;
  return *make_object<Unknown>(place, std::move(reason), code);
}

Value Interpreter::undefined_name(std::string_view name) {
  if (scope->is_local(name)) raise("UnboundLocalError", name, " has no value yet");
  raise("NameError", name, " is not defined");
}

Value Interpreter::missing_member(const Path& owner, std::string_view name) {
  return &unknown(cat(owner.text, ".", name, " is not supported"));
}

Value Interpreter::call_path(const Path& path, Arguments& /*arguments*/) {
  raise("TypeError", path.text, " is a module, and cannot be called");
}

Value Interpreter::skip_call(Unknown& cause, Arguments& arguments) {
  Values handed{&cause};
  arguments.for_each([&](const Value& value) { handed.push_back(value); });
  arguments.ignore_rest();
  forget_all(*this, handed, cause);
  return cause.derived();
}

}  // namespace relax::python

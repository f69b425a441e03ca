// The statements `def`, `class` and `import`.

#include "core/python/executor.h"
#include "core/python/skipping.h"

namespace relax::python {
namespace {

constexpr uint64_t steps_per_class = 100;

// Its methods may yet be called, by code that we do not run.
Value unknown_class(Interpreter& python, const Statement& definition, Unknown& cause) {
  skip_statement(python, definition, cause);
  return cause.derived();
}

// A class has these without being told.
void complete(Interpreter& python, Class& type) {
  for (const char* hook :
       {"__new__", "__getattribute__", "__get__", "__set__", "__set_name__", "__del__"}) {
    if (type.attributes.find(hook)) unsupported("a class that defines ", hook, " is not supported");
  }
  if (type.attributes.find("__eq__") && !type.attributes.find("__hash__"))
    type.attributes.set("__hash__", {});
  for (const char* hook : {"__init_subclass__", "__class_getitem__"}) {
    Value* function = type.attributes.find(hook);
    if (function && function->as<Function>())
      *function = make_object<Descriptor>(Descriptor::Kind::OfClass, *function);
  }
  const Value hook = *type.find("__init_subclass__", &type);
  python.call(hook.as<Descriptor>() ? hook.as<Descriptor>()->function : hook, {&type});
  for (Class* base : type.order) {
    const Value* maker = base->attributes.find("__new__");
    if (maker && base->definition) return;
    if (maker) unsupported("a class that derives from ", base->name(), " is not supported");
  }
}

Value make_class(Interpreter& python, const Statement& definition) {
  std::vector<Class*> bases;
  for (const Node* node : definition.value ? definition.value->children : Nodes()) {
    const bool is_option = node->kind == Node::Kind::Keyword;
    if (is_option && node->child(0)->text != "ABCMeta")
      unsupported_at(node->range, "a metaclass, or an option of a class, is not supported");
    const Value value = is_option ? &python.native_class("abc.ABC") : python.value_of(node);
    if (Unknown* cause = value.unknown()) return unknown_class(python, definition, *cause);
    Class& base = value.expect<Class>("a class");
    const bool is_new = !is_option || std::ranges::none_of(bases, [&](Class* other) {
      return other->derives_from(base);
    });
    if (is_new) bases.insert(is_option ? bases.begin() : bases.end(), &base);
  }
  if (bases.empty()) bases.push_back(&python.native_class("object"));
  python.place = definition.range;
  auto* type = make_object<Class>(definition.name, bases);
  type->definition = &definition;
  python.spend(steps_per_class +
               type->order.size() * (type->order.size() + bases.size() * bases.size()));
  for (const Statement* line : definition.body) {
    if (line->kind == Statement::Kind::Global || line->kind == Statement::Kind::Nonlocal)
      unsupported_at(line->range, "`global` and `nonlocal` are not supported in a class's body");
  }

  const auto cell =
      std::make_shared<DictScope>(DictScope::Kind::ClassCell, python.scope->for_functions());
  cell->names.set("__class__", type);
  const auto body = std::make_shared<DictScope>(DictScope::Kind::Class, cell);
  {
    const ScopedValue inside(python.scope, body);
    const ScopedValue calls(python.open_calls, python.open_calls + 1);
    Executor executor(python);
    if (executor.run(definition.body) != Executor::Flow::Next)
      fail("this must be inside a function or a loop");
    type->annotated = executor.annotated;
  }
  python.place = definition.range;
  type->attributes = body->names;
  complete(python, *type);
  return type;
}

}  // namespace

void define(Interpreter& python, const Statement& definition) {
  const auto nested = python.deeper(800);
  Values decorators =
      map_each(definition.decorators, [&](const Node* node) { return python.value_of(node); });
  python.place = definition.range;
  std::optional<Value> value;
  if (!decorators.empty()) value = python.define_as_written(definition, decorators.back());
  if (value) {
    decorators.pop_back();
  } else if (definition.kind == Statement::Kind::Class) {
    value = make_class(python, definition);
  } else {
    value = &python.make_function(definition);
    python.on_function(*value->as<Function>());
  }
  for (; !decorators.empty(); decorators.pop_back()) {
    python.place = *decorators.back().range;
    // It is not called yet, so it has changed nothing.
    Unknown* cause = decorators.back().unknown();
    value = cause ? cause->standing_for(*value) : python.call(decorators.back(), {*value});
  }
  python.scope->set(definition.name, *value);
  python.escaped.note_binding(definition.name);
  python.on_assign(definition.name, *value);
}

void import_names(Interpreter& python, const Statement& import) {
  for (const Node* binding : import.value->children) {
    python.place = binding->range;
    const std::string_view path = binding->child(0)->text;
    python.spend(path.size());
    python.on_import(binding->child(1)->text);
    if (binding->text != "*") {
      if (!path.starts_with("__future__."))
        python.scope->set(binding->text, python.import_path(path));
      continue;
    }
    const Value package = python.import_path(path.substr(0, path.size() - 2));
    for (const std::string_view name : python.member_names(package.expect<Path>("a module").text))
      python.scope->globals().set(name, python.attribute(package, name));
  }
}

}  // namespace relax::python

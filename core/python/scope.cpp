#include "core/python/scope.h"

#include "core/python/walk.h"

namespace relax::python {

const Value* DictScope::find(std::string_view name) {
  if (const Value* value = names.find(name)) return value;
  return outer ? outer->find(name) : nullptr;
}

void DictScope::set(std::string_view name, const Value& value) {
  if (kind_ == Kind::ClassCell) return outer->set(name, value);
  names.set(name, value);
}

bool DictScope::remove(Interpreter& python, std::string_view name) {
  return names.remove(python, Value::lasting(name)).has_value();
}

Locals::Locals(const Statement& def)
    : is_expression(def.name == "<lambda>"), has_self(!def.parameters.empty()) {
  const auto add = [&](std::string_view name) {
    slots.try_add(name, static_cast<int>(slots.size()));
  };
  for (const Parameter& parameter : def.parameters) {
    if (slots.contains(parameter.name))
      fail_at(parameter.range, "there are two parameters named ", parameter.name);
    add(parameter.name);
  }
  for (const Statement* line : def.body) {
    for_each_statement(*line, [&](const Statement& statement) {
      const bool is_global = statement.kind == Statement::Kind::Global;
      if (is_global || statement.kind == Statement::Kind::Nonlocal) {
        for (const Node* name : statement.target->children)
          slots.try_add(name->text, is_global ? global : nonlocal);
      }
      return !is_definition(statement);
    });
  }
  for (const Statement* line : def.body) for_each_bound_name(*line, add);
}

Locals::Locals(const Node& comprehension) : is_expression(true), has_self(false) {
  for (size_t i = 1; i < comprehension.children.size(); i += 3) {
    for_each_target(comprehension.child(i), [&](std::string_view name) {
      slots.try_add(name, static_cast<int>(slots.size()));
    });
  }
}

const Value* LocalScope::find(std::string_view name) {
  const int slot = value_or(locals_.slots, name, Locals::nonlocal);
  if (slot >= 0) return values[slot] ? &*values[slot] : nullptr;
  return slot == Locals::global ? globals().find(name) : outer->find(name);
}

void LocalScope::set(std::string_view name, const Value& value) {
  const int slot = value_or(locals_.slots, name, Locals::nonlocal);
  if (slot >= 0) {
    values[slot] = value;
  } else {
    (slot == Locals::global ? globals() : *outer).set(name, value);
  }
}

bool LocalScope::remove(Interpreter& python, std::string_view name) {
  const int slot = value_or(locals_.slots, name, Locals::nonlocal);
  if (slot >= 0) return std::exchange(values[slot], std::nullopt).has_value();
  return (slot == Locals::global ? globals() : *outer).remove(python, name);
}

const Value* LocalScope::first_argument() {
  if (locals_.is_expression) return outer->first_argument();
  return locals_.has_self && values[0] ? &*values[0] : nullptr;
}

void for_each_target(const Node* target, FunctionRef<void(std::string_view)> visit) {
  using enum Node::Kind;
  if (!target || target->kind == Attribute || target->kind == Subscript) return;
  if (target->kind == Name) visit(target->text);
  for (const Node* part : target->children) for_each_target(part, visit);
}

void for_each_bound_name(const Statement& statement, FunctionRef<void(std::string_view)> visit) {
  using Kind = Statement::Kind;
  for_each_statement(statement, [&](const Statement& inner) {
    if (is_definition(inner)) {
      visit(inner.name);
      return false;
    }
    if (inner.kind == Kind::Import) {
      for (const Node* binding : inner.value->children) visit(binding->text);
    }
    if (inner.kind != Kind::Global && inner.kind != Kind::Nonlocal)
      for_each_target(inner.target, visit);
    for_each_node(inner.value, [&](const Node* node) {
      if (node->kind == Node::Kind::Named) visit(node->text);
    });
    return true;
  });
}

}  // namespace relax::python

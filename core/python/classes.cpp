// Classes, their instances, and how attributes are found.

#include "core/python/exceptions.h"
#include "core/python/interpreter.h"
#include "core/python/skipping.h"

namespace relax::python {
namespace {

constexpr size_t most_ancestors = 64;

// Each class comes before its bases, and bases keep the order that they are written in.
std::vector<Class*> merged_order(const std::vector<Class*>& bases) {
  auto lines = map_each(bases, [](const Class* base) { return base->order; });
  lines.push_back(bases);
  std::vector<Class*> order;
  while (true) {
    std::erase_if(lines, [](const auto& line) { return line.empty(); });
    if (lines.empty()) return order;
    if (order.size() + lines.size() > most_ancestors)
      unsupported("a class with more than ", most_ancestors, " bases is not supported");
    const auto ready = std::ranges::find_if(lines, [&](const auto& line) {
      return std::ranges::none_of(lines, [&](const auto& other) {
        return std::find(other.begin() + 1, other.end(), line[0]) != other.end();
      });
    });
    if (ready == lines.end()) raise("TypeError", "these base classes cannot be put in one order");
    order.push_back(ready->front());
    for (auto& line : lines) std::erase(line, order.back());
  }
}

bool is_property(const Value& member) {
  if (const auto* native = member.as<Native>())
    return (native->member.traits & Member::Property) != 0;
  return member.as<Descriptor>() && member.as<Descriptor>()->kind == Descriptor::Kind::Property;
}

// By value, since a property may change the class.
Value bound(Interpreter& python, Value member, const Value* self, Class& type) {
  return member.object() && !member.unknown() ? member.object()->bind(python, self, type) : member;
}

std::optional<Value> attribute_of_super(Interpreter& python, const Super& super,
                                        std::string_view name) {
  auto* type = super.self.as<Class>();
  Class& owner = type ? *type : python.class_of(super.self);
  const Value* member = owner.find(name, super.after);
  if (!member) return std::nullopt;
  if (name == "__init_subclass__" && member->as<Native>())
    return make_object<BoundMethod>(&owner, *member);
  return bound(python, *member, type ? nullptr : &super.self, owner);
}

}  // namespace

Class::Class(Name path, const std::vector<Class*>& bases) : path(path), order(merged_order(bases)) {
  order.insert(order.begin(), this);
}

std::string_view Class::qualified_name() const {
  return definition && definition->annotation ? definition->annotation->text : name();
}

const Value* Class::find(std::string_view member, const Class* after) {
  const uint32_t hash = hash_of_text(member);
  for (Class* type : order) {
    if (const Value* value = after ? nullptr : type->attributes.find(member, hash)) return value;
    if (type == after) after = nullptr;
  }
  return nullptr;
}

Value Class::call(Arguments& arguments) {
  Interpreter& python = arguments.python;
  arguments.release_self();
  if (const Value* maker = find("__new__"); maker && !maker->is_none())
    return python.call(Value(*maker), arguments);
  if (!definition && path != "object" &&
      find("__init__") == order.back()->attributes.find("__init__"))
    return python.skip_call(python.unknown(cat("making ", path, " is not supported")), arguments);
  if (!abstract_member.empty())
    raise("TypeError", name(), " cannot be made, since its ", abstract_member, " is abstract");
  auto* instance = make_object<Instance>(*this);
  // An exception has these even if its own `__init__` does not hand them on.
  if (std::ranges::any_of(order, [](const Class* base) { return base->path == "BaseException"; }))
    instance->state = Value::tuple(arguments.positional);
  arguments.set_self(instance);
  python.call(Value(*find("__init__")), arguments);
  return instance;
}

void Class::for_each_part(FunctionRef<void(const Value&)> visit) const {
  for (const Class* type : order) {
    if (type->definition) type->attributes.for_each_part(visit);
  }
}

void Instance::forget(Unknown& cause) {
  if (!type->is_frozen) unknown = attributes.unknown = &cause;
}

void Instance::for_each_part(FunctionRef<void(const Value&)> visit) const {
  attributes.for_each_part(visit);
  visit(type);
  visit(state);
}

std::optional<Value> Interpreter::find_attribute(const Value& owner, std::string_view name) {
  steps_ += name.size() / 8;
  if (auto* path = owner.as<Path>()) return member_of(*path, name);
  if (Unknown* cause = owner.unknown()) {
    forget_all(*this, {}, *cause);  // It may be a property of an instance that has been lost.
    return cause->derived();
  }
  if (const auto* super = owner.as<Super>()) return attribute_of_super(*this, *super, name);
  if (auto* type = owner.as<Class>()) {
    // Of such as `__name__` and `__dict__`, a class has its own, as an instance of `type`.
    const Value* member = type->find(name);
    if (member && !(name.starts_with("__") && member->as<Native>() && is_property(*member)))
      return bound(*this, *member, nullptr, *type);
  }
  Class& type = class_of(owner);
  const Value* member = type.find(name);
  if (Dict* attributes =
          owner.object() && !owner.as<Class>() ? owner.object()->own_attributes() : nullptr) {
    // Its `__dict__` may have been lost.
    if (attributes->unknown && owner.as<Instance>() && !type.is_frozen)
      return owner.object()->unknown = attributes->unknown;
    const Value* own = attributes->find(name);
    if (own && !(member && member->as<Descriptor>() && is_property(*member))) return *own;
  }
  // A property that raises AttributeError leaves it to `__getattr__`.
  if (member && !(member->as<Descriptor>() && type.find("__getattr__")))
    return bound(*this, *member, &owner, type);
  if (const auto* method = owner.as<BoundMethod>()) return find_attribute(method->function, name);
  const auto nested = deeper();
  if (const auto value =
          member ? unless_absent(*this, [&] { return bound(*this, *member, &owner, type); })
                 : std::nullopt)
    return value;
  const auto found = unless_absent(
      *this, [&] { return call_special(owner, "__getattr__", {Value::lasting(name)}); });
  return found && found->is(not_implemented) ? std::nullopt : found;
}

Value Interpreter::attribute(const Value& owner, std::string_view name) {
  if (const auto value = find_attribute(owner, name)) return *value;
  Class& type = owner.as<Class>() ? *owner.as<Class>() : class_of(owner);
  std::vector<std::string_view> names;
  const auto add_names = [&](const Dict& members) {
    for (const Dict::Entry& entry : members.entries()) {
      if (entry.key.is_string()) names.push_back(entry.key.to_text());
    }
  };
  for (const Class* base : type.order) add_names(base->attributes);
  if (const auto* instance = owner.as<Instance>()) add_names(instance->attributes);
  const size_t compared = std::min<size_t>(name.size(), 100);
  spend(names.size() * (1 + compared * compared / 16));
  const std::string hint = name.starts_with("__") ? "" : did_you_mean(name, names);
  // We know all that a script's own classes and the simplest types have, but a part of any other.
  const bool is_simple =
      (!owner.object() && !owner.is_foreign()) ||
      contains(std::array<std::string_view, 4>{"list", "dict", "set", "frozenset"}, type.path);
  if (((type.definition || is_simple) && !name.starts_with("__")) || !hint.empty())
    raise("AttributeError", owner.describe(), " has no attribute ", name, hint);
  Unknown& cause =
      unknown(cat("the attribute .", name, " of ", owner.describe(), " is not supported"));
  cause.cause.subject = type.path;
  cause.explains_itself = type.path.starts_with("tvm");
  if (!owner.as<Class>()) forget_all(*this, {owner}, cause);
  return &cause;
}

void Interpreter::set_attribute(const Value& owner, std::string_view name, const Value& value) {
  if (Unknown* cause = owner.unknown()) {
    ++unknown_stores;
    return forget_all(*this, {owner, value}, *cause);
  }
  escaped.note_store();
  if (auto* path = owner.as<Path>()) {
    path->members[name] = value;
    return;
  }
  // A script's own `__setattr__` comes before a property, and a native one after.
  steps_ += name.size() / 8;
  const Value* hook = class_of(owner).find("__setattr__");
  if (hook->as<Native>() && set_property(*this, owner, name, value)) return;
  call_special(owner, "__setattr__", {Value::lasting(name), value});
}

bool set_property(Interpreter& python, const Value& owner, std::string_view name,
                  const Value& value) {
  const Value* member = python.class_of(owner).find(name);
  const auto* property = member && is_property(*member) ? member->as<Descriptor>() : nullptr;
  if (!property) return false;
  if (property->setter.is_none()) raise("AttributeError", "the property ", name, " cannot be set");
  python.call(property->setter, {owner, value});
  return true;
}

}  // namespace relax::python

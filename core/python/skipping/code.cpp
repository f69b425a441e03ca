// What statements and expressions do with the values that they name.

#include "core/python/letters.h"
#include "core/python/operators.h"
#include "core/python/skipping/skipper.h"
#include "core/python/walk.h"

namespace relax::python {
namespace {

using Kind = Node::Kind;

constexpr unsigned deepest_trial = 6;

bool is_access(const Node* node) {
  return node->kind == Kind::Attribute || node->kind == Kind::Subscript;
}

const Node* root_of(const Node* node) {
  while (is_access(node)) node = node->child(0);
  return node;
}

// For the operand of what gives a new value that may hold the operand's items.
Use use_of_source(Use use) { return std::min(use, Use::Items); }
// For what becomes an item.
Use use_of_part(Use use) { return use == Use::Read ? use : Use::Whole; }

const Value* literal_item(const Value& owner, const Node* index) {
  if (auto* dict = owner.as<Dict>())
    return index->kind == Kind::String ? dict->find(index->text) : nullptr;
  const std::string_view digits = index->text;
  if (index->kind != Kind::Number || digits.size() > 4 || !std::ranges::all_of(digits, is_digit))
    return nullptr;
  const size_t position = std::stoi(std::string(digits));
  return owner.is_sequence() && position < owner.items().size() ? &owner.items()[position]
                                                                : nullptr;
}

// Nothing where it is a script's code, or unknown.
std::optional<int> native_traits(const Value& callee) {
  if (const auto* native = callee.as<Native>()) return native->member.traits;
  if (callee.as<Path>() || callee.is_foreign()) return 0;
  auto* type = callee.as<Class>();
  if (!type || type->definition) return std::nullopt;
  const Value* maker = type->find("__new__");
  return maker ? native_traits(*maker) : Member::HoldsArguments;
}

}  // namespace

// Null for a variable of the code itself, which holds nothing that is not lost or read already.
Scope* Skipper::scope_of(std::string_view name) const {
  for (size_t i = view_.own.size(); i > 0; --i) {
    const int slot = value_or(view_.own[i - 1]->slots, name, Locals::nonlocal);
    if (slot != Locals::nonlocal) return slot == Locals::global ? &view_.scope->globals() : nullptr;
  }
  return view_.scope;
}

void Skipper::rebind(std::string_view name) {
  Scope* scope = scope_of(name);
  has_changes_ = has_changes_ || scope || name == view_.self_name;
  if (!scope || trials_ > 0) return;
  rebound_.insert(name);
  python_.escaped.names.insert(name);
  losses_.names.emplace_back(scope, name);
}

// A definition that may outlive the code around it.
void Skipper::escape(const Statement* def, const Node* comprehension) {
  if (trials_ > 0) return;
  if (view_.code && !view_.own.empty()) python_.escaped.add(*view_.code);
  if (!view_.code && view_.own.empty())
    python_.escaped.add({def, comprehension, view_.scope->for_functions()});
}

bool Skipper::only_reads(FunctionRef<void()> walk_it) {
  if (trials_ >= deepest_trial) return false;
  const size_t earlier = waiting_.size();
  const ScopedValue trying(trials_, trials_ + 1);
  const ScopedValue afresh(has_changes_, false);
  walk_it();
  if (has_changes_) waiting_.resize(earlier);
  return !has_changes_;
}

bool Skipper::only_reads(const Value& callee, const Value* self) {
  if (const auto* bound = callee.as<BoundMethod>()) {
    use(bound->self, Use::Read);
    return !bound->function.as<BoundMethod>() && only_reads(bound->function, &bound->self);
  }
  if (const auto traits = native_traits(callee)) return (*traits & Member::Mutates) == 0;
  // Those that a dataclass or a named tuple is given.
  if (const auto* made = callee.as<Closure>()) return self && made->parts.empty();
  const auto* function = callee.as<Function>();
  return function && only_reads([&] {
           const ScopedValue inside(view_, {function->closure.get()});
           if (self && !function->def.parameters.empty()) {
             view_.self_name = function->def.parameters[0].name;
             view_.self = *self;
           }
           walk_definition(function->def);
         });
}

void Skipper::walk(const Escaped::Code& code) {
  const ScopedValue inside(view_, {.scope = code.scope.get(), .code = &code});
  if (const Value* type = code.scope->find("__class__"); type && type->as<Class>())
    holders_.push_back(&type->as<Class>()->attributes);
  if (code.def) return walk_definition(*code.def);
  walk_comprehension(code.comprehension, Use::Whole);
}

void Skipper::walk_definition(const Statement& def) {
  escape(&def, nullptr);
  const ScopedValue hides_self(view_.self_name, view_.own.empty() ? view_.self_name : "");
  view_.own.push_back(&python_.locals_of(def));
  walk(def.body);
  view_.own.pop_back();
}

void Skipper::walk(Statements statements) {
  for (const Statement* line : statements)
    for_each_bound_name(*line, [&](std::string_view name) { rebind(name); });
  for (const Statement* line : statements) walk_line(*line);
}

void Skipper::walk_line(const Statement& statement) {
  if (trials_ > 0 && has_changes_) return;
  const auto nested = python_.deeper();
  python_.spend(4);
  const Node* target = statement.target;
  Use use = Use::Read;
  switch (statement.kind) {
    using enum Statement::Kind;
    case Assign:
      if (!statement.name.empty()) {
        has_changes_ = true;
        walk(target, Use::Whole);
      }
      use = !statement.name.empty() || target->kind == Kind::Tuple ? Use::Items : Use::Whole;
      break;
    case For: use = Use::Items; break;
    case With:
    case Class: has_changes_ = true; [[fallthrough]];
    case Return:
    case Yield:
    case Raise: use = Use::Whole; break;
    case Assert: walk(statement.annotation, Use::Read); break;
    default: break;
  }
  walk(statement.value, use);
  walk_store(target);
  for (const Node* decorator : statement.decorators) {
    has_changes_ = true;
    walk(decorator, Use::Whole);
  }
  for (const Parameter& parameter : statement.parameters) walk(parameter.fallback, Use::Whole);
  if (statement.kind == Statement::Kind::Def) return walk_definition(statement);
  for (const Statements block : {statement.body, statement.handlers, statement.otherwise}) {
    for (const Statement* line : block) walk_line(*line);
  }
}

void Skipper::walk_store(const Node* target) {
  if (!target) return;
  if (!is_access(target)) {
    for (const Node* part : target->children) walk_store(part);
    return;
  }
  has_changes_ = true;
  if (trials_ > 0) return;
  const std::optional<Named> owner = reach(target->child(0), Use::Whole);
  if (target->kind == Kind::Subscript) {
    walk(target->child(1), Use::Whole);
    return use(owner, Use::Whole);
  }
  if (!(owner && owner->is_exact) && target->child(0)->text != "self") stored_.insert(target->text);
  Dict* attributes = owner && owner->is_exact && owner->value.object() && !owner->value.unknown()
                         ? owner->value.object()->own_attributes()
                         : nullptr;
  if (auto* instance = attributes ? owner->value.as<Instance>() : nullptr) {
    // The other attributes stay as they are, unless a hook or a property sees to the store.
    const Value* member = instance->type->find(target->text);
    const bool is_plain =
        instance->type->find("__setattr__") == python_.native_class("object").find("__setattr__");
    if (!is_plain || (member && member->as<Descriptor>()) || !attributes->find(target->text))
      attributes = nullptr;
  }
  if (!attributes) return use(owner, Use::Whole);
  losses_.attributes.emplace_back(attributes, target->text);
}

// Walks what it cannot name, such as a call that the expression starts with.
std::optional<Skipper::Named> Skipper::reach(const Node* node, Use use) {
  const auto nested = python_.deeper();
  python_.spend(2 + (node->kind == Kind::String ? 0 : node->text.size() / letters_per_step));
  if (node->kind == Kind::String) return Named{Value::lasting(node->text)};
  if (node->kind == Kind::Name) {
    if (node->text == view_.self_name) return Named{view_.self};
    Scope* scope = scope_of(node->text);
    if (!scope) return std::nullopt;
    python_.escaped.names.insert(node->text);
    if (const Value* self =
            node->text == "super" && view_.own.empty() ? scope->first_argument() : nullptr)
      this->use(*self, Use::Whole);
    const Value* held = scope->find(node->text);
    const std::optional<Value> value = held ? *held : python_.builtin(node->text);
    return value ? std::optional(Named{*value}) : std::nullopt;
  }
  if (!is_access(node)) {
    walk(node, use_of_part(use));
    return std::nullopt;
  }
  const std::optional<Named> owner = reach(node->child(0), use);
  if (node->kind == Kind::Subscript) walk(node->child(1), Use::Read);
  if (!owner || !owner->is_exact || owner->value.unknown()) return owner;
  if (node->kind == Kind::Attribute) return attribute_of(owner->value, node->text);
  const Value* item = literal_item(owner->value, node->child(1));
  return item ? Named{*item} : Named{owner->value, owner->value.as<Class>() != nullptr};
}

void Skipper::walk_call(const Node* call, bool is_kept) {
  const Node* written = call->child(0);
  const std::optional<Named> callee = reach(written, Use::Whole);
  const bool is_exact = callee && callee->is_exact;
  const auto* bound = is_exact ? callee->value.as<BoundMethod>() : nullptr;
  std::optional<int> traits =
      is_exact ? native_traits(bound ? bound->function : callee->value) : std::nullopt;
  if (is_exact) lose_setting(callee->value);
  if (traits && bound) {
    const bool shares = is_kept && (*traits & (Member::HoldsItems | Member::HoldsArguments)) != 0;
    const Use unchanged = shares ? Use::Items : Use::Read;
    use(bound->self, (*traits & Member::Mutates) != 0 ? Use::Whole : unchanged);
  } else if (!traits) {
    const bool is_read = is_exact ? (!is_kept || trials_ > 0) && only_reads(callee->value)
                                  : trials_ > 0 && written->kind == Kind::Attribute &&
                                        is_reading_method(written->text);
    if (is_read) traits = 0;
    if (is_exact && !is_read && trials_ == 0 && callee->value.as<Function>() &&
        !callee->value.as<Function>()->def.is_generator) {
      called_.push_back(callee->value.as<Function>());
    } else if (!is_exact || !is_read) {
      use(callee, is_read ? Use::Read : Use::Whole);
    }
  }
  // The code may have given the name another meaning by then.
  const Node* root = root_of(written);
  if (root->kind == Kind::Name && rebound_.contains(root->text) && scope_of(root->text))
    traits.reset();

  const Nodes arguments = call->children.slice(1, call->children.size());
  const size_t count = arguments.size() - std::ranges::count(arguments, Kind::Keyword, &Node::kind);
  const bool calls =
      traits && (*traits & Member::Calls) != 0 && arguments.size() + (bound ? 1 : 0) > 1;
  has_changes_ = has_changes_ || !traits || calls || (*traits & Member::Mutates) != 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool is_output = arguments[i]->kind == Kind::Keyword && arguments[i]->text == "out";
    has_changes_ = has_changes_ || is_output;
    const Use how = traits && !is_output
                        ? use_of_argument(*traits, is_kept || calls, i + (bound ? 1 : 0), count)
                        : Use::Whole;
    walk(arguments[i], calls ? std::max(how, Use::Items) : how);
  }
}

void Skipper::walk_comprehension(const Node* node, Use use) {
  const auto walk_parts = [&](Use sources, Use item) {
    if (!view_.code || view_.code->comprehension != node) walk(node->child(2), sources);
    const ScopedValue hides_self(
        view_.self_name, python_.locals_of(*node).has(view_.self_name) ? "" : view_.self_name);
    view_.own.push_back(&python_.locals_of(*node));
    walk(node->child(0), item);
    for (size_t i = 1; i < node->children.size(); i += 3) {
      walk_store(node->child(i));
      if (i > 1) walk(node->child(i + 1), sources);
      walk(node->child(i + 2), Use::Read);
    }
    view_.own.pop_back();
  };
  if (use == Use::Whole) escape(nullptr, node);
  if (use == Use::Read && trials_ == 0 && only_reads([&] { walk_parts(Use::Read, Use::Read); }))
    return;
  walk_parts(Use::Items, use_of_part(use));
}

void Skipper::walk(const Node* node, Use use) {
  if (!node) return;
  const auto nested = python_.deeper();
  python_.spend(1);
  switch (node->kind) {
    case Kind::Name:
    case Kind::Attribute:
    case Kind::Subscript: return this->use(reach(node, use), use);
    case Kind::Call: return walk_call(node, use != Use::Read);
    case Kind::Comprehension: return walk_comprehension(node, use);
    case Kind::Lambda: return walk_line(*static_cast<const LambdaNode*>(node)->definition);
    case Kind::Conditional:
      walk(node->child(0), Use::Read);
      walk(node->child(1), use);
      return walk(node->child(2), use);
    case Kind::Named:
      rebind(node->text);
      use = Use::Whole;
      break;
    case Kind::Keyword: use = node->text.empty() ? use_of_source(use) : use; break;
    case Kind::Starred:
    case Kind::Unary: use = node->text == "not" ? Use::Read : use_of_source(use); break;
    case Kind::Binary:
      if (node->text != "and" && node->text != "or")
        use = shares_operands(node->text) ? use_of_source(use) : Use::Read;
      break;
    case Kind::Chain:
    case Kind::Formatted: use = Use::Read; break;
    default: use = use_of_part(use);
  }
  for (size_t i = 0; i < node->children.size(); ++i) {
    const bool is_spread = node->kind == Kind::Dict && i % 2 == 1 && !node->child(i - 1);
    walk(node->child(i), is_spread ? use_of_source(use) : use);
  }
}

}  // namespace relax::python

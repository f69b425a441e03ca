// What follows for a value, and for those within it, when skipped code uses it.

#include "core/python/iteration.h"
#include "core/python/output_argument.h"
#include "core/python/skipping/skipper.h"

namespace relax::python {
namespace {

// Those that run only for a call, an assignment or a `with`, which lose the instance anyway.
bool is_explicit(std::string_view method) {
  constexpr std::string_view names[] = {
      "__init__",    "__post_init__", "__init_subclass__", "__new__",     "__call__",
      "__enter__",   "__exit__",      "__setattr__",       "__delattr__", "__setitem__",
      "__delitem__", "__iadd__",      "__isub__",          "__imul__",    "__ior__"};
  return contains(names, method);
}

}  // namespace

Use Skipper::use_of_argument(int traits, bool is_kept, size_t position, size_t count) {
  const bool mutates = (traits & Member::Mutates) != 0;
  if ((mutates && position == 0) || is_filled(traits, position)) return Use::Whole;
  if (!is_kept && !mutates) return Use::Read;
  if ((traits & Member::HoldsArguments) != 0) return Use::Whole;
  if ((traits & Member::Chooses) != 0)
    return count > 1 || position >= count + (mutates ? 1 : 0) ? Use::Whole : Use::Items;
  return (traits & Member::HoldsItems) != 0 ? Use::Items : Use::Read;
}

Skipper::Named Skipper::attribute_of(const Value& owner, std::string_view name) {
  if (owner.as<Path>()) {
    try {
      return {python_.attribute(owner, name)};
    } catch (const Diagnostic& error) {
      if (error.code == codes::past_budget) throw;
      python_.spend_on_throw();
      return {owner};
    }
  }
  auto* as_class = owner.as<Class>();
  Class& type = as_class ? *as_class : python_.class_of(owner);
  const Value* member = type.find(name);
  const auto* wrapped = member ? member->as<Descriptor>() : nullptr;
  const auto* native = member ? member->as<Native>() : nullptr;
  Dict* attributes = owner.object() && !as_class ? owner.object()->own_attributes() : nullptr;
  const Value* own = attributes ? attributes->find(name) : nullptr;
  if (own && !wrapped) return {*own};
  if (name == "__dict__" && attributes) return {attributes};
  const bool is_computed = wrapped ? wrapped->kind <= Descriptor::Kind::Cached
                                   : native && (native->member.traits & Member::Property) != 0;
  if (!member || is_computed) return {owner, false};
  if (!member->object() || member->unknown()) return {*member};
  return {member->object()->bind(python_, as_class ? nullptr : &owner, type)};
}

void Skipper::use(const Value& value, Use how) {
  if (!value.object() && !value.is_tuple()) return;
  if (const Unknown* unknown = value.unknown()) return use(unknown->alias, how);
  waiting_.emplace_back(value, trials_ > 0 ? Use::Read : how);
}

void Skipper::use(const std::optional<Named>& named, Use how) {
  if (!named) return;
  const Value& value = named->value;
  if (named->is_exact && how == Use::Read && is_code(value) && trials_ == 0) {
    // A library's function may call it.
    if (!only_reads(value)) use(value, Use::Whole);
  } else if (named->is_exact) {
    use(value, how);
  } else {
    use(value, Use::Read);
    if (how != Use::Read && trials_ == 0) lose_parts(value);
  }
}

void Skipper::lose_parts(const Value& value) {
  const auto lose_part = [&](const Value& part) {
    python_.spend(1);
    use(part, Use::Whole);
  };
  if (value.is_tuple()) std::ranges::for_each(value.items(), lose_part);
  if (value.object()) value.object()->for_each_part(lose_part);
}

void Skipper::run(Function& function) {
  if (!walked_.insert(&function)) return;
  lose_parts(&function);
  holders_.push_back(&function.attributes);
  walk(Escaped::Code{&function.def, nullptr, function.closure});
}

void Skipper::lose_setting(const Value& callee) {
  const auto* native = callee.as<Native>();
  if (!native || (native->member.traits & Member::Sets) == 0) return;
  has_changes_ = true;
  if (trials_ == 0) losses_.attributes.emplace_back(&python_.settings, native->member.name);
}

void Skipper::lose(const Value& value) {
  if (!lost_.insert(value.identity())) return;
  lose_setting(value);
  if (const auto* bound = value.as<BoundMethod>();
      bound && bound->function.as<Native>() && only_reads(bound->function))
    return use(bound->self, Use::Items);
  lose_parts(value);
  if (value.is_tuple()) return;
  losses_.objects.push_back(value.object());
  if (auto* function = value.as<Function>()) {
    python_.escaped.add({&function->def, nullptr, function->closure});
    run(*function);
  } else if (const auto* type = value.as<Class>()) {
    for (Class* base : type->order) holders_.push_back(&base->attributes);
  } else if (const auto* items = value.as<Iterator>()) {
    for (const Value& source : items->sources) use(source, Use::Items);
    if (!items->scope) return;
    for (const auto& [name, slot] :
         (items->def ? python_.locals_of(*items->def) : python_.locals_of(*items->comprehension))
             .slots) {
      const Value* held = slot >= 0 ? items->scope->find(name) : nullptr;
      if (held) use(*held, Use::Whole);
      if (held) losses_.names.emplace_back(items->scope.get(), name);
    }
    const Escaped::Code code{items->def, items->comprehension, items->scope->outer};
    python_.escaped.add(code);
    walk(code);
  }
}

// Of a string, a list or a dictionary: `d.items()` is taken for one, whatever `d` is.
bool Skipper::is_reading_method(std::string_view name) {
  return std::ranges::any_of(std::array{"str", "list", "dict"}, [&](const char* type) {
    const Value* member =
        name.starts_with("__") ? nullptr : python_.native_class(type).attributes.find(name);
    return member && only_reads(*member);
  });
}

// Whether nothing that may run when it is looked at changes anything.
bool Skipper::is_only_read(const Value& instance) {
  for (const Class* type : instance.as<Instance>()->type->order) {
    if (!type->definition) continue;
    for (size_t position = 0; const Dict::Entry* entry = type->attributes.next(position);) {
      python_.spend(2);
      const std::string_view name = entry->key.to_text();
      const auto* wrapped = entry->value.as<Descriptor>();
      const Value& function = wrapped ? wrapped->function : entry->value;
      if (!is_code(function)) continue;
      const bool may_run = (wrapped && wrapped->kind <= Descriptor::Kind::Cached) ||
                           (name.starts_with("__") && !is_explicit(name)) ||
                           is_reading_method(name);
      if (may_run && !only_reads(function, &instance)) return false;
    }
  }
  return true;
}

void Skipper::read(const Value& value) {
  if (!read_.insert(value.identity()) || is_code(value) || value.as<Class>()) return;
  const bool grows = value.as<Dict>() && !value.as<Dict>()->make_missing.is_none();
  if (grows || value.as<Iterator>() || (value.as<Instance>() && !is_only_read(value)))
    return lose(value);
  size_t count = 0;
  const auto read_part = [&](const Value& part) {
    ++count;
    use(part, Use::Read);
  };
  if (value.is_tuple()) std::ranges::for_each(value.items(), read_part);
  if (value.object()) value.object()->for_each_part(read_part);
  python_.spend(count / 4);
}

Losses Skipper::finish() {
  Escaped& escaped = python_.escaped;
  if (std::exchange(escaped.is_stale, false)) {
    for (const auto& code : map_each(escaped.code, [](const auto& entry) { return entry.second; }))
      walk(code);
  }
  while (!waiting_.empty() || !called_.empty()) {
    for (Function* function : std::exchange(called_, {})) run(*function);
    if (waiting_.empty()) continue;
    const auto [value, how] = waiting_.back();
    waiting_.pop_back();
    python_.spend(4);
    // An instance may give itself as an item, and a function gives its results.
    const bool is_container = value.is_sequence() || value.as<Dict>() || value.as<DictView>();
    if (how == Use::Whole || (how == Use::Items && !is_container)) {
      lose(value);
      continue;
    }
    read(value);
    if (how == Use::Items) lose_parts(value);
  }
  for (Dict* holder : holders_) {
    python_.spend(holder->size());
    for (size_t position = 0; const Dict::Entry* entry = holder->next(position);) {
      if (entry->key.is_string() && stored_.contains(entry->key.to_text()))
        losses_.attributes.emplace_back(holder, entry->key.to_text());
    }
  }
  return std::move(losses_);
}

}  // namespace relax::python

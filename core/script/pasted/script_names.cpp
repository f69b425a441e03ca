#include "core/script/pasted/script_names.h"

#include <unordered_set>

#include "core/support/scoped_map.h"

namespace relax::script {

using python::Node;

std::string_view ScriptNames::text_after(std::string_view word) const {
  return code_.substr(word.data() + word.size() - code_.data());
}

std::vector<std::string_view> ScriptNames::words_in(Span span) const {
  std::vector<std::string_view> words;
  for_each_dotted_name(text_of(span), [&](std::string_view word) { words.push_back(word); });
  return words;
}

std::vector<const Definition*> ScriptNames::needs_of(Span span) const {
  std::vector<const Definition*> needs;
  std::unordered_set<const Definition*> met{nullptr};
  for_each_dotted_name(text_of(span), [&](std::string_view word) {
    // In `f(level=2)`, nothing is needed of a variable that is named `level`.
    const std::string_view rest = text_after(word);
    if (rest.starts_with('=') && !rest.starts_with("==")) return;
    const Definition* definition = (*this)[first_part(word)].definition;
    if (met.insert(definition).second) needs.push_back(definition);
  });
  return needs;
}

Meaning ScriptNames::operator[](std::string_view name) const { return value_or(meanings_, name); }

const Node* ScriptNames::as_written(const Node* node) const {
  const Node* value = node->kind == Node::Kind::Name ? (*this)[node->text].value : nullptr;
  return value ? value : node;
}

std::string_view ScriptNames::callee_of(const Node* node) const {
  return node->kind == Node::Kind::Call ? text_of(span_of(node->child(0))) : "";
}

bool ScriptNames::holds_pass(std::string_view name) const {
  const Definition* definition = (*this)[name].definition;
  return definition && definition->is_pass;
}

bool ScriptNames::is_pass(const Node* node) const {
  if (node->kind == Node::Kind::Name) return holds_pass(node->text);
  if (node->kind == Node::Kind::Binary) return is_pass(node->child(0));
  if (node->kind != Node::Kind::Call) return false;
  // What a pass gives is a module, unless it is a class of passes that is being constructed.
  const Node* head = node->child(0);
  if (head->kind == Node::Kind::Call) return false;
  const std::string_view callee = callee_of(node);
  const std::string_view name = last_part(callee);
  return has(callee, "transform.") || name == "Sequential" || name.ends_with("_pipeline") ||
         (is_pass(head) && !(*this)[head->text].value);
}

void ScriptNames::set(std::string_view name, const Meaning& meaning) {
  replaced_.emplace_back(name, std::exchange(meanings_[name], meaning));
}

void ScriptNames::forget(std::string_view name, Span place) {
  Definition& unknown = define(cat(name, " = ..."), {place.begin, place.begin});
  unknown.is_unknown = true;
  unknown.is_pass = holds_pass(name);
  set(name, {.definition = &unknown});
}

Definition& ScriptNames::define(const Chunk& chunk, Span used) {
  Definition& definition = definitions_.emplace_back(
      Definition{.chunk = chunk, .needs = needs_of(used), .order = 2 * definitions_.size()});
  definition.is_unknown = std::ranges::any_of(definition.needs, &Definition::is_unknown);
  return definition;
}

Definition& ScriptNames::define(std::string opening, Span value) {
  Definition& definition =
      define(Chunk{value.begin, value.begin, value.begin, value.end, value.end}, value);
  definition.opening = std::move(opening);
  return definition;
}

const Definition& ScriptNames::define_value(std::string_view targets, const Node* value,
                                            const Meaning& meaning) {
  // For a call of one of the script's functions stands the text that it returns.
  const bool is_result = meaning.is_handed_on && value->kind == Node::Kind::Call;
  Definition& definition =
      is_result ? definitions_.emplace_back(*meaning.definition) : define("", span_of(value));
  definition.opening = cat(targets, " = ");
  definition.is_pass = definition.is_pass || is_pass(value);
  return definition;
}

Meaning ScriptNames::handed_on(std::string_view name, const Node* value, const Meaning& meaning) {
  if (meaning.stage || meaning.function || (value->kind == Node::Kind::Name && value->text == name))
    return meaning;
  return {.definition = &define_value(name, value, meaning),
          .value = meaning.value,
          .is_handed_on = true};
}

// Definitions are replayed in one scope, so a value that a local hid is put aside and fetched back.
void ScriptNames::locally(FunctionRef<void()> follow) {
  const size_t mark = replaced_.size();
  follow();
  std::unordered_set<std::string_view> restored;
  for (size_t i = mark; i < replaced_.size(); ++i) {
    auto [name, outer] = replaced_[i];
    if (!restored.insert(name).second) continue;
    if (outer.definition && outer.definition != meanings_[name].definition) {
      const Definition* hidden = outer.definition;
      const std::string aside = cat("outer_", name, "_", definitions_.size());
      const Span place{hidden->chunk.begin, hidden->chunk.begin};
      Definition& saved = define(cat(aside, " = ", name), place);
      saved.needs = {hidden};
      saved.order = hidden->order + 1;
      Definition& fetched = define(cat(name, " = ", aside), place);
      fetched.needs = {&saved};
      fetched.is_pass = hidden->is_pass;
      fetched.is_unknown = hidden->is_unknown;
      outer.definition = &fetched;
      outer.is_handed_on = false;
    }
    meanings_[name] = outer;
  }
  replaced_.resize(mark);
}

}  // namespace relax::script

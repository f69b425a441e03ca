#include "core/script/pasted/assignments.h"

#include <algorithm>
#include <array>

namespace relax::script {

using python::Node;

void Assignments::follow(const python::Statement& assignment, const Meaning& meaning) {
  const Span whole{assignment.range.begin, assignment.range.end};
  const Node* target = assignment.target;
  const std::vector<std::string_view> targets = names_.words_in(span_of(target));
  if (targets.empty()) return;
  if (target->kind == Node::Kind::Subscript || target->kind == Node::Kind::Attribute)
    return lose(first_part(targets[0]), whole);
  if (meaning.stage && target->kind == Node::Kind::Name) {
    const Stage* earlier = names_[target->text].stage;
    if (names_.is_in_doubt && earlier && earlier != meaning.stage) return lose(target->text, whole);
    return names_.set(target->text, {.stage = meaning.stage});
  }
  if (!assignment.name.empty())
    return grow(target->text, cat(target->text, " ", assignment.name, " ("), assignment.value, ")");

  const Definition& definition =
      names_.define_value(names_.text_of(span_of(target)), assignment.value, meaning);
  for (const std::string_view name : targets) {
    if (names_.is_in_doubt || names_[name].stage) {
      lose(name, whole);
    } else {
      names_.set(name, {.definition = &definition,
                        .value = target->kind == Node::Kind::Name ? meaning.value : nullptr});
    }
  }
}

void Assignments::follow_method(const Node* call) {
  static constexpr std::array changing{"append",
                                       "clear",
                                       "extend",
                                       "fill",
                                       "insert",
                                       "pop",
                                       "remove",
                                       "reverse",
                                       "setdefault",
                                       "sort",
                                       "update",
                                       "update_func",
                                       "update_global_info"};
  const std::string_view name = first_part(names_.callee_of(call));
  const std::string_view method = last_part(names_.callee_of(call));
  if (!contains(changing, method) || (!names_[name].definition && !names_[name].stage)) return;
  const bool adds = (method == "append" || method == "extend") && call->children.size() == 2 &&
                    call->child(0)->children.size() == 1 &&
                    call->child(0)->child(0)->kind == Node::Kind::Name;
  if (!adds) return lose(name, span_of(call));
  grow(name, cat("[*", name, method == "append" ? ", " : ", *"), call->child(1), "]");
}

void Assignments::follow_unread(Span line) {
  const std::vector<std::string_view> words = names_.words_in(line);
  const std::string_view text = names_.text_of(line);
  const auto calls_pass = [&](std::string_view word) {
    return names_.holds_pass(word) && names_.text_after(word).starts_with('(');
  };
  if ((has(text, "transform.") && has(text, ")(")) || std::ranges::any_of(words, calls_pass))
    lost_.push_back(line);
  if (words.size() > 1 && words[0] == "del") lose(first_part(words[1]), line);
  for (const std::string_view word : words) {
    if (!names_.text_after(word).starts_with(" = ")) break;
    lose(word, line);
  }
}

void Assignments::lose(std::string_view name, Span place) {
  if (!names_[name].stage) return names_.forget(name, place);
  lost_.push_back(place);
}

void Assignments::grow(std::string_view name, std::string_view opening, const Node* more,
                       std::string_view closing) {
  const Definition* earlier = names_[name].definition;
  if (names_.is_in_doubt || !earlier) return lose(name, span_of(more));
  Definition& definition = names_.define(cat(name, " = ", opening), span_of(more));
  definition.closing = closing;
  definition.needs.push_back(earlier);
  definition.is_unknown = definition.is_unknown || earlier->is_unknown;
  names_.set(name, {.definition = &definition});
}

}  // namespace relax::script

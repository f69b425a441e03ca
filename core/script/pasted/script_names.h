// What the names of a script hold at the line that it has been followed to.
#pragma once

#include <unordered_map>

#include "core/script/pasted/syntax.h"
#include "core/script/pasted/trace.h"

namespace relax::script {

struct OwnFunction;

struct Meaning {
  const Stage* stage = nullptr;
  const Definition* definition = nullptr;
  const python::Node* value = nullptr;  // As written, where one expression gave it.
  OwnFunction* function = nullptr;
  // Of a parameter, a loop's variable or a result, whose definition's text can stand for it.
  bool is_handed_on = false;
};

class ScriptNames {
 public:
  ScriptNames(std::string_view code, std::deque<Definition>& definitions)
      : code_(code), definitions_(definitions) {}

  bool is_in_doubt = false;  // Whether this line runs is not known.

  std::string_view code() const { return code_; }
  std::string_view text_of(Span span) const { return span.in(code_); }
  // All that follows `word`, which is a view of the code.
  std::string_view text_after(std::string_view word) const;
  std::vector<std::string_view> words_in(Span span) const;
  std::vector<const Definition*> needs_of(Span span) const;

  Meaning operator[](std::string_view name) const;
  // For a name, the expression that it was given, if there is one; else `node` itself.
  const python::Node* as_written(const python::Node* node) const;
  std::string_view callee_of(const python::Node* node) const;
  bool holds_pass(std::string_view name) const;
  bool is_pass(const python::Node* node) const;

  void set(std::string_view name, const Meaning& meaning);
  // From here on, only running Python would tell what `name` holds.
  void forget(std::string_view name, Span place);

  // Of a whole statement, which needs what `used` mentions.
  Definition& define(const Chunk& chunk, Span used);
  // Of a statement that the script does not have as such: `value`, after words of our own.
  Definition& define(std::string opening, Span value);
  // Of `targets = value`, where `value` means `meaning`.
  const Definition& define_value(std::string_view targets, const python::Node* value,
                                 const Meaning& meaning);

  // What a parameter, a loop's variable or a result holds once it is given `value`.
  Meaning handed_on(std::string_view name, const python::Node* value, const Meaning& meaning);
  void hand_on(std::string_view name, const python::Node* value, const Meaning& meaning) {
    set(name, handed_on(name, value, meaning));
  }

  // Takes back what `follow` assigns, as the end of a Python function does.
  void locally(FunctionRef<void()> follow);

 private:
  std::string_view code_;
  std::deque<Definition>& definitions_;
  std::unordered_map<std::string_view, Meaning> meanings_;
  std::vector<std::pair<std::string_view, Meaning>> replaced_;
};

}  // namespace relax::script

#pragma once

#include <optional>
#include <vector>

#include "core/python/value.h"

namespace relax::python {

// The arguments of a call. A native function takes them in the order of its signature, each by
// position or by name as in Python; `finish` rejects what is left.
class Arguments {
 public:
  struct Keyword {
    std::string_view name;
    Value value;
    SourceRange range{};
  };

  Arguments(Interpreter& python, std::string_view callee, Values positional = {},
            std::vector<Keyword> keywords = {})
      : python(python),
        callee(callee),
        positional(std::move(positional)),
        keywords(std::move(keywords)) {}

  bool empty() const { return next_ == positional.size() && keywords.empty(); }

  Value required(std::string_view name);
  // Nothing where the argument is absent.
  std::optional<Value> given(std::string_view name);
  // The same, and None counts as absent.
  std::optional<Value> optional(std::string_view name);
  // `fallback` where the argument is absent or None.
  Value get(std::string_view name, const Value& fallback) {
    return optional(name).value_or(fallback);
  }
  // The positional arguments that remain, as Python's `*args`.
  Values rest();
  // The others that remain, as Python's `**kwargs`.
  std::vector<Keyword> rest_by_name();
  // All that remain, to be handed on to another function.
  Arguments remaining();
  // Takes all that remain.
  void ignore_rest() { remaining(); }
  void finish() const;

  // Of a method.
  const Value& self() const { return self_.value(); }
  template <typename T>
  auto& self() const {
    return self().expect<T>("an object that has this method");
  }
  bool has_self() const { return self_.has_value(); }
  // An earlier one becomes the first positional argument.
  void set_self(const Value& self);
  // Makes `self` the first positional argument, or that one `self`.
  void release_self();
  void take_self();

  // `self`, and each argument.
  void for_each(FunctionRef<void(const Value&)> visit) const;

  Interpreter& python;
  std::string_view callee;  // For messages.
  Values positional;
  std::vector<Keyword> keywords;

 private:
  std::optional<Value> self_;
  size_t next_ = 0;
  std::vector<std::string_view> asked_;
  Values taken_by_name_;
};

}  // namespace relax::python

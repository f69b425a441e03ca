#pragma once

#include <optional>
#include <vector>

#include "core/script/read/value.h"

namespace relax::script {

// The arguments of a call. Its handler takes them in the order of the callee's signature, each by
// position or by name as in Python; `finish` rejects what is left.
class Arguments {
 public:
  struct Keyword {
    std::string_view name;
    Value value;
    SourceRange range;
  };

  Arguments(std::string_view callee, std::vector<Value> positional, std::vector<Keyword> keywords)
      : callee_(callee), positional_(std::move(positional)), keywords_(std::move(keywords)) {}

  std::string_view callee() const { return callee_; }
  bool empty() const { return positional_.empty() && keywords_.empty(); }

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
  std::vector<Value> rest();
  void finish() const;

 private:
  std::string_view callee_;
  std::vector<Value> positional_;
  std::vector<Keyword> keywords_;
  size_t next_ = 0;
  std::vector<std::string_view> asked_;
};

}  // namespace relax::script

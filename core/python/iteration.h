#pragma once

#include "core/python/interpreter.h"

namespace relax::python {

// What gives items one at a time, each once.
class Iterator final : public MutableObject {
 public:
  using Advance = std::function<std::optional<Value>()>;

  Iterator(Advance advance, Values sources)
      : sources(std::move(sources)), advance_(std::move(advance)) {}
  std::string_view class_name() const override { return "iterator"; }
  std::optional<Value> next(Interpreter& python);

  Values sources;  // What it goes through, and what it calls.
  // Of a generator: its code, which is one of these two, and its variables.
  const Statement* def = nullptr;
  const Node* comprehension = nullptr;
  std::shared_ptr<Scope> scope;
  const Raised* thrown_in = nullptr;  // By the block of a `with`, to be raised at the `yield`.

 private:
  Advance advance_;
  bool is_running_ = false;
  bool has_ended_ = false;
};

Value iterator(Iterator::Advance advance, Values sources = {});
// For what is worked out at once.
Value iterator_over(Interpreter& python, const Value& iterable);

// A place in anything that a `for` can go through.
class Cursor {
 public:
  Cursor(Interpreter& python, const Value& iterable);
  // Nothing at the end.
  std::optional<Value> next();
  const Value& source() const { return source_; }

 private:
  std::optional<Value> next_entry(const Dict& dict, DictView::Part part);
  std::optional<Value> next_by_method();

  Interpreter* python_;
  Value source_;
  uint64_t position_ = 0;
  size_t size_ = 0;  // Of a dictionary, which must not change.
};

Values all_items(Interpreter& python, const Value& iterable, size_t most = SIZE_MAX);
bool is_iterable(Interpreter& python, const Value& value);
int64_t length_of(Interpreter& python, const Value& value);

Dict* set_of(Interpreter& python, const Values& items, std::string_view type = "set");
Dict* copy_of(Interpreter& python, const Dict& dict);
// From another dictionary, or from pairs.
void update(Interpreter& python, Dict& dict, const Value& source);

}  // namespace relax::python

#include "core/python/arguments.h"

namespace relax::python {

std::optional<Value> Arguments::given(std::string_view name) {
  if (!keywords.empty()) asked_.push_back(name);
  const auto keyword = std::ranges::find(keywords, name, &Keyword::name);
  if (next_ < positional.size()) {
    if (keyword != keywords.end())
      fail_on_argument(keyword->range, cat(callee, " is given ", name, " twice"));
    return positional[next_++];
  }
  if (keyword == keywords.end()) return std::nullopt;
  taken_by_name_.push_back(keyword->value);
  keywords.erase(keyword);
  return taken_by_name_.back();
}

std::optional<Value> Arguments::optional(std::string_view name) {
  const std::optional<Value> value = given(name);
  return value && !value->is_none() ? value : std::nullopt;
}

Value Arguments::required(std::string_view name) {
  if (const std::optional<Value> value = given(name)) return *value;
  fail_on_argument({}, cat(callee, " needs the argument ", name));
}

Values Arguments::rest() {
  const auto first =
      positional.begin() + static_cast<ptrdiff_t>(std::exchange(next_, positional.size()));
  return {first, positional.end()};
}

std::vector<Arguments::Keyword> Arguments::rest_by_name() {
  for (const Keyword& keyword : keywords) taken_by_name_.push_back(keyword.value);
  return std::exchange(keywords, {});
}

Arguments Arguments::remaining() { return {python, callee, rest(), rest_by_name()}; }

void Arguments::set_self(const Value& self) {
  release_self();
  self_ = self;
}

void Arguments::release_self() {
  if (self_) positional.insert(positional.begin(), *std::exchange(self_, std::nullopt));
}

void Arguments::take_self() {
  if (self_) return;
  if (positional.empty()) raise("TypeError", callee, " needs the object that it is a method of");
  self_ = positional.front();
  positional.erase(positional.begin());
}

void Arguments::for_each(FunctionRef<void(const Value&)> visit) const {
  if (self_) visit(*self_);
  for (const Value& value : positional) visit(value);
  for (const Keyword& keyword : keywords) visit(keyword.value);
  for (const Value& value : taken_by_name_) visit(value);
}

void Arguments::finish() const {
  if (next_ < positional.size()) {
    fail_on_argument(positional[next_].range,
                     cat(callee, " takes ",
                         next_ == 0 ? "no arguments" : "at most " + counted(next_, "argument"),
                         ", but is given ", positional.size()));
  }
  if (keywords.empty()) return;
  const Keyword& extra = keywords.front();
  if (contains(asked_, extra.name))
    fail_on_argument(extra.range, cat(callee, " is given ", extra.name, " twice"));
  const std::string hint = did_you_mean(extra.name, asked_);
  fail_on_argument(extra.range,
                   cat(callee, " has no argument ", extra.name,
                       hint.empty() && !asked_.empty() ? "; it takes " + join(asked_) : hint));
}

}  // namespace relax::python

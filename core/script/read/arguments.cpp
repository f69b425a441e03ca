#include "core/script/read/arguments.h"

namespace relax::script {

std::optional<Value> Arguments::given(std::string_view name) {
  if (!keywords_.empty()) asked_.push_back(name);
  const auto keyword = std::ranges::find(keywords_, name, &Keyword::name);
  if (next_ < positional_.size()) {
    if (keyword != keywords_.end()) fail_at(keyword->range, callee_, " is given ", name, " twice");
    return positional_[next_++];
  }
  if (keyword == keywords_.end()) return std::nullopt;
  const Value value = keyword->value;
  keywords_.erase(keyword);
  return value;
}

std::optional<Value> Arguments::optional(std::string_view name) {
  const std::optional<Value> value = given(name);
  return value && !value->is_none() ? value : std::nullopt;
}

Value Arguments::required(std::string_view name) {
  if (const std::optional<Value> value = given(name)) return *value;
  fail(callee_, " needs the argument ", name);
}

std::vector<Value> Arguments::rest() {
  const auto first =
      positional_.begin() + static_cast<ptrdiff_t>(std::exchange(next_, positional_.size()));
  return {first, positional_.end()};
}

void Arguments::finish() const {
  if (next_ < positional_.size()) {
    fail_at(positional_[next_].range, callee_, " takes ",
            next_ == 0 ? "no arguments" : "at most " + counted(next_, "argument"),
            ", but is given ", positional_.size());
  }
  if (keywords_.empty()) return;
  const Keyword& extra = keywords_.front();
  if (contains(asked_, extra.name))
    fail_at(extra.range, callee_, " is given ", extra.name, " twice");
  const std::string hint = did_you_mean(extra.name, asked_);
  fail_at(extra.range, callee_, " has no argument ", extra.name,
          hint.empty() && !asked_.empty() ? "; it takes " + join(asked_) : hint);
}

}  // namespace relax::script

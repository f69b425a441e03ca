#include "core/analysis/num_input.h"

#include <algorithm>

namespace relax {

List<const Var*> inputs_of(const Function* function) {
  const Attr* given = function->attrs.find(num_input_attr);
  const int64_t count = located(function->origins, [&] { return given ? given->to_int() : 0; });
  if (count < 0 || count > std::ssize(function->params)) {
    fail_at(function->origins.first(), "num_input is ", count, ", but the function has ",
            counted(function->params.size(), "parameter"));
  }
  return function->params.slice(0, count);
}

List<const Var*> weights_of(const Function* function) {
  return function->params.slice(inputs_of(function).size(), function->params.size());
}

List<const Var*> hinted_weights(const Function* function) {
  const List<const Var*> params = function->params;
  const Attr* given = function->attrs.find(num_input_attr);
  if (!given) return {};
  return params.slice(std::clamp<int64_t>(given->to_int(), 0, std::ssize(params)), params.size());
}

Attrs with_num_input(Attrs attrs, size_t count) {
  return attrs.with(num_input_attr, static_cast<int64_t>(count));
}

}  // namespace relax

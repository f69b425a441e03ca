#include "core/analysis/kills.h"

#include <algorithm>
#include <utility>

#include "core/ops/memory.h"

namespace relax {

Kills::Kills(const Function* function) {
  size_t time = 0;
  for_each_binding(function, [&](const Binding& binding) {
    ++time;
    const auto* call = binding.value->as<Call>();
    if (!call || !ops::is_kill(call->op)) return;
    for_each_use(call,
                 [&](const Var* var) { lives_[var].killed = std::min(lives_[var].killed, time); });
  });
  if (lives_.empty()) return;
  const auto need = [&](const Var* var, size_t until) {
    lives_[var].last_needed = std::max(lives_[var].last_needed, until);
  };
  const size_t end = std::exchange(time, 0) + 1;
  for_each_binding(function, [&](const Binding& binding) {
    need(binding.var, ++time);
    // Killing a variable twice does no harm.
    if (const auto* call = binding.value->as<Call>(); call && ops::is_kill(call->op)) return;
    const bool has_scope = binding.value->as<If>() || binding.value->as<Function>();
    for_each_use(binding.value, [&](const Var* var) { need(var, has_scope ? end : time); });
  });
  for_each_use(function->body->result, [&](const Var* var) { need(var, end); });
}

bool Kills::try_to_merge(const Var* kept, const Var* other) {
  if (lives_.empty()) return true;
  const Life a = value_or(lives_, kept);
  const Life b = value_or(lives_, other);
  if (a.killed < b.last_needed || b.killed < a.last_needed) return false;
  lives_[kept] = {std::max(a.last_needed, b.last_needed), std::min(a.killed, b.killed)};
  return true;
}

}  // namespace relax

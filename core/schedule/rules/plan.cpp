#include "core/schedule/rules/plan.h"

#include "core/schedule/records.h"

namespace relax::schedule {

Refs Plan::call(std::string_view primitive, std::vector<Argument> arguments) {
  try {
    return schedule_.call(primitive_named(primitive), std::move(arguments));
  } catch (Diagnostic& refusal) {
    refusal.message = cat(primitive, " is refused: ", refusal.message);
    throw;
  }
}

bool Plan::attempt(std::string_view primitive, std::vector<Argument> arguments) {
  try {
    schedule_.call(primitive_named(primitive), std::move(arguments));
    return true;
  } catch (const Diagnostic&) {
    return false;
  }
}

Refs Plan::split_by(Ref loop, std::span<const int64_t> factors) {
  const auto argument = [](int64_t factor) { return factor == rest ? Argument() : factor; };
  return call("split", {loop, Argument::list(List<Argument>::of_each(factors, argument))});
}

void Plan::unroll_inside(Ref loop, int64_t steps) {
  annotate(loop, "pragma_auto_unroll_max_step", steps);
  annotate(loop, "pragma_unroll_explicit", 1);
}

Refs Plan::moved(std::string_view primitive, Ref block, Ref loop) {
  call(primitive, {block, loop, true});
  const Refs all = loops(block);
  return {all.begin() + std::ssize(at(loop).loops()) + 1, all.end()};
}

}  // namespace relax::schedule

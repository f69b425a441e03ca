#include "core/library/back_ends/back_end.h"

namespace relax::library::back_ends {

void add_with_epilogues(Offers& offers, const Offer& offer,
                        std::initializer_list<std::string_view> activations) {
  Offer biased = offer;
  biased.name += "_bias";
  biased.pattern.pattern = offer.pattern.pattern + biased.pattern.name("bias");
  offers.insert(offers.end(), {offer, biased});
  for (const std::string_view activation : activations)
    offers.push_back(activated(biased, activation));
}

Offer activated(Offer offer, std::string_view activation) {
  offer.name += cat("_", activation);
  offer.pattern.pattern = dpl::is_op(cat("nn.", activation))(offer.pattern.pattern);
  return offer;
}

Expr part(const PatternContext& match, std::string_view name) {
  for (const auto& [key, value] : match.annotated_expr) {
    if (key == name) return value;
  }
  return nullptr;
}

const Call* call_behind(const PatternContext& match, Expr value) {
  const auto binding = std::ranges::find(match.matched_bindings, value->as<Var>(), &Binding::var);
  return (binding == match.matched_bindings.end() ? value : binding->value)->as<Call>();
}

bool leaks(const PatternContext& match) {
  const auto is_outside = [&](const Var* user) {
    return std::ranges::find(match.matched_bindings, user, &Binding::var) ==
           match.matched_bindings.end();
  };
  return std::ranges::any_of(match.matched_bindings, [&](const Binding& binding) {
    const auto users = match.var_usages.find(binding.var);
    return binding.value != match.matched_expr && users != match.var_usages.end() &&
           std::ranges::any_of(users->second, is_outside);
  });
}

bool has_static_last_size(Expr tensor) {
  const std::optional<Scalars>& shape = tensor->sinfo->dims;
  return shape && !shape->empty() && as_int(shape->back());
}

}  // namespace relax::library::back_ends

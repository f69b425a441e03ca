// The patterns that TVM's back ends register: which calls each library takes, and on what conditions.
#pragma once

#include "core/library/bindings.h"
#include "core/passes/offloading/offloading.h"
#include "core/script/patterns/ready_made.h"

namespace relax::library::back_ends {

using passes::PatternContext;

struct Offer {
  std::string name;  // After the back end's.
  dpl::Annotated pattern;
  bool (*accepts)(const PatternContext&) = nullptr;
};

// The most wanted comes last.
using Offers = std::vector<Offer>;
Offers cublas();
Offers cutlass();
Offers example_npu();

// `offer`, and then the same with a bias, and with a bias and each of the activations.
void add_with_epilogues(Offers& offers, const Offer& offer,
                        std::initializer_list<std::string_view> activations);
// `offer` with the operator `nn.NAME` after it.
Offer activated(Offer offer, std::string_view activation);

// What has matched the part of that name. Null where the pattern has none.
Expr part(const PatternContext& match, std::string_view name);
// The call that a variable of the match is bound to, or `value` itself. Null for anything else.
const Call* call_behind(const PatternContext& match, Expr value);
// Whether a value from the middle of the match is used outside it too.
bool leaks(const PatternContext& match);
bool has_static_last_size(Expr tensor);

python::Namespaces registry();

}  // namespace relax::library::back_ends

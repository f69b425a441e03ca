// What the algebraic passes write their two sides with.
#pragma once

#include <set>
#include <unordered_set>

#include "core/ops/registry.h"
#include "core/passes/pass.h"
#include "core/passes/rewriting/rules.h"

namespace relax::passes::algebra {

// What `part` matched, for use in a replacement. A pure call is written out again, as in TVM. The
// copy merges with the original afterwards, but it has used up a name.
Expr operand(const dpl::Match& match, dpl::Pattern part);

// Says why a match is left as it is, once, however often it is met.
class Refusals {
 public:
  Refusals(PassContext& context, std::string_view outcome) : context_(context), outcome_(outcome) {}

  // Gives null, which is how a rule declines. The reason follows "because".
  Expr operator()(Origins about, std::string_view reason);
  // The same, where TVM goes ahead and gets a wrong result.
  Expr unlike_tvm(Origins about, std::string_view reason);

 private:
  PassContext& context_;
  std::string_view outcome_;
  std::set<std::pair<size_t, std::string>> said_;
};

// `apply_rules`, but not to the functions that fusion has made.
Module apply_outside_groups(const Module& module, const std::vector<dpl::Rule>& rules,
                            FaultNotes notes);

// The parameters after the first "num_input", also under a match_cast. None without the attribute.
std::unordered_set<Expr> known_weights(const Function* function);

// The axes of a call of R.permute_dims as written, with None spelled out. The rank must be known.
std::vector<int64_t> permutation_of(const Call* permute);

// Whether the product has its operands' dtype, whatever `out_dtype` says.
bool keeps_dtype(const Call* matmul);

}  // namespace relax::passes::algebra

// What the algebraic passes write their two sides with.
#pragma once

#include <set>
#include <unordered_set>

#include "core/passes/pass.h"
#include "core/passes/rewriting/rules.h"

namespace relax::passes::algebra {

// A call of `R.name`, with defaults for the attributes that are left out.
Expr op(std::string_view name, Exprs args, Attrs attrs = {});

// What `part` matched, for use in a replacement. A pure call is written out again, as in TVM. The
// copy merges with the original afterwards, but it has used up a name.
Expr operand(const dpl::Match& match, dpl::Pattern part);

// Says why a match is left as it is, once, however often it is met.
class Refusals {
 public:
  Refusals(PassContext& context, std::string_view outcome) : context_(context), outcome_(outcome) {}

  // Gives null, which is how a rule declines. The reason follows "because".
  Expr operator()(Origins about, std::string_view reason);

 private:
  PassContext& context_;
  std::string_view outcome_;
  std::set<std::pair<size_t, std::string>> said_;
};

// The functions that a pass goes into: all, or all but those that fusion has made.
enum class Reach : uint8_t { All, Unfused };
Module rewrite_functions(Module module, Reach reach,
                         FunctionRef<const Function*(const Function*)> rewrite);

// The parameters after the first "num_input", also under a match_cast. None without the attribute.
std::unordered_set<Expr> known_weights(const Function* function);

// The axes of a call of R.permute_dims as written, with None spelled out. The rank must be known.
std::vector<int64_t> permutation_of(const Call* permute);
// The axes that exchange the last two of `rank`, which is at least 2.
std::vector<int64_t> transposition(int rank);

// Whether the product has its operands' dtype, whatever `out_dtype` says.
bool keeps_dtype(const Call* matmul);

}  // namespace relax::passes::algebra

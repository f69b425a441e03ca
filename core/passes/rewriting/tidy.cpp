#include "core/passes/rewriting/tidy.h"

#include <unordered_set>

#include "core/analysis/size_uses.h"
#include "core/analysis/uses.h"
#include "core/builder/rewriter.h"
#include "core/ir/structural_key.h"
#include "core/ir/walk.h"
#include "core/passes/cleaning/cleaning.h"

namespace relax::dpl {
namespace {

// A replacement that is no dataflow block cuts the one that it lands in. What the first part
// defines for the second has to become an output.
class OutputPromoter : public Rewriter {
 public:
  explicit OutputPromoter(const Seq* seq) {
    for (const BindingBlock& block : seq->blocks) {
      std::unordered_set<const Var*> own;
      const auto note = [&](const Var* var) {
        if (!own.contains(var)) escaping_.insert(var);
      };
      for (const Binding& binding : block.bindings) {
        for_each_binding(binding.value, [&](const Binding& inner) { own.insert(inner.var); });
        for_each_use(binding.value, note);
        own.insert(binding.var);
      }
    }
  }

 private:
  const Var* rewrite_definition(const Var* var) override {
    const bool escapes = var->is_dataflow && escaping_.contains(var);
    return Rewriter::rewrite_definition(escapes ? make_var(var->name, var->sinfo) : var);
  }

  std::unordered_set<const Var*> escaping_;
};

}  // namespace

const Seq* tidy(const Seq* seq, const Builder& builder) {
  // The cleaning passes take functions. This one's parameter stands for the sizes in scope.
  std::vector<Scalar> sizes;
  std::unordered_set<Scalar> seen;
  for_each_size_var(seq, [&](Scalar var) {
    if (builder.is_defined(var) && seen.insert(var).second) sizes.push_back(var);
  });
  const auto shapes = map_each(sizes, [](Scalar size) { return shape_sinfo({size}); });
  const Function* function =
      make_function({make_var("sizes", tuple_sinfo(shapes))}, seq, object_sinfo(), false);

  for (std::string before, after = structural_key(function); before != after;) {
    function = remove_unused_bindings(
        passes::eliminate_common_subexpr(passes::canonicalize_bindings(function)));
    before = std::exchange(after, structural_key(function));
  }
  return OutputPromoter(function->body).rewrite_function(function)->body;
}

}  // namespace relax::dpl

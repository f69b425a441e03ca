// Asks a callback for each weight when it is needed, so that they need not all be in memory at once.
//
//   def main(x, w):                          def main(x, fget_param):
//       R.func_attr({"num_input": 1})            w_untyped = fget_param(0, "w")
//       y = R.matmul(x, w)             =>        w = R.match_cast(w_untyped, R.Tensor(...))
//                                                y = R.matmul(x, w)
//
// Without "num_input", every parameter is a weight. Each use asks again, and the requests in one
// scope are then merged. Private functions stay as they are: their callers have the values already.

#include "core/analysis/num_input.h"
#include "core/analysis/uses.h"
#include "core/ir/module_walk.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/cleaning/signatures.h"
#include "core/passes/parameters/parameters.h"
#include "core/passes/parameters/weight_fetcher.h"

namespace relax::passes {
namespace {

class CallbackFetcher : public WeightFetcher {
 public:
  using WeightFetcher::WeightFetcher;

  const Function* make_lazy(const Function* function, Aliasing& aliasing) {
    fetch_overwritten_once(function, aliasing, [&](Expr value) { return index_of(value); });
    std::vector<const Var*> params = inputs_of(function).to_vector();
    params.push_back(callback_);
    return with_fetches(function, params, with_num_input(function->attrs, params.size()));
  }

 protected:
  Expr fetch(size_t index) override {
    const Var* weight = weights_[index];
    const Expr request =
        call_function(callback_, {prim_value(int_imm(index)), string_value(weight->name)});
    const Var* untyped = emit(request, fresh_name(cat(weight->name, "_untyped")));
    return emit_match_cast(untyped, weight->sinfo, fresh_name(weight->name));
  }

 private:
  const Var* callback_ = make_var(
      "fget_param", func_sinfo({prim_sinfo(dtypes::int64), object_sinfo()}, object_sinfo(), true));
};

}  // namespace

Module lazy_get_input(const Module& module, FaultNotes notes) {
  const auto make_lazy = [&](const Function* function, const Surroundings& around) {
    if (!is_public(function)) return function;
    Aliasing aliasing(around, function);
    function = CallbackFetcher(weights_of(function), notes).make_lazy(function, aliasing);
    return remove_unused_bindings(eliminate_common_subexpr(function, around), around);
  };
  return with_copies_for_callers(module, map_in_surroundings(module, notes, make_lazy), notes);
}

}  // namespace relax::passes

// Tells each kernel which of its inputs are weights or constants.
//
//   def main(x, w):                                def matmul1(A, B, C):
//       R.func_attr({"num_input": 1})      =>          T.func_attr({"layout_free_buffers": [1]})
//       y = R.call_tir(cls.matmul, (x, w))
//
// Those are known before the model runs, so a tuner may store them in any layout at no cost. A
// kernel that is called with weights in different places gets a copy for each.

#include <map>
#include <unordered_set>

#include "core/ir/function_attrs.h"
#include "core/ops/calls.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/parameters/parameters.h"
#include "core/passes/parameters/weights.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {
namespace {

class FreeBufferMarker : public PassRewriter {
 public:
  FreeBufferMarker(const Module& module, PassContext& context) : PassRewriter(module, context) {
    for (const Global& global : module.functions()) {
      fresh_name(global.name);  // So that copies count on from the names that are taken.
      if (!has_num_input(global.function)) continue;
      const auto* function = global.function->as<Function>();
      // As in TVM, a count past the parameters only means that there are no weights.
      if (function->attrs.at(num_input_attr).to_int() > std::ssize(function->params)) continue;
      for (const Var* weight : weights_of(function)) weights_.insert(weight);
    }
  }

  bool has_marked() const { return !copies_.empty(); }

 protected:
  void rewrite_binding(const Binding& binding) override {
    Expr value = rewrite(binding.value);
    const Call* call = as_call_of(ops::call_tir, value);
    if (call && ops::kernel_of(call, module()))
      value = ops::with_kernel(call, marked_copy(ops::kernel_name_of(call), free_positions(call)));
    rebind(binding, value);
  }

 private:
  std::vector<int64_t> free_positions(const Call* call) {
    std::vector<int64_t> positions;
    const Exprs inputs = ops::kernel_inputs_of(call);
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (is_free(inputs[i])) {
        positions.push_back(static_cast<int64_t>(i));
      } else if (is_free(resolve(inputs[i]))) {
        remark(inputs[i]->as<Var>()->name,
               " is not marked: it is another "
               "name for a weight or a constant. Run CanonicalizeBindings first.");
      }
    }
    return positions;
  }

  bool is_free(Expr input) const { return input->as<Constant>() || weights_.contains(input); }

  const GlobalVar* marked_copy(Name name, const std::vector<int64_t>& positions) {
    const GlobalVar*& copy = copies_[{name, positions}];
    if (copy) return copy;
    const Expr kernel = module().find(name);
    if (is_public(kernel))
      tvm_differs("gives the copy of ", name, " the same global_symbol as the kernel itself");
    const Expr marked =
        with_attr(without_attr(kernel, symbol_attr), "layout_free_buffers", positions);
    return copy = add_function(marked, name);
  }

  std::unordered_set<Expr> weights_;
  std::map<std::pair<std::string_view, std::vector<int64_t>>, const GlobalVar*> copies_;
};

}  // namespace

Module attach_attr_layout_free_buffers(const Module& module, PassContext& context) {
  FreeBufferMarker marker(module, context);
  const Module marked = marker.rewrite_module({.is_alphabetical = true});
  if (marker.has_marked()) {
    remark_if_no_weights(module, "AttachAttrLayoutFreeBuffers", context);
  } else {
    context.remark({},
                   "AttachAttrLayoutFreeBuffers marked nothing: there is no R.call_tir. Run "
                   "LegalizeOps first.");
  }
  return eliminate_dead_code_if_enabled(marked, context);
}

}  // namespace relax::passes

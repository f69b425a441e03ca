#include "core/passes/fusion/fuse_tir/redirect_calls.h"

#include <unordered_map>

#include "core/builder/rewriter.h"
#include "core/builder/substitution.h"
#include "core/builder/subtyping.h"
#include "core/ir/walk.h"
#include "core/ops/calls.h"
#include "core/passes/cleaning/signatures.h"

namespace relax::fusion {
namespace {

// One call of a function that has become a kernel.
class Redirection {
 public:
  Redirection(const MergedKernel& merged, Builder& builder, FaultNotes notes)
      : merged_(merged), builder_(builder), notes_(notes) {}

  Expr run(Name name, const Call* call) {
    const std::vector<Expr> arguments = spread_tuples(call, builder_);
    if (arguments.size() != merged_.params.size()) {
      fail("the arguments of ", name, " must be tuples exactly where its parameters are");
    }
    for (size_t i = 0; i < arguments.size(); ++i) values_[merged_.params[i]] = arguments[i];
    if (!merged_.kernel) return rebuild(merged_.result);

    find_output_types(merged_.result, call->sinfo);
    const Call* kernel_call = call_kernel(name);
    if (returns_just_outputs()) return kernel_call;

    if (!returns_an_input())
      notes_.tvm_differs(
          builder_.origins,
          cat("takes what ", name, " returns for a flat tuple of two or more different tensors"));
    const Var* written = builder_.emit(kernel_call);
    for (size_t i = 0; i < merged_.outputs.size(); ++i) {
      values_[merged_.outputs[i]] =
          merged_.outputs.size() == 1 ? Expr{written} : tuple_item(written, i);
    }
    return rebuild(merged_.result);
  }

 private:
  // The call's type has them in the caller's terms already.
  void find_output_types(Expr result, StructInfo sinfo) {
    const auto* tuple = result->as<Tuple>();
    if (!tuple) {
      if (sinfo->is_tensor() && sinfo->dims) types_[result] = sinfo;
    } else if (sinfo->is_tuple() && sinfo->fields.size() == tuple->fields.size()) {
      for (size_t i = 0; i < tuple->fields.size(); ++i)
        find_output_types(tuple->fields[i], sinfo->fields[i]);
    }
  }

  const Call* call_kernel(Name name) {
    const auto inputs = map_each(merged_.inputs, [&](const Var* input) { return values_[input]; });
    std::vector<Expr> operands{global_var(name, merged_.kernel->sinfo), tuple_expr(inputs)};
    if (!merged_.sizes.empty()) operands.push_back(sizes_for(name));

    std::vector<StructInfo> types;
    std::vector<int64_t> in_place;
    for (const Var* output : merged_.outputs) {
      types.push_back(types_.contains(output) ? types_[output] : derived_type(name, output));
      const auto input = std::ranges::find(merged_.inputs, output);
      in_place.push_back(input == merged_.inputs.end() ? -1 : input - merged_.inputs.begin());
    }
    const StructInfo type = types.size() == 1 ? types[0] : tuple_sinfo(types);
    if (std::ranges::max(in_place) < 0) return call_op(ops::call_tir, operands, {}, {type});
    return call_op(ops::call_tir_inplace, operands, {{"inplace_indices", in_place}}, {type});
  }

  // For a call whose type says too little, as when it was written above its function.
  StructInfo derived_type(Name name, const Var* output) {
    ScalarMap sizes;
    for (const Var* param : merged_.params) match_sizes(param->sinfo, values_[param]->sinfo, sizes);
    for (const Scalar var : size_vars_in(output->sinfo))
      sizes[var] = size_passed_to(name, var, sizes);
    return substitute(output->sinfo, sizes);
  }

  Expr sizes_for(Name name) {
    ScalarMap sizes;
    for (const Var* param : merged_.params) {
      if (!param->sinfo->is_tensor()) match_sizes(param->sinfo, values_[param]->sinfo, sizes);
    }
    return shape_expr(
        map_each(merged_.sizes, [&](Scalar var) { return size_passed_to(name, var, sizes); }));
  }

  // A kernel call gives one tensor, or a flat tuple of two or more.
  bool returns_just_outputs() const {
    const auto* tuple = merged_.result->as<Tuple>();
    if (!tuple) return merged_.result == merged_.outputs[0];
    return tuple->fields.size() > 1 && std::ranges::equal(tuple->fields, merged_.outputs);
  }

  bool returns_an_input() const {
    bool found = false;
    for_each_use(merged_.result,
                 [&](const Var* var) { found = found || contains(merged_.params, var); });
    return found;
  }

  Expr rebuild(Expr result) {
    const auto* tuple = result->as<Tuple>();
    if (!tuple) return values_[result];
    return tuple_expr(map_each(tuple->fields, [&](Expr field) { return rebuild(field); }));
  }

  const MergedKernel& merged_;
  Builder& builder_;
  FaultNotes notes_;
  std::unordered_map<Expr, Expr> values_;
  std::unordered_map<Expr, StructInfo> types_;
};

class CallRedirector : public CallUpdater {
 public:
  CallRedirector(Module module, const std::map<std::string_view, MergedKernel>& kernels,
                 FaultNotes notes)
      : CallUpdater(std::move(module)), kernels_(kernels), notes_(notes) {}

 protected:
  bool has_changed(Name callee) const override { return kernels_.contains(callee); }

  Expr update_call(Name callee, const Call* call) override {
    return Redirection(kernels_.at(callee), *this, notes_).run(callee, call);
  }

 private:
  const std::map<std::string_view, MergedKernel>& kernels_;
  FaultNotes notes_;
};

}  // namespace

Module redirect_calls(Module module, const std::map<std::string_view, MergedKernel>& kernels,
                      FaultNotes notes) {
  module.remove_if([&](const Global& global) { return kernels.contains(global.name); });
  for (const auto& [name, merged] : kernels) {
    if (merged.kernel) module.set(name, merged.kernel);
  }
  return CallRedirector(std::move(module), kernels, notes).rewrite_module();
}

}  // namespace relax::fusion

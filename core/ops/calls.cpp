#include "core/ops/calls.h"

#include <set>

#include "core/builder/subtyping.h"

namespace relax::ops {
namespace {

using Type = AttrSpec::Type;

List<StructInfo> outputs_of(StructInfo sinfo) {
  return sinfo->is_tuple() ? sinfo->fields : List<StructInfo>{sinfo};
}

StructInfo declared_output(const CallSite& site) {
  if (site.call->sinfo_args.size() != 1) site.fail(" needs out_sinfo, the type of its output");
  return site.call->sinfo_args[0];
}

StructInfo declared_result(const CallSite& site) {
  const List<StructInfo> declared = site.call->sinfo_args;
  if (declared.empty()) return object_sinfo();
  return declared.size() == 1 ? declared[0] : tuple_sinfo(declared);
}

StructInfo infer_kernel_call(const CallSite& site) {
  if (!site.arg(0)->as<GlobalVar>()) site.fail(" needs a kernel of the module, such as cls.add");
  if (!site.arg(1)->as<Tuple>()) site.fail(" needs the kernel's inputs as a tuple, such as (x, y)");
  if (site.call->args.size() > 2 && site.arg(2)->sinfo->kind != StructKind::Shape) {
    site.fail(" needs a shape for tir_vars, but got ", site.arg(2)->sinfo);
  }
  return declared_output(site);
}

// Each output is either fresh, -1, or written over the input with that index.
void check_inplace_indices(const CallSite& site, Exprs inputs, StructInfo result) {
  const std::vector<int64_t> indices = site.attr("inplace_indices").to_ints();
  const List<StructInfo> outputs = outputs_of(result);
  if (indices.size() != outputs.size()) {
    site.fail(" has ", counted(outputs.size(), "output"), ", but ", indices.size(),
              " inplace_indices");
  }
  std::set<int64_t> overwritten;
  for (size_t i = 0; i < indices.size(); ++i) {
    const int64_t index = indices[i];
    if (index == -1) continue;
    if (index < 0 || std::cmp_greater_equal(index, inputs.size())) {
      site.fail(" has no input ", index, " to overwrite: it has ", counted(inputs.size(), "input"));
    }
    if (!overwritten.insert(index).second) site.fail(" overwrites input ", index, " twice");
    const StructInfo input = inputs[static_cast<size_t>(index)]->sinfo;
    if (fit(outputs[i], input, site.analyzer) == Fit::Never) {
      site.fail(" cannot write an output of ", outputs[i], " over an input of ", input);
    }
  }
  if (overwritten.empty()) site.fail(" overwrites no input: an index must be other than -1");
}

StructInfo infer_packed_call(const CallSite& site) {
  const StructInfo callee = site.arg(0)->sinfo;
  if (callee->kind != StructKind::Func || !callee->is_opaque) {
    site.fail(" needs the name of an external function, but got ", callee);
  }
  return declared_result(site);
}

}  // namespace

const Op call_tir{
    .name = "call_tir",
    .summary = "Calls a kernel, which writes into outputs allocated for it.",
    .inputs = {"gvar", "args"},
    .is_variadic = true,
    .infer = infer_kernel_call,
};

const Op call_tir_inplace{
    .name = "call_tir_inplace",
    .summary = "Calls a kernel that writes some of its outputs over its inputs.",
    .inputs = {"gvar", "args"},
    .attrs = {{"inplace_indices", Type::Ints}},
    .is_variadic = true,
    .infer =
        [](const CallSite& site) {
          const StructInfo output = infer_kernel_call(site);
          check_inplace_indices(site, kernel_inputs_of(site.call), output);
          return output;
        },
};

const Op call_tir_with_grad{
    .name = "call_tir_with_grad",
    .summary = "Calls a kernel, and names the function that gives its gradient.",
    .inputs = {"gvar", "args"},
    .attrs = {{"te_grad_name", Type::String}, {"te_grad_kwargs", Type::Any, Attr(Attrs())}},
    .is_variadic = true,
    .infer = infer_kernel_call,
};

const Op call_dps_packed{
    .name = "call_dps_packed",
    .summary = "Calls an external function, which writes into outputs allocated for it.",
    .inputs = {"func", "args"},
    .infer = declared_output,
};

const Op call_pure_packed{
    .name = "call_pure_packed",
    .summary = "Calls an external function, and promises that it has no effects.",
    .inputs = {"func"},
    .is_variadic = true,
    .infer = infer_packed_call,
};

const Op call_inplace_packed{
    .name = "call_inplace_packed",
    .summary = "Calls an external function that overwrites inputs which nothing else reads.",
    .inputs = {"func"},
    .attrs = {{"inplace_indices", Type::Ints}},
    .is_variadic = true,
    .infer =
        [](const CallSite& site) {
          const StructInfo result = infer_packed_call(site);
          check_inplace_indices(site, site.call->args.slice(1, site.call->args.size()), result);
          return result;
        },
};

const Op call_builtin_with_ctx{
    .name = "call_builtin_with_ctx",
    .summary = "Calls a runtime function that also gets the virtual machine.",
    .inputs = {"func", "args"},
    .is_pure = false,
    .infer =
        [](const CallSite& site) {
          return site.call->sinfo_args.empty() ? tuple_sinfo({}) : declared_result(site);
        },
};

const Op call_py_func{
    .name = "call_py_func",
    .summary = "Calls a Python function that is registered with the virtual machine.",
    .inputs = {"func_name", "args"},
    .infer = declared_output,
};

const Op make_closure{
    .name = "make_closure",
    .summary = "Pairs a function of the module with the values that it captures.",
    .inputs = {"func", "args"},
    .infer = [](const CallSite& /*site*/) { return object_sinfo(); },
};

const Op invoke_closure{
    .name = "invoke_closure",
    .summary = "Calls a closure.",
    .inputs = {"closure", "args"},
    .is_pure = false,
    .infer = declared_result,
};

const Op invoke_pure_closure{
    .name = "invoke_pure_closure",
    .summary = "Calls a closure, and promises that it has no effects.",
    .inputs = {"closure", "args"},
    .infer = declared_result,
};

const Call* as_kernel_call(Expr expr) {
  const auto* call = expr->as<Call>();
  const bool calls_kernel = call && (call->op == &call_tir || call->op == &call_tir_inplace ||
                                     call->op == &call_tir_with_grad);
  return calls_kernel ? call : nullptr;
}

List<StructInfo> kernel_outputs_of(const Call* call) { return outputs_of(call->sinfo_args[0]); }

std::optional<size_t> input_under(const Call* call, size_t output) {
  const Attr* indices = call->attrs.find("inplace_indices");
  if (!indices) return std::nullopt;
  const auto* list = indices->as<List<Attr>>();
  const int64_t index = (list ? (*list)[output] : *indices).to_int();
  return index < 0 ? std::nullopt : std::optional(static_cast<size_t>(index));
}

const Call* with_kernel(const Call* call, Expr kernel, std::optional<Exprs> inputs) {
  std::vector<Expr> args = call->args.to_vector();
  args[0] = kernel;
  if (inputs) args[1] = tuple_expr(*inputs);
  return call_op(*call->op, args, call->attrs, call->sinfo_args);
}

std::vector<const Op*> call_ops() {
  return {&call_tir,         &call_tir_inplace,    &call_tir_with_grad,    &call_dps_packed,
          &call_pure_packed, &call_inplace_packed, &call_builtin_with_ctx, &make_closure,
          &invoke_closure,   &invoke_pure_closure, &call_py_func};
}

}  // namespace relax::ops

// Writes into each kernel what its calls know of its buffers: their sizes and their memory scopes.
//
//   x: R.Tensor((8,), vdevice="opencl:0:global.texture")
//   y = R.call_tir(cls.copy, (x,), out_sinfo=R.Tensor((8,)))
//
//   A = T.match_buffer(a, (n,))    =>    A = T.match_buffer(a, (8,), scope="global.texture")
//   B = T.match_buffer(b, (n,))          B = T.match_buffer(b, (8,))
//
// Passes on Relax choose where tensors live, and a kernel's code depends on that: a texture is not
// read as ordinary memory is. Calls that differ in scopes get a copy of the kernel each, and a size
// that a kernel's calls disagree on stays symbolic.
#include "core/builder/rewriter.h"
#include "core/ir/function_attrs.h"
#include "core/ir/scalar_ops.h"
#include "core/ir/tir_rewriter.h"
#include "core/ops/calls.h"
#include "core/passes/lowering/lowering.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {
namespace {

// What one call gives a kernel.
struct Use {
  std::vector<StructInfo> operands;  // Its inputs, then its outputs.
  Origins origins;
};

// Of "opencl:0:global.texture", the last part.
Name scope_of(std::string_view vdevice) {
  const size_t colon = vdevice.find(':', vdevice.find(':') + 1);
  return colon == std::string_view::npos ? "global" : vdevice.substr(colon + 1);
}

// The caller's size for each variable that stands alone in the shape of a buffer.
ScalarMap sizes_given(const PrimFunc* kernel, const Use& use) {
  ScalarMap given;
  for (size_t i = 0; i < std::min(kernel->params.size(), use.operands.size()); ++i) {
    const Buffer buffer = kernel->params[i].buffer;
    const Scalars sizes = use.operands[i]->dims.value_or(Scalars());
    for (size_t axis = 0; buffer && axis < std::min(sizes.size(), buffer->shape.size()); ++axis) {
      if (is_var(buffer->shape[axis])) given.try_emplace(buffer->shape[axis], sizes[axis]);
    }
  }
  // A size that is passed as a parameter of its own has to stay one.
  for (const KernelParam& param : kernel->params) given.erase(param.var);
  return given;
}

class Specializer : public TirRewriter {
 public:
  Specializer(const Global& global, const std::vector<Use>& uses, PassContext& context)
      : name_(global.name),
        kernel_(global.function->as<PrimFunc>()),
        uses_(uses),
        context_(context) {}

  Expr run() {
    choose_sizes();
    const std::vector<StructInfo>& operands = uses_.back().operands;
    for (size_t i = 0; i < std::min(kernel_->params.size(), operands.size()); ++i) {
      const Buffer buffer = kernel_->params[i].buffer;
      if (!buffer) continue;
      // A Relax tensor starts at its pointer, so the kernel need not ask for an offset.
      const Scalar offset = buffer->elem_offset;
      if (offset && is_var(offset)) variables[offset] = int_imm(0, offset->dtype);
      BufferNode scoped = *rewrite(buffer);
      scoped.elem_offset = {};
      scoped.offset_factor = 1;
      scoped.scope = scope_of(operands[i]->vdevice);
      buffers[buffer] = make_buffer(scoped);
    }
    return with_attr(rewrite_kernel(kernel_), "scoped", int64_t{1});
  }

 private:
  void choose_sizes() {
    const auto given = map_each(uses_, [&](const Use& use) { return sizes_given(kernel_, use); });
    ScalarMap own;  // For each of the caller's variables, a copy for the kernel.
    std::vector<Scalar> formulas;
    for (const Scalar var : shape_variables(given.back())) {
      const Scalar size = given.back().at(var);
      const bool is_agreed = std::ranges::all_of(given, [&](const ScalarMap& other) {
        return other.contains(var) && same(other.at(var), size);
      });
      if (is_var(size) && !own.contains(size)) {
        variables[var] = own[size] = make_scalar(*size);  // Only its name changes.
      } else if (is_agreed) {
        formulas.push_back(var);
      } else {
        context_.tvm_differs(uses_.back().origins,
                             cat("makes the size ", var, " of ", name_,
                                 " that of its last call, although its calls differ in it"));
      }
    }
    for (const Scalar var : formulas) {
      const Scalar size = given.back().at(var);
      const auto is_unknown = [&](Scalar node) { return is_var(node) && !own.contains(node); };
      if (!any_node(size, is_unknown)) variables[var] = substitute(size, own);
    }
    for (auto& [var, size] : variables) size = cast(size, var->dtype);
  }

  // The keys of `given`, in the order that the kernel's parameters name them.
  std::vector<Scalar> shape_variables(const ScalarMap& given) const {
    std::vector<Scalar> found;
    for (const KernelParam& param : kernel_->params) {
      for (const Scalar size : param.buffer ? param.buffer->shape : Scalars()) {
        if (given.contains(size) && !contains(found, size)) found.push_back(size);
      }
    }
    return found;
  }

  Name name_;
  const PrimFunc* kernel_;
  const std::vector<Use>& uses_;
  PassContext& context_;
};

// Finds the calls of each kernel, and sends those that want other scopes than its first to a copy.
class UseCollector : public PassRewriter {
 public:
  using PassRewriter::PassRewriter;

  // Only for a kernel that an R.call_tir calls; the last is such a call.
  std::unordered_map<std::string_view, std::vector<Use>> uses;
  bool has_copied = false;

  Module collect() {
    Module separated = rewrite_module();
    for (const auto& [name, use] : other_uses_) {
      if (uses.contains(name)) uses[name].insert(uses[name].begin(), use);
    }
    return separated;
  }

 private:
  void rewrite_binding(const Binding& binding) override {
    Expr value = rewrite(binding.value);
    const auto* call = value->as<Call>();
    if (const Call* plain = as_call_of(ops::call_tir, value);
        plain && ops::kernel_of(call, module())) {
      value = with_own_kernel(call);
    } else if (const auto outside = call ? memory::as_outside_call(call, module()) : std::nullopt) {
      const auto* kernel = (call->op ? call->args[0] : call->callee)->as<GlobalVar>();
      if (kernel)
        other_uses_.emplace_back(kernel->name,
                                 Use{types_of(outside->operands).to_vector(), origins});
    }
    rebind(binding, value);
  }

  Expr with_own_kernel(const Call* call) {
    Use use{types_of(ops::kernel_inputs_of(call)).to_vector(), origins};
    Name earlier_scope = "global";
    for (const StructInfo output : ops::kernel_outputs_of(call)) {
      use.operands.push_back(output);
      if (output->vdevice.empty() && earlier_scope != "global")
        tvm_differs("gives an output without a virtual device the scope of the output before it");
      earlier_scope = scope_of(output->vdevice);
    }
    const Name name = ops::kernel_name_of(call);
    const std::string scopes =
        join(map_each(use.operands, [](StructInfo type) { return scope_of(type->vdevice); }));
    Name& kernel = kernels_[{name, scopes}];
    if (kernel.empty()) kernel = uses.contains(name) ? copy(name) : name;
    uses[kernel].push_back(std::move(use));
    if (kernel == name) return call;
    tvm_differs("gives ", name, " the scopes of its last call, although its calls differ in them");
    return ops::with_kernel(call, global_var(kernel, call->args[0]->sinfo));
  }

  Name copy(Name kernel) {
    has_copied = true;
    std::string name = fresh_name(kernel);
    while (module().find(name)) name = fresh_name(kernel);
    const Name kept = name;
    update_function(kept, without_attr(module().find(kernel), symbol_attr));
    return kept;
  }

  std::map<std::pair<std::string_view, std::string>, Name> kernels_;  // By name and scopes.
  std::vector<std::pair<Name, Use>>
      other_uses_;  // In-place and direct calls, which limit sizes too.
};

}  // namespace

Module specialize_prim_func_based_on_call_site(const Module& module, PassContext& context) {
  UseCollector collector(module, context);
  const Module separated = collector.collect();
  const auto& uses = collector.uses;
  Module result = collector.has_copied ? separated : module;
  for (const Global& global : separated.functions()) {
    if (uses.contains(global.name) && global.function->as<PrimFunc>())
      result.set(global.name, Specializer(global, uses.at(global.name), context).run());
  }
  return result;
}

}  // namespace relax::passes

// Writes into each kernel what its calls know of its buffers: their sizes and their memory scopes.
//
//   x: R.Tensor((8,), vdevice="opencl:0:global.texture")
//   y = R.call_tir(cls.copy, (x,), out_sinfo=R.Tensor((8,)))
//
//   A = T.match_buffer(a, (n,))    =>    A = T.match_buffer(a, (8,), scope="global.texture")
//   B = T.match_buffer(b, (n,))          B = T.match_buffer(b, (8,))
//
// Passes on Relax choose where tensors live, and a kernel's code depends on that: a texture is not
// read as ordinary memory is. A kernel is not copied for each call, so the last call decides, and a
// size that its calls disagree on stays symbolic.
#include "core/builder/rewriter.h"
#include "core/ir/function_attrs.h"
#include "core/ir/scalar_ops.h"
#include "core/ir/tir_rewriter.h"
#include "core/ops/calls.h"
#include "core/passes/lowering/lowering.h"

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
        context_.remark(uses_.back().origins,
                        cat("the size ", var, " of ", name_,
                            " stays symbolic, because its calls differ in it"));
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

}  // namespace

Module specialize_prim_func_based_on_call_site(const Module& module, PassContext& context) {
  std::unordered_map<std::string_view, std::vector<Use>> uses;
  rewrite_values(module, [&](Expr value, Builder& builder) {
    if (const Call* call = as_call_of(ops::call_tir, value)) {
      auto operands =
          map_each(ops::kernel_inputs_of(call), [](Expr input) { return input->sinfo; });
      Name vdevice;  // As in TVM, an output that names none has that of the output before it.
      for (const StructInfo output : ops::kernel_outputs_of(call)) {
        if (!output->vdevice.empty()) vdevice = output->vdevice;
        operands.push_back(tensor_sinfo(*output->dims, output->dtype, vdevice));
      }
      uses[ops::kernel_name_of(call)].push_back({operands, builder.origins});
    }
    return value;
  });
  Module result = module;
  for (const Global& global : module.functions()) {
    if (uses.contains(global.name) && global.function->as<PrimFunc>())
      result.set(global.name, Specializer(global, uses.at(global.name), context).run());
  }
  return result;
}

}  // namespace relax::passes

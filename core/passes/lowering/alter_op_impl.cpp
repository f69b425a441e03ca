// Replaces kernels by others that compute the same on buffers in another layout.
//
//                                         a = R.layout_transform(x, lambda i: (i // 4, i % 4))
//   y = R.call_tir(cls.relu, (x,))   =>   b = R.call_tir(cls.relax_relu_replacement, (a,))
//                                         y = R.layout_transform(b, lambda i, j: (i * 4 + j,))
//
// A kernel is known by its `operator_name` attribute. Each input is moved into the layout that the
// replacement wants and each output is moved back, so the rest of the function sees no change.
// Where a layout adds padding, a further kernel cuts that off. OptimizeLayoutTransform can then
// cancel the moves between two replaced kernels.
#include <set>

#include "core/analysis/aliasing/outside_calls.h"
#include "core/arith/regions.h"
#include "core/builder/loop_nest.h"
#include "core/builder/rewriter.h"
#include "core/builder/shared_origins.h"
#include "core/ir/function_attrs.h"
#include "core/ops/calls.h"
#include "core/ops/index_map.h"
#include "core/ops/registry.h"
#include "core/passes/lowering/lowering.h"

namespace relax::passes {
namespace {

// Copies the corner of its input that its output has room for, whatever their sizes.
const PrimFunc* remove_pad_kernel(size_t rank, DType dtype, Origins origins) {
  const auto param = [&](std::string_view name, std::string_view size_prefix) {
    std::vector<Scalar> shape;
    while (shape.size() < rank) shape.push_back(scalar_var(cat(size_prefix, shape.size())));
    return KernelParam{scalar_var(cat("var_", name), dtypes::handle),
                       make_buffer({.name = name, .dtype = dtype, .shape = shape})};
  };
  const KernelParam input = param("input", "p");
  const KernelParam output = param("output", "i");
  const Axes axes = axes_over(output.buffer->shape);
  const Stage copy{.spatial = axes,
                   .outputs = {output.buffer},
                   .position = index_of(axes),
                   .values = {load(input.buffer, index_of(axes))}};
  return make_prim_func({input, output},
                        infer_regions(root_block(loop_nest(copy, "output", origins), {})),
                        {{operator_name_attr, Name("remove_pad")}, {"tirx.noalias", true}});
}

// Rewrites one call. A buffer is known by its position among the kernel's inputs and outputs.
class CallAlterer {
 public:
  CallAlterer(Builder& builder, const KernelReplacement& replacement)
      : builder_(builder), replacement_(replacement) {}

  Expr alter(const Call* call, Expr new_kernel) {
    std::vector<Expr> inputs = ops::kernel_inputs_of(call).to_vector();
    for (size_t position = 0; position < inputs.size(); ++position) {
      const Expr input = inputs[position];
      const bool is_number = input->as<Constant>() && input->sinfo->ndim == 0;
      if (layout_at(position) && !is_number)
        inputs[position] = move(input, position, *layout_at(position));
    }
    const List<StructInfo> outputs = ops::kernel_outputs_of(call);
    std::vector<StructInfo> new_outputs;
    for (const StructInfo output : outputs) {
      const size_t position = inputs.size() + new_outputs.size();
      new_outputs.push_back(layout_at(position) ? trial_move(output, position)->sinfo : output);
    }

    const bool is_tuple = call->sinfo->is_tuple();
    std::vector<Expr> args = call->args.to_vector();
    args[0] = new_kernel;
    args[1] = tuple_expr(inputs);
    const Expr result = builder_.normalize(call_op(
        *call->op, args, call->attrs, {is_tuple ? tuple_sinfo(new_outputs) : new_outputs[0]}));
    if (!is_tuple) return move_back(result, inputs.size(), outputs[0]);
    if (replacement_.layouts.empty()) return result;
    std::vector<Expr> fields;
    for (const StructInfo output : outputs) {
      const size_t index = fields.size();
      fields.push_back(move_back(tuple_item(result, index), inputs.size() + index, output));
    }
    return tuple_expr(fields);
  }

 private:
  template <typename T>
  static T entry_at(const std::vector<T>& entries, size_t position) {
    return position < entries.size() ? entries[position] : T();
  }
  std::optional<IndexMap> layout_at(size_t position) const {
    return entry_at(replacement_.layouts, position);
  }

  Expr move(Expr tensor, size_t position, const IndexMap& map) const {
    return call_op(
        op_named("layout_transform"), {tensor},
        {{"index_map", map},
         {"axis_separators", entry_at(replacement_.axis_separators, position)},
         {"input_axis_separators", entry_at(replacement_.input_axis_separators, position)}});
  }

  // The call that would give an output of type `sinfo` its new layout. It is never emitted.
  const Call* trial_move(StructInfo sinfo, size_t position) const {
    const Expr call = move(make_var("output", sinfo), position, *layout_at(position));
    return builder_.normalize(call)->as<Call>();
  }

  Expr move_back(Expr moved, size_t position, StructInfo wanted) {
    if (!layout_at(position)) return moved;
    const CallSite site(trial_move(wanted, position), builder_.analyzer());
    Axes axes = axes_over(*site.call->sinfo->dims, "axis");
    for (Axis& axis : axes) axis.var = scalar_var(axis.name);
    const auto [index, is_padding] = ops::preimage(site, *layout_at(position), *wanted->dims, axes);
    const Expr restored = move(moved, position, {index_of(axes), index});
    if (is_int(is_padding, 0)) return restored;
    const Expr cut = builder_.add_function(
        remove_pad_kernel(wanted->dims->size(), wanted->dtype, builder_.origins), "remove_pad");
    return call_op(ops::call_tir, {cut, tuple_expr({builder_.normalize(restored)})}, {}, {wanted});
  }

  Builder& builder_;
  const KernelReplacement& replacement_;
};

void check_fits(std::string_view name, const KernelReplacement& replacement, const PrimFunc* old) {
  const size_t count = replacement.kernel->params.size();
  if (count != old->params.size()) {
    fail("the replacement for ", string_literal(name), " has ", counted(count, "parameter"),
         ", but the kernel that it replaces has ", old->params.size());
  }
  if (!replacement.layouts.empty() && replacement.layouts.size() != count) {
    fail("op_buffer_transforms has ", counted(replacement.layouts.size(), "item"), " for ",
         string_literal(name), "; give none, or an index map or None for each of the kernel's ",
         counted(count, "parameter"));
  }
}

}  // namespace

Module alter_op_impl(const Module& module, PassContext& context,
                     const KernelReplacements& replacements) {
  std::set<std::string_view> used;
  memory::OperandAccess access;
  const auto alter = [&](Expr value, Builder& builder) -> Expr {
    const Call* call = as_call_of(ops::call_tir, value);
    const auto* old = call ? ops::kernel_of(call, module) : nullptr;
    const Attr* label = old ? old->attrs.find(operator_name_attr) : nullptr;
    if (!label || !label->as<Name>() || !replacements.contains(label->to_string())) return value;
    const auto& [name, replacement] = *replacements.find(label->to_string());
    check_fits(name, replacement, old);
    for (const size_t input : access.written(*memory::as_outside_call(call, module))) {
      if (input < replacement.layouts.size() && replacement.layouts[input])
        fail("this kernel overwrites its input ", input,
             ", so that cannot be moved to another layout");
    }
    used.insert(name);

    std::string hint = cat(name, "_replacement");
    std::ranges::replace(hint, '.', '_');
    const Expr placed = map_origins(with_attr(replacement.kernel, operator_name_attr, *label),
                                    [&](Origins) { return builder.origins; });
    const Expr kernel = builder.add_function(placed, hint);
    return CallAlterer(builder, replacement).alter(call, kernel);
  };
  Module result = rewrite_values(module, alter, {.is_alphabetical = true});
  for (const auto& [name, replacement] : replacements) {
    if (used.contains(name)) continue;
    context.remark({}, cat("no R.call_tir calls a kernel with T.func_attr({\"operator_name\": ",
                           string_literal(name), "})"));
  }
  return result;
}

}  // namespace relax::passes

// Gives convolutions the layouts that a machine prefers, and lets their neighbours follow.
//
//                                  x1 = R.permute_dims(x, [0, 2, 3, 1])
//                                  w1 = R.permute_dims(w, [0, 2, 3, 1])
//   a = R.nn.conv2d(x, w)    =>    a = R.nn.conv2d(x1, w1, data_layout="NHWC", ...)
//   y = R.nn.relu(a)               y1 = R.nn.relu(a)
//                                  y = R.permute_dims(y1, [0, 3, 1, 2])
//
// The pass remembers how each variable is now stored. An operator's rule says what it makes of
// that: relu takes any layout, softmax renumbers its axis, and one without a rule, such as reshape,
// gets its operands back as they were written. So do the outputs of a dataflow block. A layout with
// blocks, such as NCHW4c, is reached by R.layout_transform.

#include "core/builder/layout_site.h"
#include "core/builder/tuple_leaves.h"
#include "core/ir/scalar_ops.h"
#include "core/ops/registry.h"
#include "core/passes/layout/layout.h"
#include "core/passes/pass_rewriter.h"

namespace relax::passes {
namespace {

// How a tensor is stored, or each field of a tuple. What is missing is as written.
struct Storage {
  std::optional<Arrangement> tensor{};
  std::vector<Storage> fields{};

  const Storage& field(size_t index) const {
    static const Storage as_written;
    return index < fields.size() ? fields[index] : as_written;
  }
};

// `lambda i0, i1, i2, i3: (i0, i1 // 4, i2, i3, i1 % 4)`
IndexMap index_map(const Arrangement& from, const Arrangement& to) {
  std::vector<Scalar> inputs(from.axes.size());
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = scalar_var(cat("i", i), dtypes::int32);
  const auto output = [&](StoredAxis axis) {
    Scalar index = inputs[from.position_of(axis.written)];
    for (size_t i = 0; i < inputs.size(); ++i) {
      const StoredAxis inner = from.axes[i];
      if (inner.written == axis.written && inner.block) index = index * inner.block + inputs[i];
    }
    return axis.block ? floor_mod(index, axis.block) : floor_div(index, to.block_of(axis.written));
  };
  return {inputs, map_each(to.axes, output)};
}

Expr rearranged(Expr tensor, const Arrangement& from, const Arrangement& to) {
  if (from == to) return tensor;
  if (std::ranges::is_permutation(from.axes, to.axes)) {
    const auto axes = map_each(to.axes, [&](StoredAxis axis) -> int64_t {
      return std::ranges::find(from.axes, axis) - from.axes.begin();
    });
    return call_op(op_named("permute_dims"), {tensor}, {{"axes", axes}});
  }
  return call_op(op_named("layout_transform"), {tensor},
                 {{"index_map", index_map(from, to)},
                  {"axis_separators", List<Attr>()},
                  {"input_axis_separators", List<Attr>()}});
}

// `value`, which is stored as `storage` says, with every tensor stored as `wanted` or as written.
Expr rearranged(Expr value, const Storage& storage, const std::optional<Arrangement>& wanted = {}) {
  return rewrite_leaves(
      value, value->sinfo, [&](Expr leaf, StructInfo type, const FieldPath& path) {
        const Storage* part = &storage;
        for (const size_t index : path) part = &part->field(index);
        if (!type->is_tensor() || (!part->tensor && !wanted)) return leaf;
        const auto written = Arrangement::as_written((wanted ? wanted : part->tensor)->rank());
        return rearranged(leaf, part->tensor.value_or(written), wanted.value_or(written));
      });
}

bool has_ranks(StructInfo type) {
  return type->is_tuple() ? std::ranges::all_of(type->fields, has_ranks)
                          : !type->is_tensor() || type->ndim != unknown_rank;
}

class LayoutRewriter : public PassRewriter {
 public:
  LayoutRewriter(const Module& module, PassContext& context,
                 FunctionRef<DesiredLayouts(const Call*)> desired_for)
      : PassRewriter(module, context), desired_for_(desired_for) {}

 private:
  void rewrite_block(const BindingBlock& block) override {
    if (!block.is_dataflow || is_converting_) return Rewriter::rewrite_block(block);
    const auto names = restart_names();
    const ScopedValue converting(is_converting_, true);
    Rewriter::rewrite_block(block);
  }

  void rewrite_binding(const Binding& binding) override {
    if (!is_converting_) return Rewriter::rewrite_binding(binding);
    if (binding.cast) return rewrite_cast(binding);
    const Expr value = binding.value;
    const bool may_differ = may_be_rearranged(binding.var);
    Storage storage;
    Expr converted = nullptr;
    if (const auto* call = value->as<Call>()) {
      converted = rewrite_call(call, storage);
    } else if (const auto* item = value->as<TupleItem>(); item && may_differ) {
      const auto known = stored_.find(item->tuple->as<Var>());
      storage = known != stored_.end() ? known->second.field(item->index)
                                       : storage_of(item->tuple).field(item->index);
      converted = rewrite(value);
    } else if (item) {
      const Expr tuple = as_written(item->tuple);
      converted = tuple == item->tuple ? value : normalize(tuple_item(tuple, item->index));
    } else if (value->as<Tuple>() && may_differ) {
      storage = storage_of(value);
      converted = rewrite(value);
    } else {
      converted = normalize(as_written(value));
    }
    if (!may_differ) {
      if (binding.var->is_dataflow && differs(storage))
        aliasing().tvm_differs(
            origins, cat("lets an in-place call overwrite a rearranged copy of ", binding.var->name,
                         ", which its later readers do not see"));
      converted = rearranged(converted, storage);
    } else if (differs(storage)) {
      stored_[binding.var] = std::move(storage);
    }
    rebind(binding, converted);
  }

  // Each use that wants it as written gets a copy, which would hide an in-place call from the rest.
  bool may_be_rearranged(const Var* var) {
    return var->is_dataflow && !aliasing().is_seen_to_change(var);
  }

  // A cast to known sizes can check them in their new order.
  void rewrite_cast(Binding binding) {
    if (!binding.value->is_leaf()) {
      const Var* operand = make_var(fresh_name("lv"), binding.value->sinfo, /*is_dataflow=*/true);
      rewrite_binding({operand, binding.value, nullptr, binding.origins});
      binding.value = operand;
    }
    const std::optional<Arrangement> held = storage_of(binding.value).tensor;
    const StructInfo cast = binding.cast;
    if (!held || held->has_blocks() || !may_be_rearranged(binding.var) || !cast->is_tensor() ||
        !cast->dims || cast->ndim != held->rank()) {
      rebind(binding, as_written(binding.value));
      return;
    }
    const auto dims =
        map_each(held->axes, [&](StoredAxis axis) { return (*cast->dims)[axis.written]; });
    replace(binding.var, emit_match_cast(rewrite(binding.value),
                                         tensor_sinfo(dims, cast->dtype, cast->vdevice)));
    stored_[binding.var] = {held};
  }

  Expr rewrite_call(const Call* written, Storage& result) {
    // An annotation may say less than inference does.
    Call copy = *written;
    copy.sinfo = nullptr;
    const Call* call = normalize(make(copy))->as<Call>();
    LayoutSite site(call, analyzer());
    const bool is_ranked = has_ranks(call->sinfo) && std::ranges::all_of(call->args, [](Expr arg) {
                             return has_ranks(arg->sinfo);
                           });
    if (call->op && call->op->layout) apply_rule(site, is_ranked);

    if (copy.callee) copy.callee = rewrite(copy.callee);
    std::vector<Expr> args;
    for (const Expr arg : call->args)
      args.push_back(rearranged(rewrite(arg), storage_of(arg), site.taken[args.size()]));
    if (site.new_axes) args[1] = site.new_axes;
    copy.args = args;
    copy.attrs = site.attrs;
    if (!call->sinfo->is_tuple()) {
      result.tensor = site.result;
    } else if (site.result) {
      result.fields.assign(std::min(site.arranged_results, call->sinfo->fields.size()),
                           {site.result});
    }
    const bool is_unchanged = copy.args == call->args && copy.callee == call->callee &&
                              identical(copy.attrs, call->attrs);
    if (is_unchanged && same(call->sinfo, written->sinfo)) return written;
    return normalize(make(copy));
  }

  void apply_rule(LayoutSite& site, bool is_ranked) {
    const Op& op = *site.call->op;
    const DesiredLayouts desired = desired_for_(site.call);
    const auto wishes = desired.find(cat("relax.", op.name));
    if (wishes != desired.end()) site.wishes = &wishes->second;
    if (!is_ranked) {
      if (site.wishes) site.remark = "the rank of an operand is not known";
    } else {
      site.held_by_field = map_each(site.call->args, [&](Expr arg) { return held_by_field(arg); });
      op.layout(site);
      if (site.wishes && !site.has_asked) {
        site.fail("follows the layout of its data, and takes no desired one; only convolutions ",
                  "and resizing do");
      }
    }
    if (!site.remark.empty()) remark("R.", op.name, " keeps its layout: ", site.remark);
    if (!site.fault.empty()) tvm_differs(site.fault);
  }

  std::vector<Arrangement> held_by_field(Expr operand) const {
    const Storage storage = storage_of(operand);
    const StructInfo type = operand->sinfo;
    if (!type->is_tuple()) return {storage.tensor.value_or(Arrangement::as_written(type->ndim))};
    std::vector<Arrangement> held;
    for (const StructInfo field : type->fields) {
      held.push_back(
          storage.field(held.size()).tensor.value_or(Arrangement::as_written(field->ndim)));
    }
    return held;
  }

  static bool differs(const Storage& storage) {
    return storage.tensor ? !storage.tensor->is_as_written()
                          : std::ranges::any_of(storage.fields, differs);
  }

  // These take expressions of the function as written.
  Storage storage_of(Expr value) const {
    const auto* tuple = value->as<Tuple>();
    if (const auto known = stored_.find(value->as<Var>()); known != stored_.end())
      return known->second;
    if (!tuple) return {};
    return {.fields = map_each(tuple->fields, [&](Expr field) { return storage_of(field); })};
  }

  Expr as_written(Expr value) {
    const Storage storage = storage_of(value);
    return differs(storage) ? rearranged(rewrite(value), storage) : rewrite(value);
  }

  FunctionRef<DesiredLayouts(const Call*)> desired_for_;
  bool is_converting_ = false;
  std::unordered_map<const Var*, Storage> stored_;
};

}  // namespace

Module convert_layout(const Module& module, PassContext& context,
                      FunctionRef<DesiredLayouts(const Call*)> desired_for) {
  return LayoutRewriter(module, context, desired_for).rewrite_module();
}

}  // namespace relax::passes

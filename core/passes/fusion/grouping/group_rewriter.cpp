#include "core/passes/fusion/grouping/group_rewriter.h"

#include <map>

#include "core/ir/function_attrs.h"
#include "core/ir/structural_key.h"

namespace relax::fusion {

Module GroupRewriter::group_module() {
  for (const std::string_view name : module().names()) {
    const auto* function = module().find_as<Function>(name);
    if (function && !function->attrs.is_set(primitive_attr) && !function->attrs.has(codegen_attr))
      group_function(name);
  }
  return finish();
}

void GroupRewriter::group_function(std::string_view name) {
  name_at_hand = name;
  function_ = module().find_as<Function>(name);
  update_function(name, rewrite_function(function_));
}

Expr GroupRewriter::rewrite_scope(const Seq* seq) {
  const ScopedValue innermost(scope_at_hand_, seq);
  return Rewriter::rewrite_scope(seq);
}

void GroupRewriter::rewrite_block(const BindingBlock& block) {
  if (block.is_dataflow && (groups_inner_blocks || scope_at_hand_ == function_->body)) {
    group_block(block);
  } else {
    Rewriter::rewrite_block(block);
  }
}

void GroupRewriter::note_wrong_order(const BindingBlock& block,
                                     const std::vector<Dependencies>& dependencies,
                                     const Positions& labels) {
  const auto waits = [](const Dependencies& needs) { return !needs.awaited.empty(); };
  if (std::ranges::none_of(dependencies, waits)) return;
  const auto groups = schedule_groups(block, operands_only(dependencies), labels);
  if (!groups) return;
  std::vector<int64_t> ranks(labels.size());
  int64_t rank = 0;
  for (const Group& group : *groups) {
    for (const size_t member : group.members) ranks[member] = rank++;
  }
  note_broken_waits(
      block, dependencies, [&](size_t position) { return ranks[position]; }, aliasing());
}

void GroupRewriter::note_other_constants(const BindingBlock& block, const Group& group, Attrs attrs,
                                         const Outlined& outlined, const GlobalVar* callee) {
  const Outlined general = outline(block, group, attrs, /*keeps_constants=*/false);
  if (general.arguments.size() == outlined.arguments.size()) return;
  std::string key = structural_key(general.function);
  for (const Expr argument : general.arguments) key += argument->as<Constant>() ? 'c' : 'v';
  if (first_with_form_.try_emplace(key, callee->name).first->second != callee->name)
    tvm_differs("calls the function of an earlier match here, whose constants have other values");
}

void GroupRewriter::call_group(const BindingBlock& block, Group group, Attrs attrs) {
  if (group.outputs.empty()) {
    const auto writer = std::ranges::find_if(group.members, [&](size_t member) {
      return aliasing().has_visible_write(block.bindings[member].var);
    });
    if (writer == group.members.end()) return;
    aliasing().tvm_differs(block.bindings[*writer].origins,
                           "drops this call, although the tensor that it overwrites is needed");
    group.outputs = {*writer};
  }
  Origins merged;
  for (const size_t member : group.members) merged = merge(merged, block.bindings[member].origins);
  const ScopedValue where(origins, merged);

  const auto bind = [&](size_t output, Expr value) {
    const Var* var = block.bindings[output].var;
    replace(var, var->is_dataflow ? emit(value) : emit_output(value));
  };
  located(origins, [&] {
    const Outlined outlined = outline(block, group, attrs, keeps_constants);
    const GlobalVar* callee = add_function(outlined.function, outlined.name_hint);
    if (keeps_constants) note_other_constants(block, group, attrs, outlined, callee);
    const Call* call = call_function(
        callee, map_each(outlined.arguments, [&](Expr argument) { return rewrite(argument); }));
    if (group.outputs.size() == 1) {
      bind(group.outputs[0], call);
      return;
    }
    // The block's outputs come first.
    if (!block.bindings[group.outputs[0]].var->is_dataflow)
      tvm_differs(
          "leaves ", block.bindings[group.outputs[0]].var->name,
          " undefined: it is an output of its block, and one of several results of a group");
    const Var* results = emit(call);
    std::map<size_t, size_t> fields;  // By output, so that they are read in the block's order.
    for (size_t i = 0; i < group.outputs.size(); ++i) fields[group.outputs[i]] = i;
    for (const auto& [output, field] : fields) bind(output, tuple_item(results, field));
  });
}

}  // namespace relax::fusion

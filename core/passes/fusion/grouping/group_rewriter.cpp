#include "core/passes/fusion/grouping/group_rewriter.h"

#include <map>

#include "core/ir/function_attrs.h"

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

void GroupRewriter::call_group(const BindingBlock& block, const Group& group, Attrs attrs) {
  if (group.outputs.empty()) return;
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
    const Call* call = call_function(
        callee, map_each(outlined.arguments, [&](Expr argument) { return rewrite(argument); }));
    if (group.outputs.size() == 1) {
      bind(group.outputs[0], call);
      return;
    }
    const Var* results = emit(call);
    std::map<size_t, size_t> fields;  // By output, so that they are read in the block's order.
    for (size_t i = 0; i < group.outputs.size(); ++i) fields[group.outputs[i]] = i;
    for (const auto& [output, field] : fields) bind(output, tuple_item(results, field));
  });
}

}  // namespace relax::fusion

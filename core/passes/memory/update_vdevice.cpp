// Puts another device in the place of one that the module declares.
//
//   "vdevice": [I.vdevice("cuda")]               "vdevice": [I.vdevice("metal")]
//   x: R.Tensor(..., vdevice="cuda:0")     =>     x: R.Tensor(..., vdevice="metal:0")
//
// A type names a device by its kind and its rank among those of that kind, so the names of the
// other devices may shift too. Nothing else changes, and nothing is inferred again.

#include "core/ir/module_walk.h"
#include "core/ops/runtime.h"
#include "core/passes/memory/memory.h"
#include "core/support/scoped_map.h"

namespace relax::passes {
namespace {

class DeviceRenamer {
 public:
  Expr rename(Expr expr) {
    const auto each = [&](Exprs parts) {
      return rewrite_each(parts, [&](Expr part) { return rename(part); });
    };
    if (const auto* var = expr->as<Var>()) return rename_var(var);
    if (const auto* global = expr->as<GlobalVar>()) return retyped(*global);
    if (const auto* tuple = expr->as<Tuple>()) return tuple_expr(each(tuple->fields));
    if (const auto* item = expr->as<TupleItem>())
      return retyped(TupleItem{item->sinfo, rename(item->tuple), item->index});
    if (const auto* branch = expr->as<If>()) {
      return retyped(If{branch->sinfo, rename(branch->condition), rename_seq(branch->then_branch),
                        rename_seq(branch->else_branch)});
    }
    if (const auto* function = expr->as<Function>()) {
      Function copy = *function;
      copy.params = rewrite_each(copy.params, [&](const Var* param) { return rename_var(param); });
      copy.body = rename_seq(copy.body);
      return retyped(copy);
    }
    if (const auto* call = expr->as<Call>()) {
      Call copy = *call;
      if (copy.callee) copy.callee = rename(copy.callee);
      copy.args = each(copy.args);
      copy.sinfo_args =
          rewrite_each(copy.sinfo_args, [&](StructInfo type) { return rename_type(type); });
      if (copy.op == &ops::to_vdevice)
        copy.attrs = {{"dst_vdevice", rename_type(copy.sinfo)->vdevice}};
      return retyped(copy);
    }
    return expr;
  }

  std::unordered_map<std::string_view, Name> names;

 private:
  StructInfo rename_type(StructInfo type) const {
    return rewrite_types(type, [&](StructInfo part) {
      StructInfoNode node = *part;
      node.vdevice = value_or(names, part->vdevice, part->vdevice);
      return node.vdevice == part->vdevice ? part : make_sinfo(node);
    });
  }

  template <typename Node>
  const Node* retyped(Node node) const {
    node.sinfo = rename_type(node.sinfo);
    return make(node);
  }

  const Var* rename_var(const Var* var) {
    const Var*& renamed = vars_[var];
    if (!renamed) renamed = rename_type(var->sinfo) == var->sinfo ? var : retyped(*var);
    return renamed;
  }

  const Seq* rename_seq(const Seq* seq) {
    const auto rename_binding = [&](const Binding& binding) {
      return Binding{rename_var(binding.var), rename(binding.value),
                     binding.cast ? rename_type(binding.cast) : nullptr, binding.origins};
    };
    const auto blocks = rewrite_each(seq->blocks, [&](const BindingBlock& block) {
      return BindingBlock{block.is_dataflow, rewrite_each(block.bindings, rename_binding)};
    });
    return retyped(Seq{seq->sinfo, blocks, rename(seq->result)});
  }

  std::unordered_map<const Var*, const Var*> vars_;
};

}  // namespace

Module update_vdevice(const Module& module, const VDevice& device, int64_t index,
                      FaultNotes notes) {
  const std::vector<VDevice> before = declared_vdevices(module.global_infos);
  if (index < 0 || index >= std::ssize(before)) {
    fail("there is no device ", index, " to replace: the module declares ",
         counted(before.size(), "device"), ", counted from 0");
  }
  auto records = map_each(before, [](const VDevice& kept) { return Attr(kept.to_attr()); });
  records[static_cast<size_t>(index)] = device.to_attr();
  Module result = module;
  result.global_infos = module.global_infos.with("vdevice", List<Attr>(records));

  const std::vector<VDevice> after = declared_vdevices(result.global_infos);
  for_each_binding(module, [&](const Binding& binding) {
    const Call* move = as_call_of(ops::to_vdevice, binding.value);
    const auto position = static_cast<size_t>(index);
    if (move && move->sinfo->vdevice == before[position].name &&
        after[position].name != before[position].name)
      notes.tvm_differs(binding.origins, "leaves the old device in this R.to_vdevice");
  });
  DeviceRenamer renamer;
  for (size_t i = 0; i < before.size(); ++i) renamer.names[before[i].name] = after[i].name;
  for (const auto& [name, function] : module.functions())
    result.set(name, renamer.rename(function));
  return result;
}

}  // namespace relax::passes

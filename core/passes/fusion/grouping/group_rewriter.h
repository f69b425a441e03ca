#pragma once

#include "core/passes/fusion/grouping/outline.h"
#include "core/passes/pass_rewriter.h"

namespace relax::fusion {

// What the passes that group bindings have in common. Such a pass says which bindings belong
// together, and this puts calls of new functions in their place.
class GroupRewriter : public passes::PassRewriter {
 public:
  using PassRewriter::PassRewriter;

  // Takes the functions in the order of their names, and leaves those that are groups already or
  // belong to a back end.
  Module group_module();

 protected:
  void group_function(std::string_view name);

  // Emits a dataflow block by `rewrite_located` and `call_group`.
  virtual void group_block(const BindingBlock& block) = 0;

  // Says where the order that TVM gives the groups of these `labels` is wrong.
  void note_wrong_order(const BindingBlock& block, const std::vector<Dependencies>& dependencies,
                        const Positions& labels);

  // Emits a call in place of `group`; nothing if no one needs what the group does.
  void call_group(const BindingBlock& block, Group group, Attrs attrs);

  void rewrite_block(const BindingBlock& block) override;
  Expr rewrite_scope(const Seq* seq) override;

  bool groups_inner_blocks = false;  // Those in branches and local functions too.
  bool keeps_constants = false;      // See `outline`.

 private:
  void note_other_constants(const BindingBlock& block, const Group& group, Attrs attrs,
                            const Outlined& outlined, const GlobalVar* callee);

  std::unordered_map<std::string, Name> first_with_form_;  // Whatever its constants are.
  const Function* function_ = nullptr;
  const Seq* scope_at_hand_ = nullptr;
};

}  // namespace relax::fusion

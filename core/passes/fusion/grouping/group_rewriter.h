#pragma once

#include "core/builder/rewriter.h"
#include "core/passes/fusion/grouping/outline.h"

namespace relax::fusion {

// What the passes that group bindings have in common. Such a pass says which bindings belong
// together, and this puts calls of new functions in their place.
class GroupRewriter : public Rewriter {
 public:
  using Rewriter::Rewriter;

  // Takes the functions in the order of their names, and leaves those that are groups already or
  // belong to a back end.
  Module group_module();

 protected:
  void group_function(std::string_view name);

  // Emits a dataflow block by `rewrite_located` and `call_group`.
  virtual void group_block(const BindingBlock& block) = 0;

  // Emits a call in place of `group`; nothing if the group has no outputs.
  void call_group(const BindingBlock& block, const Group& group, Attrs attrs);

  void rewrite_block(const BindingBlock& block) override;
  Expr rewrite_scope(const Seq* seq) override;

  bool groups_inner_blocks = false;  // Those in branches and local functions too.
  bool keeps_constants = false;      // See `outline`.

 private:
  const Function* function_ = nullptr;
  const Seq* scope_at_hand_ = nullptr;
};

}  // namespace relax::fusion

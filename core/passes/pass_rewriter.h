// A rewriter that can say what it declines to do.
#pragma once

#include "core/analysis/aliasing/aliasing.h"
#include "core/builder/rewriter.h"
#include "core/passes/pass.h"

namespace relax::passes {

class PassRewriter : public Rewriter {
 public:
  PassRewriter(const Module& module, PassContext& context) : Rewriter(module), context_(context) {}

 protected:
  // Each is about the binding that is being rewritten.
  template <typename... Parts>
  void remark(const Parts&... parts) {
    context_.remark(origins, cat(parts...));
  }
  template <typename... Parts>
  void warn(const Parts&... parts) {
    context_.warn(origins, cat(parts...));
  }
  template <typename... Parts>
  void tvm_differs(const Parts&... parts) {
    context_.tvm_differs(origins, cat(parts...));
  }

  ModuleMemory& memory() { return memory_; }
  // That of the function at hand, as it was before the pass.
  Aliasing& aliasing();

  // `value`, which is to replace the call in `binding`. Where it or a field of it is a tensor that
  // exists already, and an in-place call could tell that from the call's new one, it is copied.
  Expr kept_apart(const Binding& binding, Expr value);

  PassContext& context_;

 private:
  ModuleMemory memory_{module(), context_};
  std::optional<Aliasing> aliasing_;
  Name analysed_;
};

// As `rewrite_values`, for a change that may give an operand in the place of a new tensor.
Module rewrite_values_apart(const Module& module, PassContext& context,
                            FunctionRef<Expr(Expr value, Builder&)> change,
                            const Sweep& sweep = {});

// A call that gives the elements of `tensor` in new memory.
Expr copy_of(Expr tensor);

}  // namespace relax::passes

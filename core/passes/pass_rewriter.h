// A rewriter that can say what it declines to do.
#pragma once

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

  PassContext& context_;
};

}  // namespace relax::passes

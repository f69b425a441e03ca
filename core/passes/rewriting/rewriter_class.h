// Passes that are written in TVMScript, as a class with the decorator @R.rewriter.
#pragma once

#include "core/passes/pass.h"

namespace relax::passes {

struct RewriterClass {
  Name name;
  // Has the functions `pattern` and `replacement`, and any that the replacement calls.
  Module functions;
};

// Fails unless the class has the two functions, with one signature, and its pattern is one.
void check_rewriter(const RewriterClass& rewriter);

// Where several match one binding, the first is used.
Module apply_rewriters(const Module& module, PassContext& context,
                       const std::vector<RewriterClass>& rewriters);

// The `transform` of such a pass, from which its rewriters can be had again.
struct Rewriting {
  Module operator()(const Module& module, PassContext& context) const {
    return apply_rewriters(module, context,
                           map_each(rewriters, [](const auto& each) { return *each; }));
  }

  std::vector<std::shared_ptr<const RewriterClass>> rewriters;
};

}  // namespace relax::passes

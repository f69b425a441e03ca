// The `def`s and classes of pipeline text, which stand for kernels and for passes. Each sees the
// names that `pipeline` has so far.
#pragma once

#include "core/passes/table.h"
#include "core/script/read/evaluator.h"

namespace relax {

// The kernel that a @T.prim_func definition stands for.
script::Value read_definition(const script::Evaluator& pipeline, const python::Statement& def);

// The pass that an @R.rewriter class stands for.
std::unique_ptr<Object> read_rewriter(const script::Evaluator& pipeline,
                                      const python::Statement& definition);

// A pattern or a rewriter, from `Evaluator::use_object` on one. Null for any other owner.
std::unique_ptr<Object> derive_object(script::Evaluator& pipeline, const script::Value& owner,
                                      script::Arguments& arguments);

}  // namespace relax

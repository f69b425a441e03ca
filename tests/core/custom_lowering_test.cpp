#include <gtest/gtest.h>

#include "core/builder/builder.h"
#include "core/ops/registry.h"
#include "core/passes/lowering/lowering.h"
#include "core/script/script.h"

namespace relax {
namespace {

class CustomLowering : public testing::Test {
 protected:
  // A function of `x` with one dataflow block, whose output is `y`.
  static std::string lowered(const std::vector<std::string>& bindings,
                             const passes::LegalizeMap& custom = {},
                             const std::vector<std::string>& skip_ops = {}) {
    std::string text =
        "@R.function\ndef main(x: R.Tensor((4,), 'float32')):\n    with R.dataflow():\n";
    for (const std::string& binding : bindings) text += cat("        ", binding, "\n");
    text += "        R.output(y)\n    return y\n";
    PassContext context;
    const Module module = script::read_module(text);
    return script::print_module(passes::legalize_ops(module, context, skip_ops, false, custom))
        .text;
  }

 private:
  Arena arena_;
  ArenaScope scope_{arena_};
};

Expr as_sum_with_negative(const Call* call, Builder& builder) {
  const Expr negative = builder.emit(call_op(op_named("negative"), {call->args[1]}));
  return call_op(op_named("add"), {call->args[0], negative});
}

TEST_F(CustomLowering, WhatTheCallbackEmitsAndGivesIsLoweredInTurn) {
  EXPECT_EQ(lowered({"y = R.subtract(x, x)"}, {{"relax.subtract", as_sum_with_negative}}),
            lowered({"lv = R.negative(x)", "y = R.add(x, lv)"}));
}

TEST_F(CustomLowering, ACallbackMayCallItsOwnOperator) {
  const auto twice = [](const Call* call, Builder&) -> Expr {
    return call_op(*call->op, {call_op(*call->op, call->args)});
  };
  EXPECT_EQ(lowered({"y = R.abs(x)"}, {{"relax.abs", twice}}), lowered({"y = R.abs(R.abs(x))"}));
}

TEST_F(CustomLowering, GivingTheCallBackLeavesIt) {
  const auto leave = [](const Call* call, Builder&) -> Expr { return call; };
  EXPECT_EQ(lowered({"y = R.exp(R.abs(x))"}, {{"relax.abs", leave}}),
            lowered({"y = R.exp(R.abs(x))"}, {}, {"relax.abs"}));
}

TEST_F(CustomLowering, AnUnknownOperatorIsRefused) {
  EXPECT_THROW(lowered({"y = R.abs(x)"}, {{"subtract", as_sum_with_negative}}), Diagnostic);
}

}  // namespace
}  // namespace relax

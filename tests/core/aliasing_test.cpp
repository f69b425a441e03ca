// Passes beside in-place calls. Each example is the body of `main(x, y)`, in which $T is the type of
// both and INC(a) adds 1 to `a` in place. Where TVM's result is wrong, ours must keep the values and
// say so; where it is right, the pass must do its work as TVM's does.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <regex>

#include "core/analysis/dependencies.h"
#include "core/analysis/well_formed.h"
#include "core/builder/builder.h"
#include "core/driver/check.h"
#include "core/driver/report.h"
#include "core/script/script.h"

namespace relax {
namespace {

struct Example {
  std::string name;
  std::string passes;
  std::string body;  // A dataflow block whose output is `o`, unless it has a `return`.
  std::string helpers{};
};

const std::string increment = R"(@T.prim_func(private=True, s_tir=True)
def inc(A: T.Buffer((T.int64(4), T.int64(4)), "float32")):
    for i, j in T.grid(T.int64(4), T.int64(4)):
        with T.sblock("inc"):
            vi, vj = T.axis.remap("SS", [i, j])
            A[vi, vj] = A[vi, vj] + T.float32(1)
)";

const std::string bump = R"(@R.function(private=True)
def bump(p: $T):
    cls = Module
    return INC(p))";

std::string indented(const std::string& text) {
  return "    " + std::regex_replace(text, std::regex("\n"), "\n    ");
}

std::string spelled_out(std::string text) {
  text =
      std::regex_replace(text, std::regex(R"(INC\((\w+)\))"),
                         "R.call_tir_inplace(cls.inc, ($1,), inplace_indices=[0], out_sinfo=$$T)");
  return std::regex_replace(text, std::regex(R"(\$T)"), R"(R.Tensor((4, 4), "float32"))");
}

// `y` is a weight.
std::string module_of(const Example& example) {
  const std::string body =
      example.body.find("return") != std::string::npos
          ? example.body
          : cat("with R.dataflow():\n", indented(example.body + "\nR.output(o)"), "\nreturn o");
  const std::string main = cat("@R.function\ndef main(x: $T, y: $T):\n",
                               indented("R.func_attr({\"num_input\": 1})\ncls = Module\n" + body));
  return spelled_out(cat("@I.ir_module\nclass Module:\n",
                         indented(cat(increment, example.helpers, "\n", main)), "\n"));
}

// Gives whether a step says that TVM differs.
bool run_and_check(const Example& example, bool must_change) {
  const Run run(module_of(example), spelled_out(example.passes));
  EXPECT_TRUE(run.succeeded());
  const ValueCheck check = check_values(run);
  if (!run.succeeded() || check.error) {
    ADD_FAILURE() << "it does not run";
    return false;
  }
  bool has_note = false;
  for (size_t i = 0; i < run.steps().size(); ++i) {
    const Step& step = run.steps()[i];
    SCOPED_TRACE(step.name);
    EXPECT_EQ(check.states[i + 1].verdict, CheckedState::Verdict::Same)
        << check.states[i + 1].reason;
    EXPECT_FALSE(find_ill_formed(run.module(i + 1)));
    for (const Diagnostic& note : step.diagnostics) has_note |= note.code == codes::tvm_differs;
  }
  if (must_change) {
    EXPECT_EQ(run.steps().back().status, Step::Status::Changed);
  }
  return has_note;
}

const std::string cancel_negations = R"(@R.rewriter
class Cancel:
    @R.function
    def pattern(a: $T):
        return R.negative(R.negative(a))
    @R.function
    def replacement(a: $T):
        return a
Cancel)";

const std::vector<Example> wrong_in_tvm{
    {"merge_through_tuple", "EliminateCommonSubexpr()",
     "a = R.sin(x)\n"
     "b = R.sin(x)\n"
     "t = (y, b)\n"
     "v = t[1]\n"
     "c = INC(v)\n"
     "o = R.add(a, c)"},
    {"merge_through_view", "EliminateCommonSubexpr()",
     "a = R.sin(x)\n"
     "b = R.sin(x)\n"
     "v = R.memory.view(a)\n"
     "c = INC(v)\n"
     "o = R.add(b, c)"},
    {"merge_through_callee", "EliminateCommonSubexpr()",
     "a = R.sin(x)\n"
     "b = R.sin(x)\n"
     "c = cls.bump(a)\n"
     "o = R.add(b, c)",
     bump},
    {"merge_across_write_of_operand", "EliminateCommonSubexpr()",
     "z = R.cos(x)\n"
     "a = R.sin(z)\n"
     "c = INC(z)\n"
     "b = R.sin(z)\n"
     "o = R.add(a, b)"},
    {"merge_two_writes", "EliminateCommonSubexpr()",
     "z = R.cos(x)\n"
     "a = INC(z)\n"
     "b = INC(z)\n"
     "o = R.add(a, b)"},
    {"merge_results_that_caller_overwrites", "EliminateCommonSubexpr()",
     "t = cls.both(x)\n"
     "a = t[0]\n"
     "c = INC(a)\n"
     "o = R.add(c, t[1])",
     "@R.function(private=True)\n"
     "def both(p: $T):\n"
     "    return (R.sin(p), R.sin(p))"},
    {"merge_with_aliased_parameters", "EliminateCommonSubexpr()",
     "z = R.cos(x)\n"
     "o = cls.twice(z, z)",
     "@R.function(private=True)\n"
     "def twice(p: $T, q: $T):\n"
     "    cls = Module\n"
     "    a = R.sin(q)\n"
     "    c = INC(p)\n"
     "    return R.add(a, R.sin(q))"},
    {"merge_through_closure", "EliminateCommonSubexpr()",
     "a = R.sin(x)\n"
     "b = R.sin(x)\n"
     "@R.function\n"
     "def g(p: $T) -> $T:\n"
     "    return INC(a)\n"
     "c = g(y)\n"
     "return R.add(b, c)"},
    {"merge_through_branch", "EliminateCommonSubexpr()",
     "a = R.sin(x)\n"
     "b = R.sin(x)\n"
     "if R.prim_value(True):\n"
     "    v = a\n"
     "else:\n"
     "    v = y\n"
     "c = INC(v)\n"
     "return R.add(b, c)"},
    {"merge_behind_hidden_callee", "ApplyPassToFunction(EliminateCommonSubexpr(), 'main')",
     "a = R.sin(x)\n"
     "b = R.sin(x)\n"
     "c = cls.bump(a)\n"
     "o = R.add(b, c)",
     bump},
    {"drop_write_that_is_read", "DeadCodeElimination()",
     "a = R.sin(x)\n"
     "c = INC(a)\n"
     "o = R.exp(a)"},
    {"drop_write_in_callee", "DeadCodeElimination()",
     "a = R.sin(x)\n"
     "c = cls.bump(a)\n"
     "o = R.exp(a)",
     bump},
    {"fold_what_is_overwritten", "FoldConstant()",
     "a = R.ones((4, 4), 'float32')\n"
     "b = INC(a)\n"
     "o = R.add(b, x)"},
    {"fold_what_caller_overwrites", "FoldConstant()",
     "a = cls.ones()\n"
     "b = INC(a)\n"
     "o = R.add(b, cls.ones())",
     "@R.function(private=True)\n"
     "def ones():\n"
     "    with R.dataflow():\n"
     "        a = R.ones((4, 4), 'float32')\n"
     "        R.output(a)\n"
     "    return a"},
    {"lower_to_constant",
     "DataflowUseInplaceCalls()\n"
     "LegalizeOps()",
     "a = R.arange(0.0, 4.0, 1.0, 'float32')\n"
     "o = R.add(R.sum(x, axis=[0]), a)"},
    {"decompose_to_operand",
     "DataflowUseInplaceCalls()\n"
     "DecomposeOpsForInference()",
     "m = R.sum(y, axis=[0])\n"
     "v = R.exp(m)\n"
     "t = R.nn.batch_norm(x, m, m, m, v, axis=1, training=False)\n"
     "k = t[1]\n"
     "a = R.add(v, k)\n"
     "o = R.concat((a, m))"},
    {"sort_reader_above_write", "TopologicalSort('breadth-first', 'from-inputs')",
     "a = R.sin(x)\n"
     "v = R.memory.view(a)\n"
     "c = INC(v)\n"
     "d = R.exp(a)\n"
     "o = R.add(c, d)"},
    {"fuse_callee_above_reader",
     "LegalizeOps()\n"
     "AnnotateTIROpPattern()\n"
     "FuseOps()\n"
     "FuseTIR()",
     "a = R.sin(x)\n"
     "b = R.tanh(a)\n"
     "c = cls.bump(a)\n"
     "o = R.add(c, b)",
     bump},
    {"fuse_away_unused_write",
     "LegalizeOps()\n"
     "AnnotateTIROpPattern()\n"
     "FuseOps()\n"
     "FuseTIR()",
     "a = R.sin(x)\n"
     "v = R.memory.view(a)\n"
     "c = INC(v)\n"
     "d = R.exp(c)\n"
     "o = R.cos(a)"},
    {"move_into_cast", "CanonicalizeBindings()",
     "z = R.cos(x)\n"
     "a = R.concat((z, z))\n"
     "c = cls.bump(z)\n"
     "o = R.match_cast(a, R.Tensor(ndim=2))",
     bump},
    {"view_is_overwritten",
     "LegalizeOps()\n"
     "RewriteDataflowReshape()\n"
     "get_pipeline('default_build')",
     "z = R.sin(x)\n"
     "a = R.astype(z, 'float32')\n"
     "b = INC(a)\n"
     "o = R.add(b, z)"},
    {"source_of_view_is_overwritten",
     "LegalizeOps()\n"
     "RewriteDataflowReshape()\n"
     "get_pipeline('default_build')",
     "z = R.sin(x)\n"
     "a = R.reshape(z, (16,))\n"
     "b = INC(z)\n"
     "o = R.add(R.flatten(b), a)"},
    {"view_of_view_is_overwritten",
     "LegalizeOps()\n"
     "RewriteDataflowReshape()\n"
     "get_pipeline('default_build')",
     "z = R.sin(x)\n"
     "a = R.flatten(z)\n"
     "k = R.reshape(a, (4, 4))\n"
     "b = INC(k)\n"
     "o = R.add(b, z)"},
    {"idle_reshape_is_overwritten", "RemoveRedundantReshape()",
     "z = R.sin(x)\n"
     "a = R.reshape(z, (4, 4))\n"
     "b = INC(a)\n"
     "o = R.add(b, z)"},
    {"reshapes_around_write", "RemoveRedundantReshape()",
     "z = R.sin(x)\n"
     "a = R.reshape(z, (16,))\n"
     "b = INC(z)\n"
     "o = (R.reshape(a, (2, 8)), b)"},
    {"expand_around_write", "ExpandMatmulOfSum()",
     "z = R.sin(x)\n"
     "s = R.add(z, y)\n"
     "c = INC(z)\n"
     "o = R.matmul(c, s)"},
    {"combine_around_write", "CombineParallelMatmul()",
     "z = R.sin(x)\n"
     "u = R.cos(y)\n"
     "a = R.matmul(z, y)\n"
     "c = INC(z)\n"
     "b = R.matmul(z, u)\n"
     "o = (a, b, c)"},
    {"transpose_around_write", "FuseTransposeMatmul()",
     "z = R.sin(x)\n"
     "t = R.permute_dims(z)\n"
     "c = INC(z)\n"
     "o = R.matmul(c, t)"},
    {"rewrite_to_its_input", cancel_negations,
     "z = R.sin(x)\n"
     "a = R.negative(R.negative(z))\n"
     "b = INC(a)\n"
     "o = R.add(b, z)"},
    {"lift_what_is_overwritten",
     "DataflowUseInplaceCalls()\n"
     "LiftTransformParams()",
     "w = R.sin(y)\n"
     "a = R.add(w, x)\n"
     "o = R.tanh(a)"},
    {"lift_write_of_weight", "LiftTransformParams()",
     "w = INC(y)\n"
     "o = R.add(w, x)"},
    {"lift_write_above_reader", "LiftTransformParams()",
     "w = R.sin(y)\n"
     "a = R.add(w, x)\n"
     "v = INC(w)\n"
     "o = R.add(a, v)"},
    {"overwrite_through_tuple", "DataflowUseInplaceCalls()",
     "a = R.sin(x)\n"
     "t = (a, y)\n"
     "b = R.add(a, x)\n"
     "o = R.concat((t[0], b))"},
    {"overwrite_marked_value", "DataflowUseInplaceCalls()",
     "z = R.sin(x)\n"
     "a = R.builtin.stop_lift_params(z)\n"
     "b = R.add(a, y)\n"
     "o = R.concat((b, z))"},
    {"overwrite_again", "DataflowUseInplaceCalls()",
     "a = INC(x)\n"
     "b = R.add(a, y)\n"
     "o = R.concat((b, x))"},
    {"overwrite_constant_of_callee", "DataflowUseInplaceCalls()",
     "a = cls.half()\n"
     "o = R.add(R.sum(x), a)",
     "@R.function(private=True)\n"
     "def half():\n"
     "    return R.const(0.5)"},
    {"convert_what_is_overwritten", "ToMixedPrecision()",
     "a = R.matmul(x, y)\n"
     "b = cls.bump(a)\n"
     "o = R.add(a, b)",
     bump},
    {"reuse_under_cast",
     "LegalizeOps()\n"
     "ToNonDataflow()\n"
     "RemovePurityChecking()\n"
     "CallTIRRewrite()\n"
     "StaticPlanBlockMemory()",
     "a = R.sin(x)\n"
     "m = R.match_cast(a, $T)\n"
     "b = R.cos(y)\n"
     "o = R.add(m, R.cos(b))"},
    {"reuse_under_external_result",
     "LegalizeOps()\n"
     "ToNonDataflow()\n"
     "RemovePurityChecking()\n"
     "CallTIRRewrite()\n"
     "StaticPlanBlockMemory()",
     "a = R.sin(x)\n"
     "m = R.call_pure_packed('vm.builtin.copy', a, sinfo_args=$T)\n"
     "b = R.cos(y)\n"
     "o = R.add(m, R.cos(b))"},
};

const std::vector<Example> right_in_tvm{
    {"merge_before_write", "EliminateCommonSubexpr()",
     "a = R.sin(x)\n"
     "b = R.sin(x)\n"
     "d = R.exp(b)\n"
     "c = INC(a)\n"
     "o = R.add(d, c)"},
    {"merge_beside_other_field", "EliminateCommonSubexpr()",
     "a = R.sin(x)\n"
     "b = R.sin(x)\n"
     "t = (a, R.cos(y))\n"
     "v = t[1]\n"
     "c = INC(v)\n"
     "o = R.add(b, c)"},
    {"drop_write_that_no_one_reads", "DeadCodeElimination()",
     "a = R.sin(x)\n"
     "o = R.exp(a)\n"
     "c = INC(a)"},
    {"fold_beside_write", "FoldConstant()",
     "a = R.ones((4, 4), 'float32')\n"
     "b = R.add(a, x)\n"
     "o = INC(b)"},
    {"view_of_spent_source",
     "LegalizeOps()\n"
     "RewriteDataflowReshape()\n"
     "get_pipeline('default_build')",
     "z = R.sin(x)\n"
     "a = R.astype(z, 'float32')\n"
     "o = R.exp(INC(a))"},
    {"reshapes_of_in_place_result", "RemoveRedundantReshape()",
     "z = INC(x)\n"
     "a = R.reshape(z, (16,))\n"
     "o = R.reshape(a, (2, 8))"},
    {"combine_before_write", "CombineParallelMatmul()",
     "z = R.sin(x)\n"
     "u = R.cos(y)\n"
     "a = R.matmul(z, y)\n"
     "b = R.matmul(z, u)\n"
     "c = INC(z)\n"
     "o = (a, b, c)"},
    {"rewrite_to_spent_input", cancel_negations,
     "z = R.sin(x)\n"
     "a = R.negative(R.negative(z))\n"
     "o = INC(a)"},
    {"lift_with_its_write", "LiftTransformParams()",
     "w = R.sin(y)\n"
     "v = INC(w)\n"
     "o = R.add(v, x)"},
};

TEST(Aliasing, WhereTvmIsWrongTheValuesAreKeptWithANote) {
  for (const Example& example : wrong_in_tvm) {
    SCOPED_TRACE(example.name);
    EXPECT_TRUE(run_and_check(example, /*must_change=*/false));
  }
}

TEST(Aliasing, WhereTvmIsRightThePassGoesAheadWithoutOne) {
  for (const Example& example : right_in_tvm) {
    SCOPED_TRACE(example.name);
    EXPECT_FALSE(run_and_check(example, /*must_change=*/true));
  }
}

std::string refusal_of(const Example& example) {
  const Run run(module_of(example), spelled_out(example.passes));
  return run.succeeded() ? "" : run.steps().back().diagnostics.back().message;
}

TEST(Aliasing, AReshapeDoesNotBecomeAViewOfWhatIsOverwritten) {
  const std::string body = "a = R.sin(x)\nv = R.reshape(a, (4, 4))\nc = INC(a)\no = R.add(v, c)";
  for (const char* pass :
       {"StaticPlanBlockMemory()", "LowerAllocTensor()", "LowerRuntimeBuiltin()"})
    EXPECT_THAT(refusal_of({"", pass, body}), testing::HasSubstr("run LegalizeOps first")) << pass;
}

TEST(Aliasing, AFusedGroupKeepsAKernelsWriteToItsInput) {
  const Example example{"", "FuseTIR()", "a = R.sin(x)\nb = cls.group(a)\no = R.add(a, b)",
                        R"(@T.prim_func(private=True, s_tir=True)
def spoil(A: T.Buffer((4, 4), "float32"), B: T.Buffer((4, 4), "float32")):
    for i, j in T.grid(4, 4):
        with T.sblock("spoil"):
            vi, vj = T.axis.remap("SS", [i, j])
            B[vi, vj] = A[vi, vj]
            A[vi, vj] = A[vi, vj] * T.float32(2)
@R.function(private=True)
def group(p: $T):
    R.func_attr({"Primitive": True})
    cls = Module
    q = R.call_tir(cls.spoil, (p,), out_sinfo=$T)
    return p)"};
  run_and_check(example, /*must_change=*/true);
}

// With `between` after a product, and `q` to be summed.
Example differentiated(const std::string& between) {
  return {"", R"(Gradient("main", ["y"]))",
          cat("s = R.sin(x)\na = R.grad.no_grad(s)\np = R.multiply(a, y)\n", between,
              "\no = R.sum(q)")};
}

TEST(Aliasing, AGradientIsMadeOfTheValuesThatTheForwardPassRead) {
  const auto report_on = [](const Example& example) {
    return run_and_report({"module", module_of(example)}, {"passes", example.passes},
                          {.execute = ExecuteOptions{.entry = "main_adjoint"}});
  };
  const auto gradient_in = [](const Report& report) {
    return report.module.substr(report.module.find("result[1]"));
  };
  const Report plain = report_on(differentiated("q = p"));
  const Report overwriting =
      report_on(differentiated("b = INC(a)\nc = R.grad.no_grad(b)\nq = R.add(p, c)"));
  EXPECT_EQ(gradient_in(overwriting), gradient_in(plain));
  EXPECT_THAT(overwriting.messages, testing::HasSubstr("from a after an in-place call"));
}

TEST(Aliasing, AGradientDoesNotGoThroughAnOverwrittenName) {
  EXPECT_THAT(refusal_of(differentiated("b = INC(p)\nq = R.add(p, p)")),
              testing::HasSubstr("p is read after"));
}

TEST(Aliasing, ABlockCanBeOrderedWithoutItsFunction) {
  const Module module = script::read_module(module_of(
      {.body = "a = R.sin(x)\nv = R.memory.view(a)\nb = R.exp(a)\nc = cls.bump(v)\no = R.add(a, b)",
       .helpers = bump}));
  const auto dependencies =
      find_dependencies(module.find_as<Function>("main")->body->blocks[0], Builder(module));
  EXPECT_THAT(dependencies[3].awaited, testing::ElementsAre(2));
  EXPECT_THAT(dependencies[4].awaited, testing::ElementsAre(3));
}

}  // namespace
}  // namespace relax

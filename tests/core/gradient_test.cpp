// Gradient's answers against finite differences, on seeded inputs.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <set>

#include "core/interp/random_inputs.h"
#include "core/interp/run_function.h"
#include "core/ir/walk.h"
#include "core/ops/registry.h"
#include "core/passes/training/training.h"
#include "core/script/script.h"

namespace relax {
namespace {

// `body` computes y from a and b, which have these shapes.
struct Program {
  std::string_view a;
  std::string_view b;
  std::string body;
};

// The sine gives each element of y a gradient of its own.
Module module_of(const Program& program) {
  return script::read_module(
      cat("@R.function\ndef main(a: R.Tensor((", program.a, "), 'float64'), b: R.Tensor((",
          program.b, "), 'float64')):\n", "    with R.dataflow():\n        ", program.body,
          "\n        loss = R.sum(R.sin(y))\n        R.output(loss)\n", "    return loss\n"));
}

double element(const interp::Array& array, size_t index) {
  return array.read().element(index)->float_value;
}

void set_element(const interp::Array& array, size_t index, double value) {
  std::memcpy(&array.storage->bytes[array.offset + index * sizeof value], &value, sizeof value);
}

struct Outcome {
  double error = 0;  // The largest; infinite for a gradient of the wrong shape.
  std::string warnings;
};

Outcome compare_with_differences(const Program& program) {
  const Module module = module_of(program);
  PassContext context;
  const Module differentiated = passes::gradient(module, context, "main", std::nullopt, 0);
  Outcome outcome;
  for (const Diagnostic& said : context.diagnostics) {
    if (said.severity == Severity::Warning) outcome.warnings += said.message;
  }

  Budget budget;
  std::string printed;
  interp::Runtime runtime{budget, printed};
  const auto inputs = interp::random_inputs(module.find_as<Function>("main"), {.seed = 7}, budget);
  const interp::Value both = interp::run_function(differentiated, "main_adjoint", inputs, runtime);
  constexpr double step = 1e-6;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const interp::Array& input = inputs[i].array();
    const interp::Array& gradient = both.fields()[1].fields()[i].array();
    if (gradient.shape != input.shape) return {INFINITY, outcome.warnings};
    for (size_t at = 0; at < input.read().size(); ++at) {
      const double middle = element(input, at);
      const auto loss_at = [&](double value) {
        set_element(input, at, value);
        return element(interp::run_function(module, "main", inputs, runtime).array(), 0);
      };
      const double above = loss_at(middle + step);
      const double slope = (above - loss_at(middle - step)) / (2 * step);
      set_element(input, at, middle);
      const double error = std::abs(slope - element(gradient, at));
      outcome.error = std::isnan(error) ? INFINITY : std::max(outcome.error, error);
    }
  }
  return outcome;
}

std::vector<Program> true_gradients() {
  std::vector<Program> programs = {
      {"2, 3", "3,", "y = R.log(R.exp(a) + R.exp(b))"},
      {"2, 3", "", "y = R.sqrt(R.exp(a))"},
      {"2, 1", "3,", "y = R.power(R.exp(a), b)"},
      {"2, 1", "3,", "y = R.divide(a, R.exp(b))"},
      {"2, 3", "2, 3", "y = R.where(R.less(a, b), a * a, b)"},
      {"2, 3", "", "y = R.astype(a, 'float64')"},
      {"2, 3", "",
       "y = a * R.ones_like(a) + R.zeros_like(a) + R.full_like(a, R.const(2, 'float64'))"},
      {"3,", "", "y = a * R.ones((3,), 'float64') + R.zeros((3,), 'float64')"},
      {"3,", "", "y = a * R.full((3,), R.const(2, 'float64'))"},
      {"3, 3", "", "y = R.triu(a, 1)"},
      {"2, 1", "", "y = R.broadcast_to(a, (2, 2, 3)) * b"},
      {"2, 3", "2,", "y = R.reshape(a, (3, 2)) * R.expand_dims(b, 0)"},
      {"2, 3, 2", "3,", "y = R.permute_dims(a, [-1, 0, 1]) * b"},
      {"2, 3", "2, 1", "y = R.concat((a, b, a), axis=-1)"},
      {"'n', 2", "'m', 2", "y = R.concat((a, b))"},
      {"2, 3", "", "y = R.concat((a,))"},
      {"2, 3", "", "t = R.split(a, [1], axis=1); y = t[0] * t[1]"},
      {"2,", "2,", "t = (a, (b, a)); u = t[1]; y = u[0] * u[1] + t[0] * t[1][0]"},
      {"2, 3", "", "y = R.take(a, R.const([2, 0, 2], 'int64'), axis=1)"},
      {"2, 3", "", "y = R.cumsum(a, axis=1)"},
      {"2, 3", "", "y = R.cumsum(a)"},
      {"2, 3", "3, 2", "y = R.matmul(a, b)"},
      {"3,", "3,", "y = R.matmul(a, b)"},
      {"3,", "2, 3, 2", "y = R.matmul(a, b)"},
      {"2, 2, 3", "3,", "y = R.matmul(a, b)"},
      {"2, 3", "4, 3", "y = R.matmul(a, R.permute_dims(b))"},
      {"3,", "3,", "y = R.nn.cross_entropy_with_logits(a, b)"},
      {"'n', 3", "'n', 3", "y = R.nn.cross_entropy_with_logits(a, b)"},
      {"2, 3", "", "y = R.nn.nll_loss(a, R.const([2, 0], 'int64'))"},
      {"1, 2, 4, 3", "2, 2, 2, 2", "y = R.nn.conv2d(a, b, padding=(1, 0, 0, 1))"},
      {"1, 1, 5, 6", "2, 1, 2, 2", "y = R.nn.conv2d(a, b, strides=(2, 3))"},
      {"2, 4, 2, 2", "2, 2, 1, 2", "y = R.nn.conv2d(a, b, groups=2)"},
      {"1, 1, 4, 4", "", "y = R.nn.max_pool2d(a, 2, strides=2, padding=1)"},
      {"1, 1, 4, 4", "", "y = R.nn.avg_pool2d(a, 3, padding=1)"},
      {"1, 2, 4, 1", "", "y = R.nn.max_pool2d(a, 2, strides=2, layout='NHWC')"},
      {"1, 1, 3, 4", "", "y = R.nn.avg_pool2d(a, 2, strides=2, ceil_mode=True)"},
      {"1, 1, 3, 4", "", "y = R.nn.avg_pool2d(a, 3, padding=1, count_include_pad=True)"},
      {"3, 3", "",
       "y = R.nn.nll_loss(a, R.const([2, 0, 1], 'int64'), R.const([1, 2, 3], 'float64'), "
       "ignore_index=1)"},
      {"2, 3", "", "y = R.nn.nll_loss(a, R.const([2, 0], 'int64'), reduction='none')"},
      {"2, 3", "", "c = R.match_cast(a, R.Tensor((2, 3), 'float64')); y = c * a"},
      {"3,", "3,",
       "s = R.grad.start_checkpoint(a); t = R.exp(s * b) * s; y = R.grad.end_checkpoint(t)"},
  };
  for (const char* name : {"abs", "cos", "negative", "sigmoid", "tanh", "nn.relu", "nn.silu",
                           "nn.softmax", "nn.log_softmax"})
    programs.push_back({"2, 3", "", cat("y = R.", name, "(a)")});
  for (const char* name : {"add", "subtract", "multiply", "maximum", "minimum"})
    programs.push_back({"2, 1", "3,", cat("y = R.", name, "(a, b)")});
  for (const char* name : {"equal", "not_equal", "less_equal", "greater", "greater_equal"})
    programs.push_back({"3,", "3,", cat("y = a * R.astype(R.", name, "(a, b), 'float64')")});
  for (const char* name : {"sum", "mean", "variance"}) {
    programs.push_back({"2, 3, 2", "", cat("y = R.", name, "(a, axis=[0, -1])")});
    programs.push_back({"'n', 2", "", cat("y = R.", name, "(a, axis=0, keepdims=True)")});
  }
  return programs;
}

TEST(Gradient, AgreesWithFiniteDifferences) {
  for (const Program& program : true_gradients()) {
    SCOPED_TRACE(program.body);
    try {
      const Outcome outcome = compare_with_differences(program);
      EXPECT_LT(outcome.error, 1e-6);
      EXPECT_EQ(outcome.warnings, "");
    } catch (const Diagnostic& error) {
      ADD_FAILURE() << error.message;
    }
  }
}

TEST(Gradient, IsTriedOnEveryOperatorThatHasOne) {
  // Its whole purpose is to differ from the true gradient.
  std::set<std::string_view> tried{"grad.no_grad"};
  for (const Program& program : true_gradients()) {
    for_each_expr(module_of(program).find("main"), [&](Expr part) {
      if (const auto* call = part->as<Call>()) tried.insert(call->op->name);
    });
  }
  for (const Op* op : all_ops()) EXPECT_TRUE(!op->gradient || tried.contains(op->name)) << op->name;
}

TEST(Gradient, WarnsWhereTvmsGradientIsNotTheTrueOne) {
  const Program programs[] = {
      {"2, 3", "3,", "y = R.where(R.less(a, b), a, b)"},
      {"3,", "", "y = a * R.full((3,), b)"},
      {"3,", "", "y = R.full_like(a, b)"},
      {"2, 3", "", "y = R.cumsum(a, axis=1, exclusive=True)"},
      {"2, 3", "3,", "y = R.nn.nll_loss(a, R.const([2, 0], 'int64'), R.exp(b))"},
      {"1, 1, 4, 4", "", "y = R.nn.avg_pool2d(a, 2, strides=3, dilation=2)"},
  };
  for (const Program& program : programs) {
    SCOPED_TRACE(program.body);
    const Outcome outcome = compare_with_differences(program);
    EXPECT_GT(outcome.error, 1e-3);
    EXPECT_THAT(outcome.warnings, testing::StartsWith("as in TVM, the gradient of R."));
  }
}

}  // namespace
}  // namespace relax

// Gradient's answers against finite differences, where values are shared, packed or made again.
// tests/operators has the gradient of each operator.

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "core/interp/random_inputs.h"
#include "core/interp/run_function.h"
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

// Infinite for a gradient of the wrong shape.
double largest_error(const Program& program) {
  const Module module = module_of(program);
  PassContext context;
  const Module differentiated = passes::gradient(module, context, "main", std::nullopt, 0);

  double largest = 0;
  Budget budget;
  std::string printed;
  interp::Runtime runtime{budget, printed};
  const auto inputs = interp::random_inputs(module.find_as<Function>("main"), {.seed = 7}, budget);
  const interp::Value both = interp::run_function(differentiated, "main_adjoint", inputs, runtime);
  constexpr double step = 1e-6;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const interp::Array& input = inputs[i].array();
    const interp::Array& gradient = both.fields()[1].fields()[i].array();
    if (gradient.shape != input.shape) return INFINITY;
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
      largest = std::isnan(error) ? INFINITY : std::max(largest, error);
    }
  }
  return largest;
}

TEST(Gradient, AgreesWithFiniteDifferences) {
  const Program programs[] = {
      {"2, 3", "3,", "y = R.log(R.exp(a) + R.exp(b))"},
      {"2, 3", "3,", "y = R.where(R.less(a, b), a * a, b)"},
      {"3,", "", "y = a * R.ones((3,), 'float64') + R.zeros((3,), 'float64') * R.full((3,), b)"},
      {"2, 3", "2,", "y = R.reshape(a, (3, 2)) * R.expand_dims(b, 0)"},
      {"2, 3", "2, 1", "y = R.concat((a, b, a), axis=-1)"},
      {"2, 3", "", "t = R.split(a, [1], axis=1); y = t[0] * t[1]"},
      {"2,", "2,", "t = (a, (b, a)); u = t[1]; y = u[0] * u[1] + t[0] * t[1][0]"},
      {"2, 3", "4, 3", "y = R.matmul(a, R.permute_dims(b))"},
      {"2, 3", "3,", "y = R.nn.nll_loss(a, R.const([2, 0], 'int64'), R.exp(b))"},
      {"2, 3", "", "c = R.match_cast(a, R.Tensor((2, 3), 'float64')); y = c * a"},
      {"3,", "3,",
       "s = R.grad.start_checkpoint(a); t = R.exp(s * b) * s; y = R.grad.end_checkpoint(t)"},
  };
  for (const Program& program : programs) EXPECT_LT(largest_error(program), 1e-6) << program.body;
}

}  // namespace
}  // namespace relax

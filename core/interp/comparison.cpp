#include "core/interp/comparison.h"

#include <cmath>
#include <limits>

#include "core/interp/value_text.h"
#include "core/ir/numbers.h"

namespace relax::interp {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

void add_outputs(const Value& value, const std::string& name, Outputs& outputs) {
  if (value.as<Fields>()) {
    outputs.push_back({name, cat("a tuple of ", value.fields().size())});
    for (size_t i = 0; i < value.fields().size(); ++i)
      add_outputs(value.fields()[i], cat(name, "[", i, "]"), outputs);
  } else if (const auto* array = value.as<Array>()) {
    outputs.push_back(
        {name,
         cat("a tensor of shape (", join(array->shape), array->shape.size() == 1 ? ",)" : ")"),
         array->dtype, array->numbers()});
  } else if (const auto* number = value.as<Number>()) {
    // The virtual machine does not keep a number's width.
    const bool is_float = number->dtype.is_float();
    outputs.push_back({name,
                       "a number",
                       is_float ? dtypes::float64 : dtypes::int64,
                       {is_float ? number->float_value : static_cast<double>(number->int_value)}});
  } else {
    outputs.push_back({name, value.as<SharedClosure>() ? "a function" : text_of(value)});
  }
}

double error_of(double expected, double actual) {
  if (expected == actual || (std::isnan(expected) && std::isnan(actual))) return 0;
  return std::isfinite(expected) && std::isfinite(actual) ? std::fabs(expected - actual) : infinity;
}

double magnitude_of(double number) { return std::isfinite(number) ? std::fabs(number) : 0; }

std::string element_text(const Output& output, size_t index) {
  const double number = output.numbers[index];
  return text_of({output.dtype.is_float() ? *float_imm(number, output.dtype)
                                          : *int_imm(truncate_to_int(number), output.dtype)});
}

}  // namespace

Outputs outputs_of(const Value& result, const std::string& name) {
  Outputs outputs;
  add_outputs(result, name, outputs);
  return outputs;
}

double tolerance_of(DType dtype) {
  if (dtype.bits == 64) return 1e-6;
  if (dtype.bits == 32) return 1e-4;
  if (dtype == dtypes::float16) return 1e-2;
  return dtype == dtypes::bfloat16 ? 5e-2 : 0.25;
}

std::optional<std::string> find_difference(const Output& expected, const Output& actual,
                                           double tolerance) {
  if (expected.form != actual.form)
    return cat(expected.name, " was ", expected.form, " and is now ", actual.form);
  const size_t size = expected.numbers.size();
  if (!expected.dtype.is_float()) tolerance = 0;
  double mean = 0;
  for (const double number : expected.numbers)
    mean += magnitude_of(number) / static_cast<double>(size);
  size_t count = 0;
  size_t first = 0;
  for (size_t i = 0; i < size; ++i) {
    const double allowed = tolerance * (magnitude_of(expected.numbers[i]) + mean);
    if (error_of(expected.numbers[i], actual.numbers[i]) > allowed && count++ == 0) first = i;
  }
  if (count == 0) return std::nullopt;
  return cat(expected.name, " differs in ", count, " of ", counted(size, "element"), "; element ",
             first, " was ", element_text(expected, first), " and is now ",
             element_text(actual, first));
}

double distance(const Output& expected, const Output& actual) {
  if (expected.form != actual.form) return infinity;
  double total = 0;
  for (size_t i = 0; i < expected.numbers.size(); ++i)
    total += error_of(expected.numbers[i], actual.numbers[i]);
  return total;
}

}  // namespace relax::interp

#include "core/interp/comparison.h"

#include <cmath>
#include <limits>
#include <map>

#include "core/interp/value_text.h"
#include "core/ir/numbers.h"

namespace relax::interp {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double margin = 2;        // How much more than noise a difference may be.
constexpr double least_mask = 1e3;  // What is this large says nothing about its neighbours.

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

Precision precision_of(DType dtype) {
  // Literals are often those of float32, so float64 gets less than its own precision.
  if (dtype.bits == 64) return {0x1p-53, 1e-8, 1e-6, 1e-6};
  if (dtype.bits == 32) return {0x1p-24, 0x1p-20, 4e-6, 1e-4};
  if (dtype == dtypes::float16) return {0x1p-11, 0x1p-9, 1e-2, 1e-2};
  return dtype == dtypes::bfloat16 ? Precision{0x1p-8, 0x1p-6, 5e-2, 5e-2}
                                   : Precision{0x1p-4, 0x1p-3, 0.25, 0.25};
}

Difference::Difference(const Output& expected, const Output& actual, DType dtype)
    : expected_(&expected),
      actual_(&actual),
      precision_(expected.dtype.is_float() ? precision_of(dtype) : Precision{}) {
  std::vector<double> magnitudes = map_each(expected.numbers, magnitude_of);
  std::erase(magnitudes, 0.0);
  if (magnitudes.empty()) return;
  // Inputs are near 1, so what is far larger is a mask, even where that is most of the tensor.
  const auto quartile = magnitudes.begin() + std::ssize(magnitudes) / 4;
  std::ranges::nth_element(magnitudes, quartile);
  usual_ = std::min(*quartile, 1.0);
}

double Difference::error_at(size_t index) const {
  return error_of(expected_->numbers[index], actual_->numbers[index]);
}

double Difference::scale_at(size_t index) const {
  return magnitude_of(expected_->numbers[index]) + usual_;
}

void Difference::allow_for(const Output& quiet, const Output& noisy) {
  const size_t size = expected_->numbers.size();
  if (quiet.numbers.size() != size) return;
  noises_.resize(size);
  for (size_t i = 0; i < size; ++i) {
    const double moved =
        noisy.form == quiet.form ? error_of(quiet.numbers[i], noisy.numbers[i]) : infinity;
    noises_[i] = std::max(noises_[i], moved);
  }
}

std::vector<size_t> Difference::unexplained() const {
  // A few runs may happen to miss an element, so it is also allowed the mean noise of all that are
  // not much larger. Elements are counted by the exponent of their size.
  constexpr int exponents_above = 4;
  std::map<int, std::pair<double, double>> totals;
  for (size_t i = 0; i < noises_.size(); ++i) {
    auto& [sum, count] = totals[std::ilogb(scale_at(i))];
    sum += magnitude_of(noises_[i]);
    ++count;
  }
  std::pair<double, double> running;
  for (auto& [exponent, total] : totals)
    total = running = {running.first + total.first, running.second + total.second};

  std::vector<size_t> elements;
  for (size_t i = 0; i < expected_->numbers.size(); ++i) {
    double allowed = precision_.tolerance * scale_at(i);
    if (!noises_.empty() && error_at(i) > allowed) {
      const auto [sum, count] =
          std::prev(totals.upper_bound(std::ilogb(scale_at(i)) + exponents_above))->second;
      allowed += margin * (noises_[i] + sum / count);
    }
    if (error_at(i) > allowed) elements.push_back(i);
  }
  return elements;
}

bool Difference::is_explained() const {
  if (expected_->form != actual_->form) return contains(noises_, infinity);
  const std::vector<size_t> elements = unexplained();
  if (elements.empty() || noises_.empty()) return elements.empty();
  // At a jump, as of floor, noise pushes other elements over than rounding did, but no fewer.
  const auto errors = map_each(
      elements, [&](size_t index) { return std::min(error_at(index) / scale_at(index), 1.0); });
  const auto [least, most] = std::ranges::minmax(errors);
  size_t jumps = 0;
  bool jumps_as_far = false;
  for (size_t i = 0; i < noises_.size(); ++i) {
    const double moved = margin * noises_[i] / scale_at(i);
    jumps += moved >= least ? 1 : 0;
    jumps_as_far = jumps_as_far || moved >= most;
  }
  return jumps_as_far && jumps >= elements.size();
}

bool Difference::is_slight() const {
  if (expected_->form != actual_->form) return false;
  const size_t size = expected_->numbers.size();
  double mean = 0;
  for (const double number : expected_->numbers) {
    if (magnitude_of(number) < least_mask) mean += magnitude_of(number) / static_cast<double>(size);
  }
  for (size_t i = 0; i < size; ++i) {
    if (error_at(i) > precision_.slight * (scale_at(i) + mean)) return false;
  }
  return true;
}

bool Difference::is_finite() const {
  if (expected_->form != actual_->form) return false;
  for (size_t i = 0; i < expected_->numbers.size(); ++i) {
    if (std::isinf(error_at(i))) return false;
  }
  return true;
}

std::string Difference::description() const {
  if (expected_->form != actual_->form)
    return cat(expected_->name, " was ", expected_->form, " and is now ", actual_->form);
  const std::vector<size_t> elements = unexplained();
  if (elements.empty()) return cat(expected_->name, " is the same");
  return cat(expected_->name, " differs in ", elements.size(), " of ",
             counted(expected_->numbers.size(), "element"), "; element ", elements[0], " was ",
             element_text(*expected_, elements[0]), " and is now ",
             element_text(*actual_, elements[0]));
}

}  // namespace relax::interp

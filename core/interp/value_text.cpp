#include "core/interp/value_text.h"

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "core/ir/numbers.h"
#include "core/ir/spelling.h"

namespace relax::interp {
namespace {

constexpr size_t most_elements_shown = 1000;
constexpr int64_t corner_size = 3;

std::string float_text(double value, DType dtype) {
  if (std::isnan(value)) return "nan";
  if (std::isinf(value)) return value < 0 ? "-inf" : "inf";
  std::array<char, 32> digits{};
  // Starting with all of the whole part keeps 100 from becoming 1e+02.
  const double magnitude = std::abs(value);
  const size_t whole_digits = magnitude < 1e7 ? cat(truncate_to_int(magnitude)).size() : 1;
  for (int precision = static_cast<int>(whole_digits); precision <= 17; ++precision) {
    std::snprintf(digits.data(), digits.size(), "%.*g", precision, value);
    if (round_to(dtype, std::strtod(digits.data(), nullptr)) == value) break;
  }
  const std::string text = digits.data();
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string number_text(const Number& number) {
  if (number.dtype.is_float()) return float_text(number.float_value, number.dtype);
  if (number.dtype.is_bool()) return number.int_value != 0 ? "True" : "False";
  return number.dtype.is_uint() ? cat(static_cast<uint64_t>(number.int_value))
                                : cat(number.int_value);
}

// Nested lists, with a line for each row and the columns aligned.
class TensorPrinter {
 public:
  explicit TensorPrinter(const TensorData& data) : data_(data) {}

  std::string print() {
    if (data_.size() == 0) return "[]";
    print_axis(0, 0);  // Only to learn the width.
    return print_axis(0, 0);
  }

 private:
  std::string print_axis(size_t axis, int64_t position) {
    if (axis == data_.shape.size()) {
      const std::string text = number_text(*data_.element(static_cast<size_t>(position)));
      width_ = std::max(width_, text.size());
      return std::string(width_ - text.size(), ' ') + text;
    }
    const int64_t size = data_.shape[axis];
    std::vector<std::string> items;
    for (int64_t i = 0; i < size; ++i) {
      if (data_.size() > most_elements_shown && i == corner_size && size > 2 * corner_size) {
        items.emplace_back("...");
        i = size - corner_size;
      }
      items.push_back(print_axis(axis + 1, position * size + i));
    }
    const size_t inner_axes = data_.shape.size() - axis - 1;
    const std::string separator =
        inner_axes == 0 ? ", " : cat(inner_axes == 1 ? ",\n" : ",\n\n", std::string(axis + 1, ' '));
    return cat("[", join(items, separator), "]");
  }

  TensorData data_;
  size_t width_ = 0;
};

}  // namespace

std::string text_of(const Value& value) {
  if (value.as<Array>()) return TensorPrinter(value.array().read()).print();
  if (value.as<Shape>()) return cat("R.shape([", join(value.shape()), "])");
  if (value.as<Number>()) return number_text(*value.as<Number>());
  if (value.as<std::string>()) return value.string();
  if (value.as<DType>()) return cat(value.dtype());
  if (value.as<Fields>()) {
    return cat("(", join(map_each(value.fields(), text_of)),
               value.fields().size() == 1 ? ",)" : ")");
  }
  if (value.as<SharedClosure>()) return cat("<function ", value.closure().name, ">");
  if (value.as<SharedStorage>())
    return cat("<storage of ", counted(value.storage()->bytes.size(), "byte"), ">");
  return "None";
}

std::string listing_of(const Value& value, const std::string& name) {
  if (value.as<Array>()) return cat(name, ": ", value.type(), "\n", text_of(value), "\n");
  if (!value.as<Fields>() || value.is_empty_tuple()) return cat(name, ": ", text_of(value), "\n");
  std::string listing;
  for (size_t i = 0; i < value.fields().size(); ++i)
    listing += listing_of(value.fields()[i], cat(name, "[", i, "]"));
  return listing;
}

}  // namespace relax::interp

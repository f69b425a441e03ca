#include "core/script/print/python_values.h"

#include <cmath>

#include "core/ir/omitted_values.h"
#include "core/script/print/printer.h"

namespace relax::script {
namespace {

constexpr size_t most_written_elements = 100'000;

std::string python_number(Scalar literal) {
  if (literal->dtype.is_bool()) return literal->int_value != 0 ? "True" : "False";
  if (literal->dtype.is_uint()) return cat(static_cast<uint64_t>(literal->int_value));
  return literal->kind == ScalarKind::Float ? python_float(literal->float_value)
                                            : cat(literal->int_value);
}

bool is_one_value_repeated(const TensorData& data) {
  const auto& bytes = data.bytes;
  return !bytes.empty() &&
         std::equal(bytes.begin() + data.dtype.bytes(), bytes.end(), bytes.begin());
}

}  // namespace

std::string python_float(double number) {
  return std::isfinite(number) ? float_literal(number) : cat("float(", float_literal(number), ")");
}

bool needs_stand_in(const TensorData& data) {
  return is_omitted(data) || (data.size() > most_written_elements && !is_one_value_repeated(data));
}

std::string numpy_array(const TensorData& data) {
  const std::string shape = cat("(", join(data.shape), data.shape.size() == 1 ? ",)" : ")");
  const std::string dtype = cat('"', data.dtype, '"');
  if (needs_stand_in(data)) return cat("np.random.uniform(size=", shape, ").astype(", dtype, ")");
  if (is_one_value_repeated(data))
    return cat("np.full(", shape, ", ", python_number(data.element(0)), ", ", dtype, ")");
  std::string out = "np.array([";
  for (size_t i = 0; i < data.size(); ++i)
    out += cat(i > 0 ? ", " : "", python_number(data.element(i)));
  return out + cat("], ", dtype, ")", data.shape.size() == 1 ? "" : cat(".reshape(", shape, ")"));
}

std::string print_attr(const Attr& value) {
  ModuleUses uses;
  return Printer(uses, dtypes::int32).attr(value);
}

}  // namespace relax::script

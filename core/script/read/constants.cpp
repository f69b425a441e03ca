#include "core/script/read/constants.h"

#include "core/builder/op.h"
#include "core/ir/numbers.h"
#include "core/ir/omitted_values.h"
#include "core/ir/scalar_ops.h"
#include "core/script/numpy/array.h"
#include "core/support/limits.h"

namespace relax::script {
namespace {

void collect_elements(const Value& value, List<int64_t> shape, std::vector<Scalar>& elements) {
  if (shape.empty() ? has_items(value)
                    : !has_items(value) || std::ssize(value.to_items()) != shape[0])
    fail_at(value.range, "the rows of a constant must all have the same length");
  if (has_items(value)) {
    for (const Value& item : value.to_items())
      collect_elements(item, shape.slice(1, shape.size()), elements);
  } else if (const auto* array = value.as<numpy::Array>(); array && array->shape.empty()) {
    elements.push_back(array->constant()->data.element(0));
  } else if (value.whole_number()) {
    elements.push_back(value.as<bool>() ? value.to<Scalar>() : int_imm(value.to_int()));
  } else {
    elements.push_back(float_imm(float_from(value), dtypes::float64));
  }
}

DType narrowed(DType dtype) {
  if (dtype == dtypes::float64) return dtypes::float32;
  return dtype == dtypes::int64 ? dtypes::int32 : dtype;
}

}  // namespace

const Constant* filled(List<int64_t> shape, DType dtype, FunctionRef<Scalar(size_t)> element_at) {
  if (dtype.lanes > 1 || dtype.is_handle() || dtype.is_void())
    unsupported("a constant of dtype ", dtype, " is not supported");
  double count = 1;
  for (const int64_t size : shape) {
    if (size < 0) fail("the size of an array cannot be ", size);
    count *= static_cast<double>(size);
  }
  if (!(count <= limits::tree_nodes))
    fail("an array here is past the limit of ", limits::tree_nodes, " elements");
  std::vector<Scalar> elements(static_cast<size_t>(count));
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = element_at(i);
  return constant(TensorData::of(dtype, shape, elements));
}

const Constant* array_in(const Value& value) {
  if (const auto* array = value.as<numpy::Array>()) return array->constant();
  if (!node_in<Constant>(value)) value.fail_expecting("a number, a list or an array");
  return node_in<Constant>(value);
}

const Constant* read_constant(const Value& value, DType dtype, bool is_wide) {
  if (value.as<Expr>() || value.as<numpy::Array>()) {
    const Constant* given = array_in(value);
    if (dtype.is_void()) dtype = is_wide ? given->data.dtype : narrowed(given->data.dtype);
    return dtype == given->data.dtype ? given
                                      : numpy::converted(numpy::array_of(given), dtype).constant();
  }
  check_nesting(value);
  std::vector<int64_t> shape;
  for (Value row = value; has_items(row);
       row = row.to_items().empty() ? Value() : row.to_items()[0]) {
    shape.push_back(std::ssize(row.to_items()));
  }
  std::vector<Scalar> elements;
  collect_elements(value, shape, elements);
  if (dtype.is_void()) {
    const auto has = [&](bool (DType::*test)() const) {
      return std::ranges::any_of(elements,
                                 [&](Scalar element) { return (element->dtype.*test)(); });
    };
    dtype = has(&DType::is_int) ? dtypes::int32 : dtypes::boolean;
    if (elements.empty() || has(&DType::is_float)) dtype = dtypes::float32;
    if (is_wide && !dtype.is_bool()) dtype.bits = 64;
  }
  if (dtype.lanes > 1 || dtype.is_handle())
    unsupported("a constant of dtype ", dtype, " is not supported");
  for (const Scalar element : elements) {
    if (dtype.is_integer() && as_int(element) &&
        wrap_to(dtype, element->int_value) != element->int_value) {
      fail(element->int_value, " does not fit in ", dtype);
    }
  }
  return constant(TensorData::of(dtype, shape, elements));
}

}  // namespace relax::script

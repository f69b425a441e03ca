// Constants from numbers, lists and arrays.

#include "core/builder/op.h"
#include "core/ir/numbers.h"
#include "core/ir/omitted_values.h"
#include "core/ir/scalar_ops.h"
#include "core/script/read/arrays.h"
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

const Constant* converted(const Constant* array, DType dtype) {
  if (dtype == array->data.dtype) return array;
  if (is_omitted(array->data) && array->sinfo->dims)
    return omitted_constant(tensor_sinfo(*array->sinfo->dims, dtype));
  return filled(known_values(array->data).shape, dtype,
                [&](size_t i) { return array->data.element(i); });
}

void Array::forget(python::Unknown& /*cause*/) {
  for (Array* view = this; !is_omitted(view->held->data); view = view->next_view)
    view->held = omitted_constant(view->held->sinfo);
}

const Constant* array_in(const Value& value) {
  if (const auto* array = value.as<Array>()) return array->held;
  if (!node_in<Constant>(value)) value.fail_expecting("a number, a list or an array");
  return node_in<Constant>(value);
}

const Constant* read_constant(const Value& value, DType dtype, bool is_wide) {
  if (value.as<Expr>() || value.as<Array>()) {
    const Constant* array = array_in(value);
    const DType usual = is_wide ? array->data.dtype : narrowed(array->data.dtype);
    return converted(array, dtype.is_void() ? usual : dtype);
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

#include "core/interp/inspection.h"

#include "core/ops/inspection.h"

namespace relax::interp {
namespace {

Value number(int64_t value, uint8_t bits, DType::Code code = DType::Code::UInt) {
  return {*int_imm(value, {code, bits})};
}

size_t axis_in(const Values& args) {
  const int64_t axis = args[1].integer();
  if (axis < 0 || axis >= std::ssize(args[0].array().shape))
    fail(args[0].type(), " has no axis ", axis);
  return static_cast<size_t>(axis);
}

Value size(const Values& args, Runtime&) {
  return {*int_imm(args[0].array().shape[axis_in(args)])};
}

Value stride(const Values& args, Runtime&) {
  const Shape& shape = args[0].array().shape;
  int64_t product = 1;
  for (size_t axis = axis_in(args) + 1; axis < shape.size(); ++axis) product *= shape[axis];
  return {*int_imm(product)};
}

Value rank(const Values& args, Runtime&) {
  return number(std::ssize(args[0].array().shape), 32, DType::Code::Int);
}
Value code(const Values& args, Runtime&) {
  return number(ops::dlpack_code(args[0].array().dtype), 8);
}
Value bits(const Values& args, Runtime&) { return number(args[0].array().dtype.bits, 8); }
Value lanes(const Values& args, Runtime&) { return number(args[0].array().dtype.lanes, 16); }
Value byte_offset(const Values& args, Runtime&) { return number(args[0].array().offset, 64); }
Value element_offset(const Values& args, Runtime&) {
  const Array& tensor = args[0].array();
  return number(tensor.offset / static_cast<int64_t>(tensor.dtype.bytes()), 64);
}

}  // namespace

const RuntimeFunction* find_inspection(std::string_view name) {
  static const RuntimeTable table{
      {"inspect.tensor_shape_i", {2, size}},
      {"inspect.tensor_stride_i", {2, stride}},
      {"inspect.tensor_ndim", {1, rank}},
      {"inspect.tensor_dtype_code", {1, code}},
      {"inspect.tensor_dtype_bits", {1, bits}},
      {"inspect.tensor_dtype_lanes", {1, lanes}},
      {"inspect.tensor_byte_offset", {1, byte_offset}},
      {"inspect.tensor_elem_offset", {1, element_offset}},
  };
  return find_in(table, name);
}

}  // namespace relax::interp

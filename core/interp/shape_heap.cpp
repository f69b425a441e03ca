#include "core/interp/shape_heap.h"

#include <cstring>

#include "core/ir/spelling.h"

namespace relax::interp {
namespace {

// Each size is described by two arguments: one of these codes, and a literal or a slot.
enum class Match : uint8_t { EqualsLiteral, FillsSlot, Anything, EqualsSlot };
enum class Make : uint8_t { Literal, Slot };

std::byte* slot_in(const Value& heap, int64_t slot) {
  const Array& array = heap.array();
  if (array.dtype != dtypes::int64 || array.shape.size() != 1 || slot < 0 || slot >= array.shape[0])
    fail("the shape heap, ", heap.type(), ", has no slot ", slot);
  return array.storage->bytes.data() + array.offset + slot * sizeof(int64_t);
}

int64_t read_slot(const Value& heap, int64_t slot) {
  int64_t size = 0;
  std::memcpy(&size, slot_in(heap, slot), sizeof size);
  return size;
}

// A check's last argument says which parameter or result it is about.
Value require(bool holds, const Values& args, std::string_view expected) {
  if (holds) return tuple_of({});
  const auto* context = args.back().as<std::string>();
  fail(context ? *context : "", "expected ", expected, ", but the value is ", args[0].type());
}

// args: the value, the heap, and from `at` the size's description.
void match_size(int64_t size, const Values& args, size_t at) {
  const int64_t code = args[at].integer();
  const int64_t operand = args[at + 1].integer();
  if (code < 0 || code > static_cast<int64_t>(Match::EqualsSlot))
    fail(code, " is no code for matching a size");
  const auto match = static_cast<Match>(code);
  if (match == Match::FillsSlot) {
    std::memcpy(slot_in(args[1], operand), &size, sizeof size);
  } else if (match != Match::Anything) {
    const int64_t wanted = match == Match::EqualsSlot ? read_slot(args[1], operand) : operand;
    require(size == wanted, args, cat(wanted, " in place of ", size));
  }
}

// args: the heap, and from `at` the size's description.
int64_t make_size(const Values& args, size_t at) {
  const int64_t code = args[at].integer();
  const int64_t operand = args[at + 1].integer();
  if (code < 0 || code > static_cast<int64_t>(Make::Slot))
    fail(code, " is no code for making a size");
  return static_cast<Make>(code) == Make::Slot ? read_slot(args[0], operand) : operand;
}

// `args[at]`, which says how many descriptions follow it.
size_t described_rank(const Values& args, size_t at) {
  const int64_t rank = args[at].integer();
  if (rank < 0 || std::cmp_greater(rank, (args.size() - at - 1) / 2))
    fail("too few arguments follow the rank ", rank);
  return rank;
}

Value alloc_shape_heap(const Values& args, Runtime& runtime) {
  return {Array::zeros(dtypes::int64, {args[0].integer()}, runtime.budget)};
}

Value match_shape(const Values& args, Runtime&) {
  const Shape& shape = args[0].as<Array>() ? args[0].array().shape : args[0].shape();
  const size_t rank = described_rank(args, 2);
  require(shape.size() == rank, args, cat("rank ", rank));
  for (size_t axis = 0; axis < rank; ++axis) match_size(shape[axis], args, 3 + 2 * axis);
  return tuple_of({});
}

Value match_prim_value(const Values& args, Runtime&) {
  match_size(args[0].integer(), args, 2);
  return tuple_of({});
}

Value make_shape(const Values& args, Runtime&) {
  Shape shape(described_rank(args, 1));
  for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = make_size(args, 2 + 2 * axis);
  return {shape};
}

Value make_prim_value(const Values& args, Runtime&) { return {*int_imm(make_size(args, 1))}; }

Value require_rank(const Shape& shape, const Values& args) {
  const int64_t rank = args[1].integer();
  return require(rank == unknown_rank || rank == std::ssize(shape), args, cat("rank ", rank));
}

// The dtype may be left out.
Value check_tensor_info(const Values& args, Runtime&) {
  require(args[0].as<Array>(), args, "a tensor");
  if (const auto* dtype = args[2].as<DType>(); dtype && !dtype->is_void())
    require(args[0].array().dtype == *dtype, args, cat("dtype ", *dtype));
  return require_rank(args[0].array().shape, args);
}

Value check_shape_info(const Values& args, Runtime&) {
  require(args[0].as<Shape>(), args, "a shape");
  return require_rank(args[0].shape(), args);
}

// The virtual machine keeps all integers alike, and all floats.
Value check_prim_value_info(const Values& args, Runtime&) {
  const auto* number = args[0].as<Number>();
  const DType dtype = args[1].dtype();
  return require(number && number->dtype.is_float() == dtype.is_float(), args, cat(dtype));
}

Value check_tuple_info(const Values& args, Runtime&) {
  const int64_t size = args[1].integer();
  return require(args[0].as<Fields>() && std::ssize(args[0].fields()) == size, args,
                 cat("a tuple of ", size));
}

Value check_func_info(const Values& args, Runtime&) {
  return require(args[0].as<SharedClosure>(), args, "a function");
}

}  // namespace

const RuntimeFunction* find_shape_builtin(std::string_view name) {
  static const RuntimeTable table{
      {"vm.builtin.alloc_shape_heap", {1, alloc_shape_heap}},
      {"vm.builtin.check_func_info", {1, check_func_info}},
      {"vm.builtin.check_prim_value_info", {2, check_prim_value_info}},
      {"vm.builtin.check_shape_info", {2, check_shape_info}},
      {"vm.builtin.check_tensor_info", {3, check_tensor_info}},
      {"vm.builtin.check_tuple_info", {2, check_tuple_info}},
      {"vm.builtin.make_prim_value", {3, make_prim_value}},
      {"vm.builtin.make_shape", {2, make_shape}},
      {"vm.builtin.match_prim_value", {4, match_prim_value}},
      {"vm.builtin.match_shape", {3, match_shape}},
  };
  return find_in(table, name);
}

}  // namespace relax::interp

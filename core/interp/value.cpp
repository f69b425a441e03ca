#include "core/interp/value.h"

#include "core/ir/element_bits.h"
#include "core/ir/numbers.h"
#include "core/ir/spelling.h"
#include "core/support/limits.h"

namespace relax::interp {
namespace {

int64_t byte_count(DType dtype, const Shape& shape) {
  if (dtype.is_void()) fail("a tensor cannot be allocated without a dtype");
  if (dtype.is_handle() || dtype.lanes != 1)
    unsupported("running with tensors of dtype ", dtype, " is not supported");
  auto bytes = static_cast<int64_t>(dtype.bytes());
  int64_t extent = bytes;  // Without the sizes that are 0, so that no stride overflows either.
  for (const int64_t size : shape) {
    if (size < 0) fail("a tensor cannot have the shape (", join(shape), ")");
    if (__builtin_mul_overflow(extent, std::max<int64_t>(size, 1), &extent))
      fail("a tensor of shape (", join(shape), ") is too large for any memory");
    bytes *= size;
  }
  return bytes;
}

template <typename T>
const T& expect(const Value& value, std::string_view expected) {
  if (!value.as<T>()) fail("expected ", expected, ", but the value is ", value.type());
  return *value.as<T>();
}

void count_part(Value& whole, const Value& part) {
  whole.depth = std::max(whole.depth, part.depth + 1);
  whole.parts += part.parts;
  if (whole.depth > limits::nesting)
    fail("tuples and closures are nested past the limit of ", limits::nesting);
  if (whole.parts > limits::tree_nodes)
    fail("a value is past the limit of ", limits::tree_nodes, " parts");
}

}  // namespace

void spend(Budget& budget, int64_t steps) {
  budget.steps -= steps;
  if (budget.steps < 0)
    throw OverBudget("the function takes more steps than are left in the budget");
}

Storage::Storage(int64_t size, Budget& budget) : budget_(budget) {
  if (size > budget.bytes) {
    throw OverBudget(cat("this needs ", size, " bytes of memory, but only ", budget.bytes,
                         " are left in the budget"));
  }
  spend(budget, size / 8);
  bytes = std::vector<std::byte>(static_cast<size_t>(size));
  budget.bytes -= size;
}

Array Array::zeros(DType dtype, const Shape& shape, Budget& budget) {
  return {dtype, shape, std::make_shared<Storage>(byte_count(dtype, shape), budget)};
}

Array Array::of(const TensorData& data, Budget& budget) {
  Array array = zeros(data.dtype, data.shape.to_vector(), budget);
  array.write(data);
  return array;
}

Array Array::within(SharedStorage storage, int64_t offset, DType dtype, const Shape& shape) {
  const int64_t needed = byte_count(dtype, shape);
  const auto held = static_cast<int64_t>(storage->bytes.size());
  if (offset < 0 || needed > held - offset) {
    fail("the tensor needs ", needed, " bytes from offset ", offset, ", but its storage holds ",
         held);
  }
  return {dtype, shape, std::move(storage), offset};
}

TensorData Array::read() const {
  return {dtype,
          shape,
          {storage->bytes.data() + offset, static_cast<size_t>(byte_count(dtype, shape))}};
}

void Array::write(const TensorData& data) const {
  std::ranges::copy(data.bytes, storage->bytes.data() + offset);
}

Array Array::copy(Budget& budget) const {
  Array array = zeros(dtype, shape, budget);
  std::vector<std::byte>& bytes = array.storage->bytes;
  std::copy_n(storage->bytes.data() + offset, bytes.size(), bytes.data());
  return array;
}

int64_t Array::size() const {
  return byte_count(dtype, shape) / static_cast<int64_t>(dtype.bytes());
}

std::vector<double> Array::numbers() const {
  std::vector<double> numbers(size());
  for (size_t i = 0; i < numbers.size(); ++i) {
    const Element element = load_element(dtype, &storage->bytes[offset + i * dtype.bytes()]);
    numbers[i] = dtype.is_float() ? element.real : static_cast<double>(element.integer);
  }
  return numbers;
}

Array Array::as_floats(DType other, Budget& budget) const {
  if (other == dtype) return *this;
  Array array = zeros(other, shape, budget);
  std::byte* next = array.storage->bytes.data();
  for (const double number : numbers()) {
    store_element(other, next, {.real = number});
    next += other.bytes();
  }
  return array;
}

const Array& Value::array() const { return expect<Array>(*this, "a tensor"); }
const Shape& Value::shape() const { return expect<Shape>(*this, "a shape"); }
const std::string& Value::string() const { return expect<std::string>(*this, "a string"); }
DType Value::dtype() const { return expect<DType>(*this, "a dtype"); }
const std::vector<Value>& Value::fields() const { return *expect<Fields>(*this, "a tuple"); }
const Closure& Value::closure() const { return *expect<SharedClosure>(*this, "a function"); }
const SharedStorage& Value::storage() const { return expect<SharedStorage>(*this, "storage"); }

int64_t Value::integer() const {
  if (const auto* number = as<Number>(); number && number->kind == ScalarKind::Int)
    return number->int_value;
  if (const auto* tensor = as<Array>(); tensor && !tensor->dtype.is_float()) {
    if (const TensorData data = tensor->read(); data.size() == 1) return data.element(0)->int_value;
  }
  fail("expected one integer or bool, but the value is ", type());
}

StructInfo Value::type() const {
  const auto literals = [](const Shape& sizes) {
    return map_each(sizes, [](int64_t size) { return int_imm(size); });
  };
  if (as<Array>()) return tensor_sinfo(literals(array().shape), array().dtype);
  if (as<Shape>()) return shape_sinfo(literals(shape()));
  if (as<Number>()) return prim_sinfo(make_scalar(*as<Number>()));
  if (as<Fields>())
    return tuple_sinfo(map_each(fields(), [](const Value& field) { return field.type(); }));
  return object_sinfo();
}

std::vector<Value> copies_of(const std::vector<Value>& values, Budget& budget) {
  return map_each(values, [&](const Value& value) -> Value {
    if (value.as<Fields>()) return tuple_of(copies_of(value.fields(), budget));
    return value.as<Array>() ? Value{value.array().copy(budget)} : value;
  });
}

Value tuple_of(std::vector<Value> fields) {
  Value tuple;
  for (const Value& field : fields) count_part(tuple, field);
  tuple.contents = std::make_shared<const std::vector<Value>>(std::move(fields));
  return tuple;
}

Value function_value(Closure closure) {
  Value function;
  for (const auto& [var, value] : closure.captured.variables) count_part(function, value);
  for (const Value& value : closure.trailing) count_part(function, value);
  function.parts = 1;  // Nothing walks into a closure.
  function.contents = std::make_shared<const Closure>(std::move(closure));
  return function;
}

}  // namespace relax::interp

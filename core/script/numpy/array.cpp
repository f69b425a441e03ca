#include "core/script/numpy/array.h"

#include <numeric>

#include "core/ir/omitted_values.h"
#include "core/python/interpreter.h"
#include "core/script/read/constants.h"
#include "core/support/limits.h"

namespace relax::script::numpy {
namespace {

Shape row_major_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  // Those of an empty array are never used, and might overflow.
  for (size_t i = shape.size(); i > 1 && !contains(shape, 0); --i)
    strides[i - 2] = strides[i - 1] * shape[i - 1];
  return strides;
}

void check_shape(const Shape& shape) {
  if (std::ssize(shape) > limits::tensor_rank)
    fail("a rank of ", shape.size(), " is past the limit of ", limits::tensor_rank);
  double count = 1;
  for (const int64_t size : shape) {
    if (size < 0) python::raise("ValueError", "the size of an array cannot be ", size);
    count *= static_cast<double>(std::max<int64_t>(size, 1));
  }
  if (count > INT32_MAX) fail("an array here is past the limit of ", INT32_MAX, " elements");
}

}  // namespace

Array::Array(Memory& memory, Shape shape) : memory(&memory), shape(std::move(shape)) {
  check_shape(this->shape);
  strides = row_major_strides(this->shape);
}

size_t Array::size() const {
  return static_cast<size_t>(
      std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies()));
}

bool Array::is_contiguous() const { return strides == row_major_strides(shape); }

size_t Array::place_of(size_t position) const {
  int64_t place = offset;
  auto rest = static_cast<uint32_t>(position);
  for (size_t axis = shape.size(); axis-- > 1; rest /= static_cast<uint32_t>(shape[axis]))
    place += rest % static_cast<uint32_t>(shape[axis]) * strides[axis];
  if (!shape.empty()) place += rest * strides[0];
  return static_cast<size_t>(place) * dtype().bytes();
}

Element Array::at(size_t position) const {
  return load_element(dtype(), &memory->bytes[place_of(position)]);
}

void Array::set(size_t position, Element element) const {
  if (std::exchange(memory->is_in_constant, false))
    memory->bytes = {memory->bytes.begin(), memory->bytes.size()};
  store_element(dtype(), const_cast<std::byte*>(&memory->bytes[place_of(position)]), element);
}

const Constant* Array::constant() const {
  const Array& whole = is_contiguous() ? *this : converted(*this, dtype());
  if (!whole.is_known())
    return omitted_constant(
        tensor_sinfo(map_each(shape, [](int64_t size) { return int_imm(size); }), dtype()));
  whole.memory->is_in_constant = true;
  const size_t first = size() == 0 ? 0 : whole.place_of(0);
  return relax::constant(
      {dtype(), shape, whole.memory->bytes.slice(first, first + size() * dtype().bytes())});
}

Array& array_of(const Constant* constant) {
  const TensorData& data = constant->data;
  if (contains(data.shape, -1)) known_values(data);
  return *make_object<Array>(*make_object<Memory>(data.dtype, data.bytes, !is_omitted(data), true),
                             data.shape.to_vector());
}

Array& to_array(const Value& value) {
  if (auto* array = python::known(value).as<Array>()) return *array;
  const List<Value> rows = has_items(value) ? value.to_items() : List<Value>();
  if (rows.empty() || !rows[0].as<Array>()) return array_of(read_constant(value, {}, true));
  const auto parts = map_each(
      rows, [](const Value& row) { return &row.expect<Array>("an array, as the first row is"); });
  const Array& first = *parts[0];
  if (!std::ranges::all_of(parts, [&](const Array* part) {
        return part->shape == first.shape && part->dtype() == first.dtype();
      }))
    unsupported("an array of arrays that differ in shape or dtype is not supported");
  Shape shape = first.shape;
  shape.insert(shape.begin(), std::ssize(parts));
  const Elements element_at = [&, size = first.size()](size_t i) {
    return parts[i / size]->at(i % size);
  };
  return make_array(shape, first.dtype(),
                    std::ranges::all_of(parts, &Array::is_known) ? element_at : nullptr);
}

Array& make_array(const Shape& shape, DType dtype, const Elements& element_at) {
  if (dtype.lanes > 1 || dtype.is_handle() || dtype.is_void())
    unsupported("an array of dtype ", dtype, " is not supported");
  Array& array = *make_object<Array>(*make_object<Memory>(dtype, List<std::byte>(), false), shape);
  const size_t count = array.size();
  if (!element_at || count > limits::tree_nodes) return array;
  std::vector<std::byte> bytes(count * dtype.bytes());
  for (size_t i = 0; i < count; ++i) store_element(dtype, &bytes[i * dtype.bytes()], element_at(i));
  *array.memory = {dtype, bytes, true};
  return array;
}

Elements if_known(std::initializer_list<const Array*> sources, Elements element_at) {
  return std::ranges::all_of(sources, &Array::is_known) ? std::move(element_at) : nullptr;
}

Element convert(Element element, DType from, DType to) {
  if (to.is_bool()) return {element.integer != 0 || element.real != 0 ? 1 : 0};
  if (from.is_float() == to.is_float()) return element;
  if (to.is_float()) return {.real = static_cast<double>(element.integer)};
  // NumPy leaves what does not fit to the processor.
  return {std::abs(element.real) < 0x1p63 ? static_cast<int64_t>(element.real) : INT64_MIN};
}

Array& converted(const Array& array, DType dtype) {
  return make_array(array.shape, dtype, if_known({&array}, [&](size_t i) {
                      return convert(array.at(i), array.dtype(), dtype);
                    }));
}

Array& broadcast(const Array& array, const Shape& shape) {
  Array& view = *make_object<Array>(*array.memory, shape);
  view.offset = array.offset;
  std::ranges::fill(view.strides, 0);
  for (size_t back = 1; back <= array.shape.size(); ++back) {
    const size_t axis = array.shape.size() - back;
    if (array.shape[axis] == 1) continue;
    if (back > shape.size() || array.shape[axis] != shape[shape.size() - back])
      python::raise("ValueError", "the shape (", join(array.shape), ") cannot be broadcast to (",
                    join(shape), ")");
    view.strides[shape.size() - back] = array.strides[axis];
  }
  return view;
}

Value number_in(python::Interpreter& python, const Array& array, size_t position) {
  if (!array.is_known()) return &python.unknown("the values of this array are not known");
  const Element element = array.at(position);
  if (array.dtype().is_bool()) return element.integer != 0;
  return array.dtype().is_float() ? Value(element.real) : Value(element.integer);
}

Array& paid_for(python::Interpreter& python, Array& array) {
  python.spend(array.is_known() ? uint64_t{array.size()} * (array.shape.size() + 2) / 16 : 0);
  return array;
}

Value result_of(Arguments& arguments, Array& array) {
  if (std::ranges::count(arguments.keywords, "out", &Arguments::Keyword::name) > 0)
    unsupported("the argument `out` is not supported");
  paid_for(arguments.python, array);
  const bool is_narrow = array.dtype().is_float() && array.dtype() != dtypes::float64;
  return array.shape.empty() && !is_narrow ? number_in(arguments.python, array, 0) : &array;
}

Array& subject(Arguments& a) { return a.has_self() ? a.self<Array>() : to_array(a.required("a")); }

Shape shape_in(const Values& given) {
  return map_each(given.size() == 1 ? given[0].to_items() : List<Value>(given),
                  [](const Value& size) { return size.to_int(); });
}

Value not_computed(Arguments& arguments) {
  arguments.ignore_rest();
  return &arguments.python.unknown("this use of NumPy is not supported");
}

}  // namespace relax::script::numpy

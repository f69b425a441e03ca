// A little NumPy: enough to write a constant, and to look into one.
#pragma once

#include "core/ir/element_bits.h"
#include "core/python/namespace.h"
#include "core/script/read/value.h"

namespace relax::script::numpy {

using Shape = std::vector<int64_t>;

// What an array and its views share.
struct Memory {
  DType dtype;
  List<std::byte> bytes;
  bool is_known;                // A random array has a type and no values.
  bool is_in_constant = false;  // Then it is copied before it is written to.
};

struct Array final : StandsForNode {
  Array(Memory& memory, Shape shape);
  std::string_view class_name() const override { return "numpy.ndarray"; }
  std::string describe() const override { return "an array"; }
  Value node() const override { return constant(); }
  // Nothing changes its shape or its dtype.
  void forget(python::Unknown& /*cause*/) override { memory->is_known = false; }
  // A row of it is a view of the same memory.
  void for_each_part(FunctionRef<void(const Value&)> visit) const override {
    visit(const_cast<Array*>(this));
  }

  // A new one each time. Where the values are not known, it is an omitted one.
  const Constant* constant() const;
  DType dtype() const { return memory->dtype; }
  bool is_known() const { return memory->is_known; }
  bool is_contiguous() const;
  size_t size() const;
  // By position in row-major order. The values must be known.
  Element at(size_t position) const;
  void set(size_t position, Element element) const;

  Memory* memory;
  Shape shape;
  Shape strides;  // In elements.
  int64_t offset = 0;

 private:
  size_t place_of(size_t position) const;
};

Array& array_of(const Constant* constant);
// Also of a number, or of nested lists.
Array& to_array(const Value& value);
// Without `element_at`, or past our limit of elements, its values are not known.
using Elements = std::function<Element(size_t position)>;
Array& make_array(const Shape& shape, DType dtype, const Elements& element_at);
// `element_at` where all of `sources` are known.
Elements if_known(std::initializer_list<const Array*> sources, Elements element_at);

Element convert(Element element, DType from, DType to);
Array& converted(const Array& array, DType dtype);
// A view of `array` that repeats it up to `shape`.
Array& broadcast(const Array& array, const Shape& shape);
// As Python holds it, or an unknown value.
Value number_in(python::Interpreter& python, const Array& array, size_t position);
// An array of rank 0 becomes a number, unless that would lose a narrow float's dtype.
Value result_of(Arguments& arguments, Array& array);
// Spends the work of going through its elements.
Array& paid_for(python::Interpreter& python, Array& array);
// Of a method, or the first argument of the function of the same name.
Array& subject(Arguments& a);

// `f(2, 3)` and `f((2, 3))` give the same.
Shape shape_in(const Values& given);
Value not_computed(Arguments& arguments);

// The tables of this folder.
python::Namespaces making();
python::Namespaces viewing();
python::Namespaces computing();

}  // namespace relax::script::numpy

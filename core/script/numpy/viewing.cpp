// An array's parts and other shapes, which share its memory, and its elements as Python's numbers.

#include <numeric>

#include "core/python/iteration.h"
#include "core/python/operators.h"
#include "core/python/subscripts.h"
#include "core/script/numpy/array.h"

namespace relax::script::numpy {
namespace {

using python::Member;

Array& self(Arguments& a) { return a.self<Array>(); }

Array& view_of(const Array& array, const Shape& shape, Shape strides, int64_t offset) {
  Array& view = *make_object<Array>(*array.memory, shape);
  view.strides = std::move(strides);
  view.offset = offset;
  return view;
}

// Null for an index that is made of arrays or lists.
Array* part_of(python::Interpreter& python, const Array& array, const Value& index) {
  const List<Value> parts = index.is_tuple() ? index.to_items() : List<Value>{index};
  const auto taken = std::ranges::count_if(
      parts, [&](const Value& part) { return !part.is_none() && !part.is(python.ellipsis); });
  if (taken > std::ssize(array.shape))
    python::raise("IndexError", "this array has only ", counted(array.shape.size(), "dimension"));
  Shape shape;
  Shape strides;
  int64_t offset = array.offset;
  size_t axis = 0;
  size_t untouched = array.shape.size() - taken;
  const auto keep_untouched = [&] {
    for (; untouched > 0; --untouched, ++axis) {
      shape.push_back(array.shape[axis]);
      strides.push_back(array.strides[axis]);
    }
  };
  for (const Value& part : parts) {
    if (part.is_none()) {
      shape.push_back(1);
      strides.push_back(0);
    } else if (part.is(python.ellipsis)) {
      keep_untouched();
    } else if (const auto* slice = part.as<python::Slice>()) {
      const python::RangeObject positions = slice->positions(array.shape[axis]);
      shape.push_back(static_cast<int64_t>(positions.size()));
      strides.push_back(array.strides[axis] * (shape.back() > 1 ? positions.step : 1));
      offset += array.strides[axis++] * (shape.back() > 0 ? positions.start : 0);
    } else if (part.whole_number() && !part.as<bool>()) {
      offset +=
          array.strides[axis] * static_cast<int64_t>(python::position_in(array.shape[axis], part));
      ++axis;
    } else {
      return nullptr;
    }
  }
  keep_untouched();
  return &view_of(array, shape, strides, offset);
}

Value item(Arguments& a) {
  Array* part = part_of(a.python, self(a), a.required("index"));
  if (!part) return not_computed(a);
  return part->shape.empty() ? result_of(a, converted(*part, part->dtype())) : part;
}

// What cannot be worked out leaves the array without values.
void assign(python::Interpreter& python, const Array& whole, const Array* part,
            const Value& value) {
  const Array* source = part && !value.unknown() ? &to_array(value) : nullptr;
  if (source) source = &broadcast(paid_for(python, converted(*source, whole.dtype())), part->shape);
  if (!source || !source->is_known() || !whole.is_known()) {
    whole.memory->is_known = false;
    ++python.unknown_stores;
    return;
  }
  python.spend(uint64_t{part->size()} * (part->shape.size() + 2) / 8);
  for (size_t i = 0; i < part->size(); ++i) part->set(i, source->at(i));
}

Value set_item(Arguments& a) {
  const Value index = a.required("index");
  const Value value = a.required("value");
  const Array* part = nullptr;
  try {
    part = part_of(a.python, self(a), index);
  } catch (const python::NeedsUnknown&) {
    a.python.spend_on_throw();
  }
  assign(a.python, self(a), part, value);
  return {};
}

template <char... symbol>
Value in_place(Arguments& a) {
  static constexpr char text[] = {symbol..., 0};
  const Value result = binary(a.python, text, a.self(), a.required("other"));
  if (const auto* array = result.as<Array>();
      array && array->dtype().is_float() && !self(a).dtype().is_float())
    python::raise("TypeError", "the result is ", array->dtype(), ", and this array holds ",
                  self(a).dtype());
  assign(a.python, self(a), &self(a), result);
  return a.self();
}

Value reshaped(Arguments& a, const Array& array, Shape shape) {
  const auto count = [&] {
    return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
  };
  const auto size = static_cast<double>(array.size());
  if (const auto open = std::ranges::find(shape, -1); open != shape.end() && count() < 0)
    *open = static_cast<int64_t>(size / -count());
  if (count() != size) python::raise("ValueError", "this shape has another number of elements");
  const Array& whole =
      array.is_contiguous() ? array : paid_for(a.python, converted(array, array.dtype()));
  Array& view = *make_object<Array>(*whole.memory, shape);
  view.offset = whole.offset;
  return &view;
}

Value reshape(Arguments& a) {
  const Array& array = subject(a);
  const Shape shape = shape_in(a.rest());
  if (const Value order = a.get("order", "C"); order.to_text() != "C")
    unsupported_at(order.range, "this order of an array is not supported");
  return reshaped(a, array, shape);
}

Value transpose(Arguments& a) {
  const Array& array = subject(a);
  const Values given = a.rest();
  const Shape order = shape_in(given);
  Array& view = view_of(array, {array.shape.rbegin(), array.shape.rend()},
                        {array.strides.rbegin(), array.strides.rend()}, array.offset);
  if (given.empty()) return &view;
  std::vector<size_t> axes;
  for (const int64_t axis : order) {
    const size_t own = python::position_in(array.shape.size(), axis);
    if (contains(axes, own) || order.size() != array.shape.size())
      python::raise("ValueError", "each axis must be given once");
    view.shape[axes.size()] = array.shape[own];
    view.strides[axes.size()] = array.strides[own];
    axes.push_back(own);
  }
  return &view;
}

Value copy(Arguments& a, DType dtype) { return &paid_for(a.python, converted(self(a), dtype)); }

Value only_number(Arguments& a) {
  if (self(a).size() != 1)
    python::raise("ValueError", "only an array of one element is a number, but this has ",
                  self(a).size());
  return python::known(number_in(a.python, self(a), 0));
}

Value length(Arguments& a) {
  if (self(a).shape.empty()) python::raise("TypeError", "an array of rank 0 has no length");
  return self(a).shape[0];
}

Value rows(Arguments& a) {
  const int64_t count = length(a).to_int();
  return python::iterator(
      [&python = a.python, array = a.self(), count, next = int64_t{0}]() mutable {
        return next < count ? std::optional(item_of(python, array, next++)) : std::nullopt;
      },
      {a.self()});
}

Value as_lists(python::Interpreter& python, const Array& array) {
  python.spend(python::steps_per_item);
  if (array.shape.empty()) return python::known(number_in(python, array, 0));
  Values lists;
  for (int64_t i = 0; i < array.shape[0]; ++i)
    lists.push_back(as_lists(python, *part_of(python, array, i)));
  return Value::list(lists);
}

template <const char* type>
Value as_python(Arguments& a) {
  return a.python.call(&a.python.native_class(type), {only_number(a)});
}
constexpr char float_type[] = "float", int_type[] = "int", bool_type[] = "bool";

constexpr int property = Member::Property;
constexpr int shares = Member::HoldsArguments;
constexpr int writes = Member::Mutates | Member::KeepsUnknown;

constexpr Member both[] = {
    {"reshape", reshape, shares},
    {"ravel", [](Arguments& a) { return reshaped(a, subject(a), {-1}); }, shares},
    {"transpose", transpose, shares},
};

constexpr Member of_array[] = {
    {"shape", [](Arguments& a) { return tuple_of(self(a).shape); }, property},
    {"ndim", [](Arguments& a) -> Value { return self(a).shape.size(); }, property},
    {"size", [](Arguments& a) -> Value { return self(a).size(); }, property},
    {"nbytes",
     [](Arguments& a) -> Value { return uint64_t{self(a).size()} * self(a).dtype().bytes(); },
     property},
    {"dtype", [](Arguments& a) -> Value { return cat(self(a).dtype()); }, property},
    {"T", transpose, property | shares},
    {"astype", [](Arguments& a) { return copy(a, a.required("dtype").to<DType>()); }},
    {"copy", [](Arguments& a) { return copy(a, self(a).dtype()); }},
    // Of TVM's tensor, which is an array here.
    {"numpy", [](Arguments& a) { return copy(a, self(a).dtype()); }},
    {"flatten",
     [](Arguments& a) { return reshaped(a, *copy(a, self(a).dtype()).as<Array>(), {-1}); }},
    {"item", only_number},
    {"tolist", [](Arguments& a) { return as_lists(a.python, self(a)); }},
    {"__float__", as_python<float_type>},
    {"__int__", as_python<int_type>},
    {"__bool__", as_python<bool_type>},
    {"__len__", length},
    {"__iter__", rows, shares},
    {"__getitem__", item, shares},
    {"__setitem__", set_item, writes},
    {"__iadd__", in_place<'+'>, writes},
    {"__isub__", in_place<'-'>, writes},
    {"__imul__", in_place<'*'>, writes},
    {"__imatmul__", in_place<'@'>, writes},
    {"__itruediv__", in_place<'/'>, writes},
    {"__ifloordiv__", in_place<'/', '/'>, writes},
    {"__imod__", in_place<'%'>, writes},
    {"__ipow__", in_place<'*', '*'>, writes},
    {"__iand__", in_place<'&'>, writes},
    {"__ior__", in_place<'|'>, writes},
    {"__ixor__", in_place<'^'>, writes},
    {"__ilshift__", in_place<'<', '<'>, writes},
    {"__irshift__", in_place<'>', '>'>, writes},
};

constexpr python::Namespace namespaces[] = {
    python::module("numpy", both),
    python::type("numpy.ndarray", both),
    python::type("numpy.ndarray", of_array),
};

}  // namespace

python::Namespaces viewing() { return namespaces; }

}  // namespace relax::script::numpy

#include "core/relay/ops/op.h"

#include <map>

#include "core/relay/types/unifier.h"

namespace relax::relay {
namespace {

using ValueKind = AttributeValue::Kind;

const std::map<std::string_view, Op>& all_ops() {
  static const auto table = [] {
    std::map<std::string_view, Op> ops;
    for (const auto family : {elementwise_ops, reduction_ops, quantized_ops, reshaping_ops,
                              indexing_ops, layer_ops, window_ops}) {
      for (const Op& op : family()) ops.emplace(op.name, op);
    }
    return ops;
  }();
  return table;
}

}  // namespace

const Op* find_op(std::string_view name) {
  const auto found = all_ops().find(name);
  return found == all_ops().end() ? nullptr : &found->second;
}

std::vector<std::string_view> op_names() {
  return map_each(all_ops(), [](const auto& entry) { return entry.first; });
}

Type OpCall::tensor(size_t input) const {
  if (inputs_[input]->kind != TypeKind::Tensor)
    fail("argument ", input + 1, " must be a tensor, but is ", inputs_[input]);
  return inputs_[input];
}

List<Type> OpCall::tensors(size_t input) const {
  const Type tuple = inputs_[input];
  if (tuple->kind != TypeKind::Tuple || tuple->parts.empty() ||
      !std::ranges::all_of(tuple->parts, [](Type part) { return part->kind == TypeKind::Tensor; }))
    fail("argument ", input + 1, " must be a tuple of tensors, but is ", tuple);
  return tuple->parts;
}

void OpCall::require(size_t input, const Shape& shape, DType dtype) const {
  const Type expected = tensor_type(shape, dtype);
  if (!unifier_.unify(inputs_[input], expected))
    fail("argument ", input + 1, " must be ", expected, ", but is ",
         unifier_.filled(inputs_[input]));
}

const AttributeValue& OpCall::attribute(std::string_view name) const {
  return *node_->attribute(name);
}

bool OpCall::has(std::string_view name) const {
  const AttributeValue* value = node_->attribute(name);
  return value && value->kind != ValueKind::None;
}

int64_t OpCall::integer(std::string_view name) const {
  const AttributeValue& value = attribute(name);
  if (value.kind != ValueKind::Integer) fail(name, " must be an integer, not ", value.spelling);
  return value.integer;
}

std::vector<int64_t> OpCall::integers(std::string_view name) const {
  const AttributeValue& value = attribute(name);
  if (!is_integer_list(value)) fail(name, " must be a list of integers, not ", value.spelling);
  return map_each(value.items, [](const AttributeValue& item) { return item.integer; });
}

Shape OpCall::sizes(std::string_view name) const {
  const std::vector<int64_t> values = integers(name);
  return {values.begin(), values.end()};
}

Shape OpCall::sizes_as_written(std::string_view name) const {
  Shape shape = sizes(name);
  for (size_t i = 0; i < shape.size(); ++i)
    shape[i].is_wide = attribute(name).items[i].spelling.ends_with("i64");
  return shape;
}

std::string_view OpCall::string(std::string_view name) const {
  const AttributeValue& value = attribute(name);
  if (value.kind != ValueKind::String) fail(name, " must be a string, not ", value.spelling);
  return value.string;
}

DType OpCall::dtype_or(std::string_view name, DType fallback) const {
  return string(name).empty() || string(name) == "void" ? fallback : dtype(name);
}

DType OpCall::dtype(std::string_view name) const {
  const std::optional<DType> parsed = DType::parse(string(name));
  if (!parsed || parsed->is_void())
    fail(name, " must be a dtype such as \"float32\", not ", attribute(name).spelling);
  return *parsed;
}

size_t OpCall::axis(size_t rank) const { return axis_from_front(integer("axis"), rank); }

bool is_integer_list(const AttributeValue& value) {
  return value.kind == ValueKind::List && std::ranges::all_of(value.items, [](const auto& item) {
           return item.kind == ValueKind::Integer;
         });
}

size_t axis_from_front(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  if (axis < -count || axis >= count) fail("a tensor of rank ", rank, " has no axis ", axis);
  return axis < 0 ? axis + count : axis;
}

Shape broadcast(const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  for (size_t i = 1; i <= std::min(a.size(), b.size()); ++i) {
    const Size x = a[a.size() - i];
    const Size y = b[b.size() - i];
    if (x != 1 && y != 1 && !may_equal(x, y))
      fail("cannot broadcast ", a, " with ", b, ": the sizes ", x, " and ", y, " meet");
    result[result.size() - i] = x == 1 || (x.is_any() && y != 1) ? y : x;
  }
  return result;
}

Size product(const Shape& shape) {
  Size result = 1;
  for (const Size size : shape) result = result * size;
  return result;
}

Type same_as_input(const OpCall& call) { return call.tensor(0); }

Type broadcasting(const OpCall& call) {
  if (call.dtype(0) != call.dtype(1))
    fail("the dtypes ", call.dtype(0), " and ", call.dtype(1), " differ; cast one of them");
  return tensor_type(broadcast(call.shape(0), call.shape(1)), call.dtype(0));
}

void add_alike(std::vector<Op>& ops, const Op& model,
               std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) ops.emplace_back(model).name = name;
}

}  // namespace relax::relay

// What stands in square brackets: an item of a list, a tuple or a dictionary, a slice, and a
// buffer's element or region.

#include "core/ir/scalar_ops.h"
#include "core/ir/spelling.h"
#include "core/script/read/evaluator.h"

namespace relax::script {
namespace {

using python::Node;
using Kind = Node::Kind;

// The length of `start:stop`.
Scalar extent_between(Scalar start, Scalar stop) {
  if (stop->kind == ScalarKind::Add && same(stop->operands[0], start)) return stop->operands[1];
  return Analyzer().simplify(stop - start);
}

// In a lowered kernel, TVM prints a second buffer on the same memory as `B = A[0:4]`.
Scalar element_of(const Region& region, const Value& index) {
  std::vector<Scalar> indices = index.to_scalars().to_vector();
  if (indices.size() != region.ranges.size() ||
      !std::ranges::all_of(indices, [](Scalar at) { return at->dtype.is_integer(); }))
    index.fail_expecting("an integer for each dimension of the slice");
  for (size_t i = 0; i < indices.size(); ++i) {
    if (as_int(region.ranges[i].min) != 0) indices[i] = region.ranges[i].min + indices[i];
  }
  return load(region.buffer, indices);
}

}  // namespace

Value Evaluator::subscript(const Node* node) {
  const Value owner = evaluate(node->child(0));
  if (const auto* buffer = owner.as<Buffer>()) return index_buffer(*buffer, node->child(1));
  if (path_of(node->child(0)) == "T.Buffer") {
    Arguments arguments("T.Buffer", evaluate(node->child(1)).to_items().to_vector(), {});
    const Buffer buffer = read_buffer(*this, arguments);
    arguments.finish();
    return buffer;
  }
  if (const auto* path = owner.as<Path>()) {
    // Only in a pipeline can a name without a dot be left undefined.
    unsupported(path->text, "[...] is not supported; ",
                path->text.find('.') == std::string_view::npos
                    ? R"(give functions and variables by name, as in Gradient("main", ["x"]))"
                    : "write its arguments in parentheses");
  }
  if (const auto* expr = owner.as<Expr>(); expr && (*expr)->sinfo && (*expr)->sinfo->is_tensor())
    fail("a Relax tensor cannot be indexed or sliced with [...]; call R.take or R.strided_slice");
  if (node->child(1)->kind == Kind::Slice) {
    return slice_of(owner, map_each(node->child(1)->children, [&](const Node* bound) {
                      return bound ? evaluate(bound) : Value();
                    }));
  }
  const Value index = evaluate(node->child(1));
  if (owner.as<const Object*>()) return operate_on_object(owner, "[]", {index});
  if (const auto* dict = owner.as<Dict>()) {
    const auto* key = std::ranges::find(dict->keys, index.to_string());
    if (key == dict->keys.end())
      key = std::ranges::find(dict->keys, our_spelling(dialect, index.to_string()));
    if (key == dict->keys.end())
      unsupported("the entry ", string_literal(index.to_string()), " is missing or not supported");
    return dict->values[static_cast<size_t>(key - dict->keys.begin())];
  }
  if (const auto* region = owner.as<Region>()) return element_of(*region, index);
  if (!owner.as<Items>() && !owner.as<Expr>()) owner.fail_expecting("a tuple or a buffer");
  const int64_t position = index.to_int();
  if (const auto* expr = owner.as<Expr>()) {
    if (position < 0 || position > INT32_MAX)
      fail("a tuple's fields count from 0, so there is no field ", position);
    const Expr item = tuple_item(*expr, static_cast<size_t>(position));
    return (*expr)->as<Var>() ? builder.normalize(item) : item;
  }
  const List<Value> values = owner.to_items();
  const int64_t from_start = position < 0 ? position + std::ssize(values) : position;
  if (from_start < 0 || from_start >= std::ssize(values)) {
    fail("index ", position, " is past the end of ", counted(values.size(), "item"));
  }
  return values[static_cast<size_t>(from_start)];
}

Value Evaluator::index_buffer(Buffer buffer, const Node* index) {
  const python::Nodes parts = index->kind == Kind::Tuple ? index->children : python::Nodes{index};
  std::vector<Range> ranges;
  bool has_slice = false;
  for (const Node* part : parts) {
    if (part->kind != Kind::Slice) {
      for (const Value& item : items({part})) {
        for (const Scalar point : item.to_scalars()) {
          if (!point->dtype.is_integer())
            fail_at(part->range, "an index must be an integer, but this is ", point->dtype);
          ranges.push_back({point, int_imm(1, point->dtype.element())});
        }
      }
      continue;
    }
    const Scalar size =
        ranges.size() < buffer->shape.size() ? buffer->shape[ranges.size()] : int_imm(1);
    Scalar start = part->child(0) ? evaluate(part->child(0)).to_scalar() : int_imm(0, size->dtype);
    Scalar stop = part->child(1) ? evaluate(part->child(1)).to_scalar() : size;
    unify_dtypes(start, stop);
    const Scalar extent = extent_between(start, stop);
    if (part->child(2)) {
      const Scalar stride = cast(evaluate(part->child(2)).to_scalar(), start->dtype);
      ranges.push_back(
          {vector_of(ScalarKind::Ramp, {start, stride}, floor_div(extent + stride - 1, stride)),
           int_imm(1, start->dtype)});
    } else {
      ranges.push_back({start, extent});
      has_slice = true;
    }
  }
  if (ranges.size() != buffer->shape.size()) {
    fail(buffer->name, " has ", counted(buffer->shape.size(), "dimension"), ", but is given ",
         ranges.size(), " here");
  }
  if (has_slice) return Region{buffer, ranges};
  return load(buffer, map_each(ranges, [](Range range) { return range.min; }));
}

}  // namespace relax::script

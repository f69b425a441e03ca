// Changes how an intermediate buffer is kept: its memory, the padding of its rows, or its dtype.
//
//   B = T.sblock_alloc_buffer((8,))    =>    B_shared = T.sblock_alloc_buffer((8,), scope="shared")

#include "core/ir/tir_rewriter.h"
#include "core/schedule/rewriting.h"

namespace relax::schedule {
namespace {

Scheduled replaced(const Place& block, Buffer from, Buffer to) {
  return {with_buffer(*block.function, block.root().stmt, from, to)};
}

// Has `rewriter` replace the buffer and each view of it by what `change` makes of that.
void replace_with_views(TirRewriter& rewriter, const Place& block, Buffer buffer,
                        FunctionRef<void(BufferNode&, Buffer source)> change) {
  const auto replace = [&](Buffer old, Buffer source) {
    BufferNode node = *old;
    change(node, source);
    rewriter.variables[old->data] = (rewriter.buffers[old] = make_buffer(node))->data;
  };
  replace(buffer, buffer);
  for (const Place& place : block.root().subtree()) {
    for (const BufferView& view : place.block() ? place.block()->views : List<BufferView>()) {
      if (rewriter.buffers.contains(view.source.buffer)) replace(view.buffer, buffer);
    }
  }
}

class Converter : public TirRewriter {
 public:
  using TirRewriter::rewrite;

  Scalar rewrite(Scalar scalar) override {
    const Scalar made = TirRewriter::rewrite(scalar);
    return scalar->kind == ScalarKind::Load ? cast(made, scalar->dtype) : made;
  }

  Stmt rewrite(Stmt stmt) override {
    const Stmt made = TirRewriter::rewrite(stmt);
    if (!stmt->as<Store>()) return made;
    Store store = *made->as<Store>();
    store.value = cast(store.value, store.buffer->dtype.with_lanes(store.value->dtype.lanes));
    return make(store);
  }
};

}  // namespace

Scheduled storage_align(const Place& block, int64_t buffer_index, int64_t axis, int64_t factor,
                        int64_t offset) {
  const Buffer buffer = buffer_at(block, buffer_index, true);
  require_allocation(block, buffer);
  const int64_t rank = std::ssize(buffer->shape);
  if (axis < -rank || axis >= rank) refuse(block, buffer->name, " has no axis ", axis);
  if (factor <= 0) fail("the factor must be above 0, but is ", factor);
  const std::vector<int64_t> entry{buffer_index, axis < 0 ? axis + rank : axis, factor,
                                   offset % factor};

  constexpr std::string_view key = "buffer_dim_align";
  std::vector<Attr> entries;
  if (const Attr* earlier = block.block()->annotations.find(key)) {
    const auto* list = earlier->as<List<Attr>>();
    const auto is_entry = [](const Attr& each) {
      return each.as<List<Attr>>() && each.to_ints().size() == 4;
    };
    if (!list || !std::ranges::all_of(*list, is_entry))
      refuse(block, "each entry of ", key, " must be four integers");
    entries = list->to_vector();
  }
  const auto same_axis = std::ranges::find_if(entries, [&](const Attr& each) {
    return each.to_ints()[0] == entry[0] && each.to_ints()[1] == entry[1];
  });
  (same_axis == entries.end() ? entries.emplace_back() : *same_axis) = entry;
  const auto write = [&](Block& node) {
    node.annotations = node.annotations.with(key, List<Attr>(entries));
  };
  return {Edits().edit<Block>(block, write).result()};
}

Scheduled set_scope(const Place& block, Buffer buffer, Name scope) {
  require_storage_scope(scope);
  if (buffer->scope == scope) return {block.function};
  require_allocation(block, buffer);
  return replaced(block, buffer,
                  buffer_like(buffer, cat(buffer->name, "_", scope), scope, buffer->shape));
}

Scheduled set_axis_separator(const Place& block, Buffer buffer,
                             const std::vector<int64_t>& separators) {
  if (!std::ranges::is_sorted(separators) ||
      (!separators.empty() && (separators[0] < 0 || separators.back() > std::ssize(buffer->shape))))
    fail("the separators must rise, from 0 to at most ", buffer->shape.size());
  TirRewriter rewriter;
  replace_with_views(rewriter, block, buffer, [&](BufferNode& node, Buffer source) {
    // A view lacks the first axes.
    const int64_t lacking = std::ssize(source->shape) - std::ssize(node.shape);
    const auto own =
        map_each(separators, [&](int64_t axis) { return std::max<int64_t>(axis - lacking, 0); });
    node.options = node.options.with("axis_separators", own);
  });
  return {rewriter.rewrite_kernel(block.function)};
}

Scheduled unsafe_set_dtype(const Place& block, Buffer buffer, DType dtype) {
  require_allocation(block, buffer);
  Converter converter;
  replace_with_views(converter, block, buffer, [&](BufferNode& node, Buffer /*source*/) {
    node.dtype = dtype;
    node.data = {};
  });
  return {converter.rewrite_kernel(block.function)};
}

}  // namespace relax::schedule

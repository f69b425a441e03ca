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

void require_no_view(const Place& block, Buffer buffer) {
  for (const Place& place : block.root().subtree()) {
    for (const BufferView& view : place.block() ? place.block()->views : List<BufferView>()) {
      if (view.source.buffer == buffer)
        unsupported("this is not supported for a buffer that T.match_buffer has a view of");
    }
  }
}

class Converter : public TirRewriter {
 public:
  Converter(Buffer from, Buffer to) : from_(from), to_(to) { buffers[from] = to; }

  using TirRewriter::rewrite;
  Scalar rewrite(Scalar scalar) override {
    const Scalar made = TirRewriter::rewrite(scalar);
    return scalar->kind == ScalarKind::Load && scalar->buffer == from_ ? cast(made, from_->dtype)
                                                                       : made;
  }
  Stmt rewrite(Stmt stmt) override {
    stmt = TirRewriter::rewrite(stmt);
    const auto* store = stmt->as<Store>();
    if (!store || store->buffer != to_) return stmt;
    return make(Store{{}, to_, store->indices, cast(store->value, to_->dtype), store->predicate});
  }

 private:
  Buffer from_;
  Buffer to_;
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
  require_no_view(block, buffer);
  BufferNode node = *buffer;
  node.options = node.options.with("axis_separators", separators);
  return replaced(block, buffer, make_buffer(node));
}

Scheduled unsafe_set_dtype(const Place& block, Buffer buffer, DType dtype) {
  const Place& owner = require_allocation(block, buffer);
  require_no_view(block, buffer);
  BufferNode node = *buffer;
  node.dtype = dtype;
  node.data = {};
  return {
      Edits().replace(owner, Converter(buffer, make_buffer(node)).rewrite(owner.stmt)).result()};
}

}  // namespace relax::schedule

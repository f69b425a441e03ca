#include "core/schedule/records.h"

#include "core/ir/scalar_ops.h"
#include "core/schedule/checks.h"

namespace relax::schedule {
namespace {

using enum Parameter::Type;
using Type = Parameter::Type;
constexpr auto optional = Parameter::Form::Optional;

constexpr Parameter loop{"loop", Loop};
constexpr Parameter block{"block", Type::Block};
constexpr Parameter either{"block_or_loop", LoopOrBlock};
constexpr Parameter loops{"loops", Loops, Parameter::Form::Positional};
constexpr Parameter factors{"factors", Factors};
constexpr Parameter unit_iters{"preserve_unit_iters", Flag, optional, 1};
constexpr Parameter unit_loops{"preserve_unit_loops", Flag, optional, 0};
constexpr Parameter position{"index", Int, optional, -1};
constexpr Parameter buffer{"buffer", Type::Buffer};
constexpr Parameter read_buffer{"read_buffer_index", ReadIndex};
constexpr Parameter write_buffer{"write_buffer_index", WriteIndex};
constexpr Parameter own_buffer{"buffer_index", WriteIndex};
constexpr Parameter scope{"storage_scope", Text};
constexpr Parameter consumers{"consumer_blocks", Blocks, optional};
constexpr Parameter axis_map{"index_map", AxisMap};
constexpr Parameter key{"ann_key", Text};

relax::Buffer buffer_of(const Call& c, bool is_write) {
  return buffer_at(c.place(), c[1].to_int(), is_write);
}

template <LoopKind kind>
Scheduled mark(Call& c) {
  return set_loop_kind(c.place(), kind);
}

template <bool is_write>
Scheduled cache(Call& c) {
  return (is_write ? cache_write : cache_read)(c.place(), buffer_of(c, is_write), c[2].to_string(),
                                               c.places(3));
}

template <bool is_write>
Scheduled cache_by_map(Call& c) {
  return reindex_cache(c.place(), buffer_of(c, is_write), is_write, c[2].to_string(),
                       *c[3].as<relax::IndexMap>());
}

template <bool is_reverse>
Scheduled move_block(Call& c) {
  if (const Ref location = c.arguments[1].variable; location->is_location) {
    if (location->number == -1) return {c.place().function};
    return (is_reverse ? reverse_compute_inline : compute_inline)(c.place());
  }
  return (is_reverse ? reverse_compute_at : compute_at)(c.place(), c.place(1), c[2].to_bool(),
                                                        c[3].to_int());
}

std::vector<Primitive> loop_records() {
  constexpr auto list = Primitive::Gives::List;
  return {
      {"split",
       "Cuts a loop into an outer and an inner one, or more.",
       {loop, factors, unit_iters, {"disable_predication", Flag, optional, 0}},
       [](Call& c) { return split(c.place(), c.factors(1), c[2].to_bool(), c[3].to_bool()); },
       list},
      {"fuse",
       "Makes one loop of a nest.",
       {loops, unit_iters},
       [](Call& c) { return fuse(c.places(), c[1].to_bool()); }},
      {"merge",
       "Runs the bodies of loops with the same extents in one loop.",
       {loops},
       [](Call& c) { return merge(c.places()); }},
      {"reorder",
       "Puts loops of one nest in another order.",
       {loops},
       [](Call& c) { return reorder(c.places()); }},
      {"reorder_block_iter_var",
       "Lists the axes of a block in another order.",
       {block, {"new_order", Ints}},
       [](Call& c) { return reorder_block_iter_var(c.place(), c[1].to_ints()); }},
      {"loop_partition",
       "Cuts a loop into stretches that run one after the other.",
       {loop, factors, unit_iters},
       [](Call& c) { return loop_partition(c.place(), c.factors(1)); },
       list},
      {"add_unit_loop",
       "Puts a loop of one step around a loop or a block.",
       {either},
       [](Call& c) { return add_unit_loop(c.place()); }},
      {"parallel", "Runs the steps of a loop on several cores.", {loop}, mark<LoopKind::Parallel>},
      {"vectorize", "Runs the steps of a loop as one vector.", {loop}, mark<LoopKind::Vectorized>},
      {"unroll", "Has the steps of a loop written out.", {loop}, mark<LoopKind::Unrolled>},
      {"bind",
       "Runs the steps of a loop as threads, or as blocks of threads.",
       {loop, {"thread_axis", Text}},
       [](Call& c) { return set_loop_kind(c.place(), LoopKind::ThreadBinding, c[1].to_string()); }},
  };
}

std::vector<Primitive> block_records() {
  return {
      {"cache_read",
       "Gives a block a copy of a buffer to read.",
       {block, read_buffer, scope, consumers},
       cache<false>},
      {"cache_write",
       "Gives a block a buffer of its own to write, which is copied back.",
       {block, write_buffer, scope, consumers},
       cache<true>},
      {"reindex",
       "Gives a block a copy of a buffer that it indexes by its plain axes.",
       {block, buffer},
       [](Call& c) { return reindex(c.place(), c.buffer(1).first, c.buffer(1).second); }},
      {"reindex_cache_read",
       "As cache_read, with the copy laid out by a map of the block's axes.",
       {block, read_buffer, scope, axis_map},
       cache_by_map<false>},
      {"reindex_cache_write",
       "As cache_write, with the copy laid out by a map of the block's axes.",
       {block, write_buffer, scope, axis_map},
       cache_by_map<true>},
      {"compute_at",
       "Moves a block into a loop of its consumers, to compute there what they need.",
       {block, loop, unit_loops, position},
       move_block<false>},
      {"reverse_compute_at",
       "Moves a block into a loop of its producers, to consume what they have just made.",
       {block, loop, unit_loops, position},
       move_block<true>},
      {"compute_inline",
       "Writes the formula of a block into its consumers.",
       {block},
       [](Call& c) { return compute_inline(c.place()); }},
      {"reverse_compute_inline",
       "Writes the formula of a block into its producer.",
       {block},
       [](Call& c) { return reverse_compute_inline(c.place()); }},
      {"decompose_reduction",
       "Makes the init of a reduction a block of its own, before a loop.",
       {block, loop},
       [](Call& c) { return decompose_reduction(c.place(), c.place(1)); }},
      {"rfactor",
       "Gives each step of a reducing loop a result of its own, and combines those afterwards.",
       {loop, {"factor_axis", Int}},
       [](Call& c) { return rfactor(c.place(), c[1].to_int(), !c.schedule.checks()); }},
      {"blockize",
       "Makes a loop, or several blocks, one block that works on a whole tile.",
       {{"target", LoopOrBlocks}, unit_iters},
       [](Call& c) {
         return c.arguments[0].is_list ? blockize(c.places(), c[1].to_bool())
                                       : blockize(c.place(), c[1].to_bool());
       }},
      {"tensorize",
       "Replaces the work on one tile by an intrinsic that does the same.",
       {either, {"tensor_intrin", Type::Intrinsic}, unit_iters},
       [](Call& c) { return tensorize(c.place(), *c.arguments[1].intrinsic, c[2].to_bool()); }},
      {"transform_block_layout",
       "Gives a block other axes, and a loop for each.",
       {block, axis_map},
       [](Call& c) { return transform_block_layout(c.place(), *c[1].as<relax::IndexMap>()); }},
      {"pad_einsum",
       "Rounds the axes of a sum of products up to multiples, on copies filled up with zeros.",
       {block, {"padding", Ints}},
       [](Call& c) { return pad_einsum(c.place(), c[1].to_ints()); }},
      {"decompose_padding",
       "Makes a block that pads two: one fills in the constant, and one copies the rest.",
       {block, loop},
       [](Call& c) { return decompose_padding(c.place(), c.place(1)); }},
      {"annotate",
       "Leaves a remark on a loop or a block, for a later pass.",
       {either, key, {"ann_val", Value}},
       [](Call& c) { return annotate(c.place(), c[1].to_string(), c[2]); },
       Primitive::Gives::OneOrNone,
       Primitive::Kind::Changes,
       "the first value of a key stands; unannotate that first"},
      {"unannotate",
       "Takes such a remark away.",
       {either, key},
       [](Call& c) { return unannotate(c.place(), c[1].to_string()); }},
  };
}

std::vector<Primitive> buffer_records() {
  return {
      {"transform_layout",
       "Lays a buffer out anew, and has every block follow.",
       {block,
        buffer,
        {"index_map", Type::IndexMap},
        {"pad_value", PadValue, optional},
        {"assume_injective_transform", Flag, optional, 0}},
       [](Call& c) {
         const Attr padding = c[3];
         return transform_layout(c.place(), c.buffer(1).first, *c[2].as<relax::IndexMap>(),
                                 padding.as<relax::IndexMap>(), c[4].to_bool());
       }},
      {"storage_align",
       "Asks for a buffer's stride along an axis to be a multiple of a factor, plus an offset.",
       {block, own_buffer, {"axis", Int}, {"factor", Int}, {"offset", Int}},
       [](Call& c) {
         return storage_align(c.place(), c[1].to_int(), c[2].to_int(), c[3].to_int(),
                              c[4].to_int());
       }},
      {"set_scope",
       "Moves a buffer into another kind of memory.",
       {block, own_buffer, scope},
       [](Call& c) { return set_scope(c.place(), buffer_of(c, true), c[2].to_string()); }},
      {"set_axis_separator",
       "Says which axes of a buffer stay apart when it is flattened.",
       {block, buffer, {"axis_separators", Ints}},
       [](Call& c) { return set_axis_separator(c.place(), c.buffer(1).first, c[2].to_ints()); }},
      {"unsafe_set_dtype",
       "Keeps a buffer in another dtype, which may change the values.",
       {block, own_buffer, {"dtype", Text}},
       [](Call& c) {
         const auto dtype = DType::parse(c[2].to_string());
         if (!dtype) fail("there is no dtype ", c[2].to_string());
         return unsafe_set_dtype(c.place(), buffer_of(c, true), *dtype);
       }},
  };
}

}  // namespace

Argument Parameter::fallback() const {
  if (type == Blocks) return Argument::list(Refs());
  if (!number) return {};
  return type == Flag ? Argument(*number != 0) : Argument(*number);
}

Places Call::places(size_t index) const {
  return map_each(arguments[index].items,
                  [&](const Argument& item) { return &schedule.place(item.variable); });
}

std::pair<relax::Buffer, bool> Call::buffer(size_t index) const {
  const List<Argument> pair = arguments[index].items;
  const bool is_write = pair[0].value.to_string() == "write";
  return {buffer_at(place(), pair[1].value.to_int(), is_write), is_write};
}

std::vector<Scalar> Call::factors(size_t index) const {
  const DType dtype = place().loop()->var->dtype;
  return map_each(arguments[index].items, [&](const Argument& item) {
    const Attr factor = item.plain();
    if (factor.is_none() || (item.variable && factor.to_int() < 0)) return Scalar();
    if (const auto* size = factor.as<Scalar>()) return *size;
    if (factor.to_int() > highest_value(dtype)->int_value)
      fail("the factor ", factor.to_int(), " is too large for a loop of ", dtype);
    return int_imm(factor.to_int(), dtype);
  });
}

const std::vector<Primitive>& all_primitives() {
  static const std::vector<Primitive> table = [] {
    std::vector<Primitive> all;
    for (const auto group :
         {query_records, loop_records, block_records, buffer_records, sampling_records})
      std::ranges::move(group(), std::back_inserter(all));
    return all;
  }();
  return table;
}

const Primitive& primitive_named(std::string_view name) {
  const auto found = std::ranges::find(all_primitives(), name, &Primitive::name);
  if (found == all_primitives().end()) fail("there is no primitive ", name);
  return *found;
}

}  // namespace relax::schedule

// The arguments of each primitive, as Python gives them.

#include "core/library/schedule/schedule.h"
#include "core/schedule/checks.h"

namespace relax::library {
namespace {

using schedule::Scheduled;
using tir::Place;
using tir::Places;

enum class Gives : uint8_t { One, List };

template <Scheduled (*primitive)(ScheduleCall&, Arguments&), Gives gives = Gives::One>
Value step(Arguments& a) {
  ScheduleCall call(a);
  const Values made = call.apply([&] { return primitive(call, a); });
  if (gives == Gives::List) return Value::list(made);
  return made.empty() ? Value() : made[0];
}

Places loops_in(ScheduleCall& call, Arguments& a) {
  return map_each(a.rest(), [&](const Value& value) { return &call.loop(value); });
}

std::vector<int64_t> integers_in(const Value& value) {
  return map_each(value.to_items(), [](const Value& item) { return item.to_int(); });
}

bool keeps_unit_loops(Arguments& a) { return a.get("preserve_unit_iters", true).to_bool(); }

std::vector<Scalar> factors_for(const Place& loop, Arguments& a) {
  return map_each(a.required("factors").to_items(), [&](const Value& factor) {
    return factor.is_none() ? Scalar() : factor.to<Scalar>(loop.loop()->var->dtype);
  });
}

IndexMap map_of_axes(ScheduleCall& call, const Place& block, Arguments& a) {
  const List<DType> dtypes =
      map_each(block.block()->axes, [](const BlockAxis& axis) { return axis.var->dtype; });
  return call.host.to_index_map(a.required("index_map"), dtypes);
}

Scheduled loop_partition(ScheduleCall& call, Arguments& a) {
  const Place& loop = call.loop();
  const std::vector<Scalar> factors = factors_for(loop, a);
  keeps_unit_loops(a);
  return schedule::loop_partition(loop, factors);
}

Scheduled split(ScheduleCall& call, Arguments& a) {
  const Place& loop = call.loop();
  const std::vector<Scalar> factors = factors_for(loop, a);
  const bool keeps = keeps_unit_loops(a);
  return schedule::split(loop, factors, keeps, a.get("disable_predication", false).to_bool());
}

Scheduled fuse(ScheduleCall& call, Arguments& a) {
  const Places loops = loops_in(call, a);
  return schedule::fuse(loops, keeps_unit_loops(a));
}

Scheduled merge(ScheduleCall& call, Arguments& a) { return schedule::merge(loops_in(call, a)); }
Scheduled reorder(ScheduleCall& call, Arguments& a) { return schedule::reorder(loops_in(call, a)); }

Scheduled reorder_axes(ScheduleCall& call, Arguments& a) {
  const Place& block = call.block();
  return schedule::reorder_block_iter_var(block, integers_in(a.required("new_order")));
}

Scheduled add_unit_loop(ScheduleCall& call, Arguments& a) {
  return schedule::add_unit_loop(call.place(a.required("block_or_loop")));
}

template <LoopKind kind>
Scheduled mark(ScheduleCall& call, Arguments& a) {
  const Place& loop = call.loop();
  return schedule::set_loop_kind(
      loop, kind, kind == LoopKind::ThreadBinding ? a.required("thread_axis").to_string() : Name());
}

Buffer buffer_in(ScheduleCall& call, const Place& block, const Value& value, bool is_write) {
  return value.is_integer() ? schedule::buffer_at(block, value.to_int(), is_write)
                            : call.buffer(block, value).first;
}

template <bool is_write>
Scheduled cache(ScheduleCall& call, Arguments& a) {
  const Place& block = call.block();
  const Buffer buffer = buffer_in(
      call, block, a.required(is_write ? "write_buffer_index" : "read_buffer_index"), is_write);
  const Name scope = a.required("storage_scope").to_string();
  const Places consumers = map_each(a.get("consumer_blocks", Value::tuple({})).to_items(),
                                    [&](const Value& value) { return &call.block(value); });
  return (is_write ? schedule::cache_write : schedule::cache_read)(block, buffer, scope, consumers);
}

Scheduled reindex(ScheduleCall& call, Arguments& a) {
  const Place& block = call.block();
  const auto [buffer, is_write] = call.buffer(block, a.required("buffer"));
  return schedule::reindex(block, buffer, is_write);
}

// sample_compute_location may have chosen to leave the block where it is, or to inline it.
template <bool is_reverse>
Scheduled compute_at(ScheduleCall& call, Arguments& a) {
  const Place& block = call.block();
  const Value loop = a.required("loop");
  const bool keeps = a.get("preserve_unit_loops", false).to_bool();
  const int64_t index = a.get("index", -1).to_int();
  if (loop.is(Value(-1))) return {block.function};
  if (loop.is(Value(-2)))
    return (is_reverse ? schedule::reverse_compute_inline : schedule::compute_inline)(block);
  return (is_reverse ? schedule::reverse_compute_at : schedule::compute_at)(block, call.loop(loop),
                                                                            keeps, index);
}

template <Scheduled (*primitive)(const Place&)>
Scheduled of_block(ScheduleCall& call, Arguments& /*a*/) {
  return primitive(call.block());
}

Scheduled decompose_reduction(ScheduleCall& call, Arguments& /*a*/) {
  const Place& block = call.block();
  return schedule::decompose_reduction(block, call.loop());
}

Scheduled rfactor(ScheduleCall& call, Arguments& a) {
  const Place& loop = call.loop();
  return schedule::rfactor(loop, a.required("factor_axis").to_int());
}

Scheduled blockize(ScheduleCall& call, Arguments& a) {
  const Value target = a.required("target");
  if (target.is_sequence()) unsupported("blockize of a list of blocks is not supported");
  const Place& loop = call.loop(target);
  return schedule::blockize(loop, keeps_unit_loops(a));
}

Scheduled transform_block_layout(ScheduleCall& call, Arguments& a) {
  const Place& block = call.block();
  return schedule::transform_block_layout(block, map_of_axes(call, block, a));
}

Scheduled transform_layout(ScheduleCall& call, Arguments& a) {
  const Place& block = call.block();
  const Buffer buffer = call.buffer(block, a.required("buffer")).first;
  const List<DType> dtypes = map_each(buffer->shape, [](Scalar size) { return size->dtype; });
  const IndexMap map = call.host.to_index_map(a.required("index_map"), dtypes);
  const auto pad_value = a.optional("pad_value");
  return schedule::transform_layout(block, buffer, map, pad_value.has_value(),
                                    a.get("assume_injective_transform", false).to_bool());
}

template <bool is_write>
Scheduled reindex_cache(ScheduleCall& call, Arguments& a) {
  const Place& block = call.block();
  const Buffer buffer = buffer_in(
      call, block, a.required(is_write ? "write_buffer_index" : "read_buffer_index"), is_write);
  const Name scope = a.required("storage_scope").to_string();
  return schedule::reindex_cache(block, buffer, is_write, scope, map_of_axes(call, block, a));
}

Scheduled pad_einsum(ScheduleCall& call, Arguments& a) {
  const Place& block = call.block();
  return schedule::pad_einsum(block, integers_in(a.required("padding")));
}

// The intrinsics are kept by name, each as its two functions.
Value register_intrinsic(Arguments& a) {
  const Name name = a.required("name").to_string();
  const Values functions{a.required("desc"), a.required("impl")};
  for (const Value& function : functions) {
    if (!script::node_in<PrimFunc>(function)) function.fail_expecting("a PrimFunc");
  }
  schedule::check_intrinsic(
      {script::node_in<PrimFunc>(functions[0]), script::node_in<PrimFunc>(functions[1])});
  if (!a.python.settings.find("register"))
    a.python.settings.set("register", make_object<python::Dict>());
  auto& known =
      python::known(*a.python.settings.find("register")).expect<python::Dict>("a dictionary");
  if (!a.get("override", false).to_bool() && known.find(name))
    fail("there is an intrinsic ", name, " already; pass override=True");
  known.set(name, Value::tuple(functions));
  return {};
}

Scheduled tensorize(ScheduleCall& call, Arguments& a) {
  const Place& place = call.place(a.required("block_or_loop"));
  const Value name = a.required("tensor_intrin");
  const Value* known = a.python.settings.find("register");
  const Value* found =
      known ? python::known(*known).expect<python::Dict>("a dictionary").find(name.to_text())
            : nullptr;
  if (!found)
    fail_at(name.range, "there is no intrinsic ", name.to_text(),
            "; give one to TensorIntrin.register first");
  const schedule::Intrinsic intrinsic{script::node_in<PrimFunc>(found->items()[0]),
                                      script::node_in<PrimFunc>(found->items()[1])};
  return schedule::tensorize(place, intrinsic, keeps_unit_loops(a));
}

Scheduled storage_align(ScheduleCall& call, Arguments& a) {
  const Place& block = call.block();
  const auto [index, axis, factor, offset] =
      std::array{a.required("buffer_index").to_int(), a.required("axis").to_int(),
                 a.required("factor").to_int(), a.required("offset").to_int()};
  return schedule::storage_align(block, index, axis, factor, offset);
}

Scheduled set_scope(ScheduleCall& call, Arguments& a) {
  const Place& block = call.block();
  const Buffer buffer = buffer_in(call, block, a.required("buffer_index"), true);
  return schedule::set_scope(block, buffer, a.required("storage_scope").to_string());
}

Scheduled set_axis_separator(ScheduleCall& call, Arguments& a) {
  const Place& block = call.block();
  const Buffer buffer = call.buffer(block, a.required("buffer")).first;
  return schedule::set_axis_separator(block, buffer, integers_in(a.required("axis_separators")));
}

Scheduled set_dtype(ScheduleCall& call, Arguments& a) {
  const Place& block = call.block();
  const Buffer buffer = buffer_in(call, block, a.required("buffer_index"), true);
  return schedule::unsafe_set_dtype(block, buffer, a.required("dtype").to<DType>());
}

Scheduled annotate(ScheduleCall& call, Arguments& a) {
  const Place& place = call.place(a.required("block_or_loop"));
  const Name key = a.required("ann_key").to_string();
  return schedule::annotate(place, key, a.required("ann_val").to<Attr>());
}

Scheduled unannotate(ScheduleCall& call, Arguments& a) {
  const Place& place = call.place(a.required("block_or_loop"));
  return schedule::unannotate(place, a.required("ann_key").to_string());
}

Scheduled missing(ScheduleCall& /*call*/, Arguments& /*a*/) {
  unsupported("this primitive is not supported");
}

constexpr int changes = Member::Mutates | Member::BuildsIr;
constexpr Member primitives[] = {
    {"split", step<split, Gives::List>, changes},
    {"fuse", step<fuse>, changes},
    {"merge", step<merge>, changes},
    {"reorder", step<reorder>, changes},
    {"reorder_block_iter_var", step<reorder_axes>, changes},
    {"add_unit_loop", step<add_unit_loop>, changes},
    {"parallel", step<mark<LoopKind::Parallel>>, changes},
    {"vectorize", step<mark<LoopKind::Vectorized>>, changes},
    {"unroll", step<mark<LoopKind::Unrolled>>, changes},
    {"bind", step<mark<LoopKind::ThreadBinding>>, changes},
    {"cache_read", step<cache<false>>, changes},
    {"cache_write", step<cache<true>>, changes},
    {"reindex", step<reindex>, changes},
    {"compute_at", step<compute_at<false>>, changes},
    {"reverse_compute_at", step<compute_at<true>>, changes},
    {"compute_inline", step<of_block<schedule::compute_inline>>, changes},
    {"reverse_compute_inline", step<of_block<schedule::reverse_compute_inline>>, changes},
    {"decompose_reduction", step<decompose_reduction>, changes},
    {"rfactor", step<rfactor>, changes},
    {"blockize", step<blockize>, changes},
    {"transform_block_layout", step<transform_block_layout>, changes},
    {"storage_align", step<storage_align>, changes},
    {"set_scope", step<set_scope>, changes},
    {"set_axis_separator", step<set_axis_separator>, changes},
    {"unsafe_set_dtype", step<set_dtype>, changes},
    {"annotate", step<annotate>, changes},
    {"unannotate", step<unannotate>, changes},
    {"loop_partition", step<loop_partition, Gives::List>, changes},
    {"reindex_cache_read", step<reindex_cache<false>>, changes},
    {"reindex_cache_write", step<reindex_cache<true>>, changes},
    {"transform_layout", step<transform_layout>, changes},
    {"tensorize", step<tensorize>, changes},
    {"pad_einsum", step<pad_einsum>, changes},
    {"decompose_padding", step<missing>, changes},
};
constexpr Member of_intrinsic[] = {
    {"register", register_intrinsic, Member::Static | Member::BuildsIr | Member::Sets}};
constexpr python::Namespace namespaces[] = {
    python::type("tvm.s_tir.Schedule", primitives),
    python::type("tvm.s_tir.TensorIntrin", of_intrinsic),
    python::alias("tvm.tirx.TensorIntrin", "tvm.s_tir.TensorIntrin"),
};

}  // namespace

python::Namespaces schedule_primitives() { return namespaces; }

}  // namespace relax::library

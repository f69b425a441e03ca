// For a matrix times a vector, where the terms of one sum lie side by side. The sum is taken in three
// stages: each lane of each thread has a part, a thread adds up its lanes, and threads add up theirs.
//
//   for b in blockIdx.x: for y in threadIdx.y(16):          # A row.
//       for x in threadIdx.x(32): for v in vectorized(4):   # A part of its sum.
#include "core/ir/scalar_ops.h"
#include "core/schedule/rules/preparing.h"
#include "core/schedule/rules/rules.h"

namespace relax::schedule {
namespace {

struct Sizes {
  int64_t rows;     // Of one block of threads.
  int64_t sharers;  // Of one row.
  int64_t run;      // Terms that a thread takes at once.
  int64_t lanes;
  int64_t unrolled;
  int64_t fetched_bits;  // Of the matrix, at once.
  bool shares_vector;
};

struct Nest {
  Ref rows;
  Ref terms;
  int64_t pack = 1;
};

// One loop over the rows, of all batches, and one over the terms.
Nest flattened(Plan& plan, Ref block, const MemoryOrder& order,
               const std::vector<Scalar>& of_vector) {
  const Refs loops = plan.loops(block);
  const List<BlockAxis> axes = plan.node(block).axes;
  Refs batches;
  Refs rows;
  Refs terms;
  Refs in_pack;
  Nest nest{};
  for (const auto [axis, pack] : order.steps) {
    Ref loop = loops[axis];
    if (pack > 1) {
      const auto parts = plan.split(loop, {rest, nest.pack = pack});
      loop = parts[0];
      in_pack = {parts[1]};
    }
    Refs& spatial = contains(of_vector, axes[axis].var) ? batches : rows;
    (axes[axis].kind == AxisKind::Reduce ? terms : spatial).push_back(loop);
  }
  for (Refs* group : {&in_pack, &batches}) {
    if (group->empty()) *group = {plan.add_unit_loop(block)};
  }
  plan.reorder(batches + rows + terms + in_pack);
  const Refs fused{plan.fuse(batches), plan.fuse(rows), plan.fuse(terms)};
  nest.rows = plan.fuse({fused[0], fused[1]});
  nest.terms = plan.fuse({fused[2], in_pack[0]});
  return nest;
}

Sizes sizes_for(Plan& plan, const Nest& nest, Scalar vector_bytes, const Target& target) {
  const bool is_cuda = is_cuda_not_webgpu(target);
  const bool has_many_rows = is_cuda && as_int(plan.extent(nest.rows));
  Sizes sizes{.rows = has_many_rows ? 16 : 1, .sharers = has_many_rows ? 32 : 64};
  sizes.run =
      nest.pack > 1 ? nest.pack : largest_factor(plan.extent(nest.terms), {8, 4, 2}, sizes.sharers);
  sizes.lanes = is_cuda ? largest_factor(int_imm(sizes.run), {4, 2}) : 1;
  sizes.fetched_bits = is_cuda ? 32 : 1;
  sizes.unrolled = is_cuda ? 256 : 64;
  sizes.shares_vector =
      is_cuda && as_int(vector_bytes) &&
      vector_bytes->int_value <= target.number("max_shared_memory_per_block").value_or(48 << 10);
  return sizes;
}

class Stages {
 public:
  Stages(Plan& plan, Ref total, const Nest& nest, const Sizes& sizes)
      : plan_(plan), total_(total), sizes_(sizes) {
    plan.split(nest.rows, {rest, sizes.rows, 1});
    const auto [round, thread, step, lane] =
        plan.split(nest.terms, {rest, sizes.sharers, sizes.run / sizes.lanes, sizes.lanes});
    plan.reorder({round, step, thread, lane});
    const Ref part = plan.fuse({thread, lane});
    of_lanes_ = plan.rfactor(part);
    of_threads_ = plan.rfactor(plan.split(part, {sizes.sharers, rest})[0]);
  }

  void add_up_in_lanes() {
    const Refs own = plan_.loops(of_lanes_);
    const auto [thread, lane] = plan_.split(own[5], {sizes_.sharers, rest});
    plan_.reorder({own[0], own[1], thread, own[3], own[2], own[4], lane});
    plan_.bind(group_ = own[0], "blockIdx.x");
    plan_.bind(own[1], "threadIdx.y");
    plan_.bind(thread, "threadIdx.x");
    plan_.vectorize(lane);
    fetch_matrix(round_ = own[3]);
    if (sizes_.shares_vector) fetch_vector(thread);
  }

  void add_up_lanes() {
    const Refs own = plan_.reverse_compute_at(of_threads_, group_);
    const auto [outer, row, inner] = split_rows({own.begin() + 2, own.end()});
    const auto [step, lane] = plan_.split(inner, {rest, 1});
    const Ref rows = plan_.fuse({outer, row});
    plan_.reorder({rows, own[0], step, lane, own[1]});
    plan_.bind(rows, "threadIdx.y");
    plan_.bind(own[0], "threadIdx.x");
    plan_.vectorize(lane);
    keep_in_registers(of_lanes_, round_, round_);
    keep_in_registers(of_threads_, own[1], step);
  }

  void add_up_threads() {
    const Refs own = plan_.reverse_compute_at(total_, group_);
    const auto [outer, row, inner] = split_rows({own.begin() + 1, own.end()});
    const Ref rows = plan_.fuse({outer, row});
    plan_.reorder({inner, rows, own[0]});
    plan_.bind(rows, "threadIdx.y");
    plan_.bind(own[0], "threadIdx.x");
  }

  void take_consumer(Ref consumer) {
    const bool is_spread = spreads_result(plan_.node(consumer), plan_.node(total_));
    const Refs own = plan_.reverse_compute_at(consumer, group_);
    plan_.set_scope(total_, is_spread ? "shared" : "local");
    if (is_spread) {
      plan_.bind(plan_.split(plan_.fuse(own), {rest, sizes_.rows})[1], "threadIdx.x");
    } else {
      const auto [outer, row, inner] = split_rows(own);
      plan_.bind(plan_.fuse({outer, row}), "threadIdx.y");
    }
  }

 private:
  std::array<Ref, 3> split_rows(const Refs& loops) {
    return plan_.split(plan_.fuse(loops), {rest, sizes_.rows, 1});
  }

  void fetch_matrix(Ref round) {
    const int64_t bits = (*plan_.node(of_lanes_).reads)[1].buffer->dtype.bits;
    const Refs own = plan_.compute_at(plan_.cache_read(of_lanes_, 1, "local"), round);
    const Ref elements =
        plan_.fuse({own.end() - std::min<ptrdiff_t>(2, std::ssize(own)), own.end()});
    plan_.vectorize(
        plan_.split(elements, {rest, std::max<int64_t>(sizes_.fetched_bits / bits, 1)})[1]);
  }

  // All threads of a block fetch it together.
  void fetch_vector(Ref thread) {
    const Ref elements = plan_.compute_at(plan_.cache_read(of_lanes_, 0, "shared"), thread).back();
    const int64_t lanes =
        largest_factor(plan_.extent(elements), {8, 4, 2}, sizes_.rows * sizes_.sharers);
    const auto [round, y, x, lane] =
        plan_.split(elements, {rest, sizes_.rows, sizes_.sharers, lanes});
    plan_.bind(y, "threadIdx.y");
    plan_.bind(x, "threadIdx.x");
    plan_.vectorize(lane);
    plan_.annotate(round, "pragma_unroll_explicit", sizes_.unrolled);
    plan_.annotate(round, "pragma_vectorize", 1);
  }

  void keep_in_registers(Ref block, Ref first_term, Ref unrolled) {
    plan_.decompose_reduction(block, first_term);
    plan_.set_scope(block, "local");
    plan_.unroll_inside(unrolled, sizes_.unrolled);
  }

  Plan& plan_;
  Ref total_;
  Sizes sizes_;
  Ref of_lanes_;
  Ref of_threads_;
  Ref group_ = nullptr;
  Ref round_ = nullptr;
};

}  // namespace

bool schedule_gemv(Plan& plan, const Target& target) {
  const auto found = as_sum_and_consumer(plan);
  if (!found) return false;
  const Block& sum = plan.node(found->sum);
  // The first two reads are fetched ahead.
  const List<Region> reads = *sum.reads;
  if (sum.axes.size() > 3 || sum.axes[found->order.steps.back().axis].kind != AxisKind::Reduce ||
      found->order.steps.size() != sum.axes.size() || reads.size() < 2 || reads[0].ranges.empty() ||
      reads[1].ranges.empty())
    return false;

  // A vector is what is read with some of the axes only.
  std::vector<Scalar> of_vector;
  Scalar vector_bytes = int_imm(0);
  for (const Region& region : *sum.reads) {
    const std::vector<Scalar> axes = axes_in(region, sum);
    if (axes.empty() || axes.size() == sum.axes.size()) continue;
    of_vector.insert(of_vector.end(), axes.begin(), axes.end());
    Scalar bytes = int_imm(static_cast<int64_t>(region.buffer->dtype.bytes()));
    for (const Scalar size : region.buffer->shape) bytes = bytes * size;
    vector_bytes = vector_bytes + bytes;
  }
  const auto is_row = [&](const BlockAxis& axis) {
    return axis.kind == AxisKind::Spatial && !contains(of_vector, axis.var);
  };
  if (of_vector.empty() || std::ranges::none_of(sum.axes, is_row)) return false;

  const Nest nest = flattened(plan, found->sum, found->order, of_vector);
  Stages stages(plan, found->sum, nest, sizes_for(plan, nest, vector_bytes, target));
  stages.add_up_in_lanes();
  stages.add_up_lanes();
  stages.add_up_threads();
  if (found->consumer) stages.take_consumer(found->consumer);
  return true;
}

}  // namespace relax::schedule

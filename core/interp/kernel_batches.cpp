// Which loops of a nest become lanes, and in what order the others run.
//
// Where each element of a reduction's result has iterations of its own, the result's axes become
// the lanes and the reduction loops around them. Each element still gets its terms in the order
// written, so no bit changes; but neighbouring lanes no longer wait for each other's sums.

#include "core/interp/kernel_compiler.h"
#include "core/interp/operations.h"
#include "core/ir/scalar_ops.h"
#include "core/support/scoped_map.h"

namespace relax {
namespace {

// Few enough that a batch's registers stay in the processor's cache.
constexpr int64_t max_lanes = 512;
// Enough that deciding what to do costs little beside doing it. Taking in one more loop would only
// make operands vary that now do not.
constexpr int64_t ample_lanes = 128;

int64_t largest_divisor(int64_t number, int64_t limit) {
  int64_t divisor = std::min(number, limit);
  while (number % divisor != 0) --divisor;
  return divisor;
}

}  // namespace

// The innermost loops become lanes. The first that is too long gives a part, and loops over parts.
KernelCompiler::LanePlan KernelCompiler::plan_lanes(std::vector<const For*> loops) const {
  LanePlan plan;
  while (!loops.empty() && plan.lanes < ample_lanes) {
    const For* loop = loops.back();
    const auto start = known_value(loop->range.min);
    const int64_t extent = known_value(loop->range.extent).value_or(0);
    if (!start || extent <= 0) break;
    const DType dtype = loop->var->dtype;
    const int64_t share = largest_divisor(extent, max_lanes / plan.lanes);
    plan.shares.push_back({loop, share, int_imm(*start, dtype)});
    plan.lanes *= share;
    loops.pop_back();
    if (share == extent) continue;
    const Scalar part = scalar_var("part", dtype);
    loops.push_back(
        make(For{{}, part, {int_imm(0, dtype), int_imm(extent / share, dtype)}, loop->body}));
    plan.shares.back().start = part * share + *start;
    break;
  }
  plan.outer = std::move(loops);
  return plan;
}

// The loops whose variables are the store's indices, so that iterations which differ in one of them
// write different elements. Null where the nest is less simple than that.
std::optional<std::vector<const For*>> KernelCompiler::indexing_loops(
    const std::vector<const For*>& loops, const Block* block, const Store& store) const {
  const auto has_fixed_range = [&](const For* loop) {
    return known_value(loop->range.min) && known_value(loop->range.extent);
  };
  if (!store.buffer->strides.empty() || views_.contains(store.buffer) ||
      !std::ranges::all_of(loops, has_fixed_range))
    return std::nullopt;
  ScalarMap axes;
  for (const BlockAxis& axis : block ? block->axes : List<BlockAxis>()) axes[axis.var] = axis.value;
  std::vector<const For*> indexing;
  for (const Scalar written : store.indices) {
    const Scalar index = substitute(written, axes);
    for (const For* loop : loops) {
      if (index == loop->var) {
        indexing.push_back(loop);
      } else if (any_node(index, [&](Scalar part) { return part == loop->var; })) {
        return std::nullopt;
      }
    }
  }
  return indexing;
}

KernelCompiler::LanePlan KernelCompiler::plan_reduction(const std::vector<const For*>& loops,
                                                        const Batch& batch) const {
  LanePlan as_written = plan_lanes(loops);
  const auto indexing = indexing_loops(loops, batch.block, *batch.store);
  if (!indexing) return as_written;
  std::vector<const For*> reducing;
  std::vector<const For*> spatial;
  for (const For* loop : loops) (contains(*indexing, loop) ? spatial : reducing).push_back(loop);
  std::vector<const For*> turned = reducing;
  turned.insert(turned.end(), spatial.begin(), spatial.end());
  LanePlan plan = plan_lanes(turned);
  // One batch of the result is finished before the next begins, so that it stays in the cache.
  if (plan.outer.size() > reducing.size())
    std::ranges::rotate(plan.outer, plan.outer.begin() + std::ssize(reducing));
  return plan.lanes >= std::min(as_written.lanes, ample_lanes / 2) ? plan : as_written;
}

void KernelCompiler::compile_nest(const For* outermost) {
  std::vector<const For*> loops{outermost};
  while (const auto* inner = loops.back()->body->as<For>()) loops.push_back(inner);
  const std::optional<Batch> batch = as_batch(loops);
  if (!batch) {
    compile_loops(loops, [&] { compile(loops.back()->body); });
    return;
  }
  const LanePlan plan = batch->accumulate ? plan_reduction(loops, *batch) : plan_lanes(loops);
  compile_loops(plan.outer, [&] {
    const ScopedValue widened(lanes_, plan.lanes);
    int64_t repeats = 1;
    for (const LanePlan::Share& share : plan.shares) {
      define(share.loop->var,
             share.start + lane_counter(share.loop->var->dtype, share.lanes, repeats));
      repeats *= share.lanes;
    }
    compile_batch(*batch);
  });
}

// A variable that counts through range(extent) along the lanes, staying on each value for
// `repeats`.
Scalar KernelCompiler::lane_counter(DType dtype, int64_t extent, int64_t repeats) {
  if (extent == 1) return int_imm(0, dtype);
  Register table = new_register(true);
  table.is_fixed = true;
  for (uint32_t lane = 0; lane < lanes_; ++lane)
    machine_.slots[table.slot + lane] = lane / repeats % extent;
  const Scalar counter = scalar_var("lane", dtype);
  registers_[counter] = table;
  analyzer_.bind(counter, {int_imm(0), int_imm(extent)});
  return counter;
}

bool KernelCompiler::reads(Scalar scalar, Buffer buffer) const {
  return any_node(scalar, [&](Scalar part) {
    return part->kind == ScalarKind::Load && memory_of(part->buffer) == memory_of(buffer);
  });
}

// Whether each iteration has an element to itself, and reads no other of that memory.
bool KernelCompiler::updates_in_place(const std::vector<const For*>& loops, const Block* block,
                                      const Store& store) const {
  const auto indexing = indexing_loops(loops, block, store);
  const auto is_indexing = [&](const For* loop) { return contains(*indexing, loop); };
  return indexing && std::ranges::all_of(loops, is_indexing) &&
         !any_node(store.value, [&](Scalar part) {
           return part->kind == ScalarKind::Load &&
                  memory_of(part->buffer) == memory_of(store.buffer) &&
                  (part->buffer != store.buffer || !same(part->operands, store.indices));
         });
}

std::optional<KernelCompiler::Batch> KernelCompiler::as_batch(
    const std::vector<const For*>& loops) const {
  const Stmt body = loops.back()->body;
  const auto* block = body->as<Block>();
  const auto* store = (block ? block->body : body)->as<Store>();
  if (!store) return std::nullopt;
  if (block && (block->predicate || !block->views.empty() || !block->allocations.empty() ||
                std::ranges::any_of(block->axes, has_load, &BlockAxis::value))) {
    return std::nullopt;
  }
  const auto reads_target = [&](Scalar scalar) { return reads(scalar, store->buffer); };
  if (std::ranges::any_of(store->indices, reads_target)) return std::nullopt;
  const Stmt init = block ? block->init : nullptr;
  if (!init && (!reads_target(store->value) || updates_in_place(loops, block, *store)))
    return Batch{block, store, nullptr};

  const Scalars sides = store->value->operands;
  const Operation accumulate = operations::accumulate(store->value->kind, store->buffer->dtype);
  if (!accumulate || !same(sides[0], load(store->buffer, store->indices)) || reads_target(sides[1]))
    return std::nullopt;
  const auto* first = init ? init->as<Store>() : nullptr;
  const bool sets_total = first && first->buffer == store->buffer &&
                          same(first->indices, store->indices) && !has_load(first->value);
  return !init || sets_total ? std::optional(Batch{block, store, accumulate}) : std::nullopt;
}

void KernelCompiler::compile_batch(const Batch& batch) {
  const auto [block, store, accumulate] = batch;
  for (const BlockAxis& axis : block ? block->axes : List<BlockAxis>())
    compile_let(axis.var, axis.value);
  if (!accumulate) {
    compile_store(*store);
    return;
  }
  const bool has_init = block && block->init;
  const Register is_first = has_init ? compile_is_first(*block) : zero_;
  const Register initial = has_init ? compile_stored_value(*block->init->as<Store>()) : zero_;
  const Scalar term = expand(store->value->operands[1]);
  const bool is_product = accumulate == operations::add_products && term->kind == ScalarKind::Mul;
  const Register value = compile(is_product ? term->operands[0] : term);
  const Register factor = compile(is_product ? term->operands[1] : float_imm(1));
  const auto [memory, base, offset] = compile_target(*store);
  code_.push_back({.operation = accumulate,
                   .operands = {base, offset, value, is_first, initial, factor},
                   .dtype = store->buffer->dtype,
                   .target = memory,
                   .lanes = lanes_});
}

}  // namespace relax

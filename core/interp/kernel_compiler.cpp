#include "core/interp/kernel_compiler.h"

#include "core/interp/operations.h"
#include "core/ir/scalar_ops.h"
#include "core/support/diagnostic.h"
#include "core/support/scoped_map.h"

namespace relax {
namespace {

// Few enough that a batch's registers stay in the processor's cache.
constexpr int64_t max_lanes = 512;

bool has_load(Scalar scalar) {
  return any_node(scalar, [](Scalar part) { return part->kind == ScalarKind::Load; });
}

int64_t largest_divisor(int64_t number, int64_t limit) {
  int64_t divisor = std::min(number, limit);
  while (number % divisor != 0) --divisor;
  return divisor;
}

}  // namespace

void KernelCompiler::compile_and_run(Stmt body, Buffer result) {
  result_ = result;
  compile(body);
  land(returns_);
  machine_.run(prologue_);
  machine_.run(code_);
}

size_t KernelCompiler::emit_jump_unless(Register condition) {
  code_.push_back({operations::jump_unless, {condition}});
  return code_.size() - 1;
}

void KernelCompiler::land(const std::vector<size_t>& jumps) {
  for (const size_t jump : jumps) code_[jump].target = code_.size();
}

void KernelCompiler::compile_when(Register condition, FunctionRef<void()> body) {
  const size_t skip = emit_jump_unless(condition);
  body();
  land({skip});
}

void KernelCompiler::compile(Stmt stmt) {
  if (const auto* store = stmt->as<Store>()) {
    compile_store(*store);
  } else if (const auto* seq = stmt->as<StmtSeq>()) {
    for (const Stmt inner : seq->stmts) compile(inner);
  } else if (const auto* loop = stmt->as<For>()) {
    compile_nest(loop);
  } else if (const auto* block = stmt->as<Block>()) {
    located(block->origins.first(), [&] { compile_block(*block); });
  } else if (const auto* open_loop = stmt->as<While>()) {
    compile_repeat([&] { return compile(expand(open_loop->condition)); },
                   [&] { compile(open_loop->body); }, [] {});
  } else if (const auto* branch = stmt->as<IfElse>()) {
    const Register condition = compile(expand(branch->condition));
    compile_when(condition, [&] { compile(branch->then_body); });
    if (branch->else_body) {
      compile_when(emit_binary(ScalarKind::Equal, condition, zero_),
                   [&] { compile(branch->else_body); });
    }
  } else if (const auto* let = stmt->as<Let>()) {
    compile_let(let->var, let->value);
  } else if (const auto* check = stmt->as<Assert>()) {
    emit_require(compile(expand(check->condition)),
                 cat("an assert fails: ", join(check->message, "")));
  } else if (const auto* declare = stmt->as<Declare>()) {
    if (declare->form != Declare::Form::Alias) allocate(declare->buffer);
  } else if (const auto* annotated = stmt->as<Annotated>()) {
    if (annotated->thread) fail("running T.launch_thread is not supported");
    compile(annotated->body);
  } else {
    compile_evaluate(stmt->as<Evaluate>()->value);
  }
}

void KernelCompiler::compile_evaluate(Scalar value) {
  const Name name = value->kind == ScalarKind::Call ? value->name : Name();
  if (name == "ret") {
    if (result_ && !value->operands.empty()) compile_store({{}, result_, {}, value->operands[0]});
    returns_.push_back(emit_jump_unless(zero_));
  } else if (name == "break_loop" && loop_) {
    loop_->breaks.push_back(emit_jump_unless(zero_));
  } else if (name == "continue_loop" && loop_) {
    loop_->continues.push_back(emit_jump_unless(zero_));
  } else if (name != "assume") {
    compile(expand(value));
  }
}

// Indices are substituted, so that addresses can be taken apart into terms.
void KernelCompiler::compile_let(Scalar var, Scalar value) {
  constexpr uint32_t max_substituted_nodes = 64;
  const Scalar expanded = cast(expand(value), var->dtype);
  if (is_index(var->dtype) && expanded->nodes <= max_substituted_nodes && !has_load(expanded)) {
    define(var, expanded);
    return;
  }
  const Scalar held = scalar_var(var->name, var->dtype);
  const Register result = compile(expanded);
  registers_[held] = result;
  define(var, held);
}

void KernelCompiler::compile_block(const Block& block) {
  compile_when(block.predicate ? compile(expand(block.predicate)) : one_, [&] {
    for (const BlockAxis& axis : block.axes) compile_let(axis.var, axis.value);
    for (const Buffer buffer : block.allocations) allocate(buffer);
    for (const auto& [buffer, source] : block.views) {
      const auto expanded = [&](Range range) {
        return Range{expand(range.min), expand(range.extent)};
      };
      views_[buffer] = {source.buffer, rewrite_each(source.ranges, expanded)};
      for (size_t i = 1; i <= std::min(buffer->shape.size(), source.ranges.size()); ++i) {
        const Scalar size = buffer->shape[buffer->shape.size() - i];
        if (is_var(size) && !is_defined(size))
          define(size, source.ranges[source.ranges.size() - i].extent);
      }
    }
    if (block.init) compile_when(compile_is_first(block), [&] { compile(block.init); });
    compile(block.body);
  });
}

// Whether this is the first step of the block's reduction.
Register KernelCompiler::compile_is_first(const Block& block) {
  Register is_first = one_;
  // From the innermost axis, whose part is likeliest to be fixed.
  for (size_t i = block.axes.size(); i-- > 0;) {
    const BlockAxis& axis = block.axes[i];
    if (axis.kind != AxisKind::Reduce) continue;
    is_first = emit_binary(ScalarKind::And, is_first,
                           compile(equal(expand(axis.var), expand(axis.domain.min))));
  }
  return is_first;
}

Register KernelCompiler::compile_stored_value(const Store& store) {
  const DType dtype = store.buffer->dtype;
  const Register value = compile(cast(expand(store.value), dtype));
  return dtype.is_float() && dtype.code != DType::Code::Float ? emit_fit(value, dtype) : value;
}

KernelCompiler::Address KernelCompiler::compile_target(const Store& store) {
  return compile_address(store.buffer,
                         rewrite_each(store.indices, [&](Scalar index) { return expand(index); }));
}

void KernelCompiler::compile_store(const Store& store) {
  const Register value = compile_stored_value(store);
  const auto [memory, base, offset] = compile_target(store);
  code_.push_back({.operation = operations::store,
                   .operands = {base, offset, value},
                   .target = memory,
                   .lanes = lanes_});
}

void KernelCompiler::compile_repeat(FunctionRef<Register()> condition, FunctionRef<void()> body,
                                    FunctionRef<void()> step) {
  OpenLoop loop;
  const ScopedValue innermost(loop_, &loop);
  const size_t start = code_.size();
  loop.breaks.push_back(emit_jump_unless(condition()));
  body();
  land(loop.continues);
  step();
  const size_t jump_back = emit_jump_unless(zero_);
  code_[jump_back].target = start;
  land(loop.breaks);
}

// One iteration at a time, whatever kind of loop each is.
void KernelCompiler::compile_loops(List<const For*> loops, FunctionRef<void()> body) {
  if (loops.empty()) {
    body();
    return;
  }
  const For& loop = *loops.front();
  const Range range{analyzer_.simplify(expand(loop.range.min)),
                    analyzer_.simplify(expand(loop.range.extent))};
  const Register first = compile(range.min);
  const Register end = emit_binary(ScalarKind::Add, first, compile(range.extent));
  const Register counter = new_register(false);
  const Scalar var = scalar_var(loop.var->name, loop.var->dtype);
  registers_[var] = counter;
  analyzer_.bind(var, range);
  define(loop.var, var);
  code_.push_back({.operation = operations::copy, .operands = {first}, .result = counter});
  const Instruction increment{.operation = operations::binary(ScalarKind::Add, dtypes::int64),
                              .operands = {counter, one_},
                              .result = counter};
  compile_repeat([&] { return emit_binary(ScalarKind::Less, counter, end); },
                 [&] { compile_loops(loops.slice(1, loops.size()), body); },
                 [&] { code_.push_back(increment); });
}

void KernelCompiler::compile_nest(const For* outermost) {
  std::vector<const For*> loops{outermost};
  while (const auto* inner = loops.back()->body->as<For>()) loops.push_back(inner);
  const Stmt body = loops.back()->body;
  const std::optional<Batch> batch = as_batch(body);
  if (!batch) {
    compile_loops(loops, [&] { compile(body); });
    return;
  }

  // The innermost loops become lanes. The first that is too long gives a part, and loops over
  // parts.
  struct Share {
    const For* loop;
    int64_t lanes;
    Scalar start;
  };
  std::vector<Share> shares;
  int64_t lanes = 1;
  while (!loops.empty()) {
    const For* loop = loops.back();
    const auto start = known_value(loop->range.min);
    const int64_t extent = known_value(loop->range.extent).value_or(0);
    if (!start || extent <= 0) break;
    const DType dtype = loop->var->dtype;
    const int64_t share = largest_divisor(extent, max_lanes / lanes);
    shares.push_back({loop, share, int_imm(*start, dtype)});
    lanes *= share;
    loops.pop_back();
    if (share == extent) continue;
    const Scalar part = scalar_var("part", dtype);
    loops.push_back(make(For{{}, part, {int_imm(0, dtype), int_imm(extent / share, dtype)}, body}));
    shares.back().start = part * share + *start;
    break;
  }
  compile_loops(loops, [&] {
    const ScopedValue widened(lanes_, lanes);
    int64_t repeats = 1;
    for (const Share& share : shares) {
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

std::optional<KernelCompiler::Batch> KernelCompiler::as_batch(Stmt body) const {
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
  if (!init && !reads_target(store->value)) return Batch{block, store, nullptr};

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
  const Register value = compile(expand(store->value->operands[1]));
  const auto [memory, base, offset] = compile_target(*store);
  code_.push_back({.operation = accumulate,
                   .operands = {base, offset, value, is_first, initial},
                   .dtype = store->buffer->dtype,
                   .target = memory,
                   .lanes = lanes_});
}

}  // namespace relax

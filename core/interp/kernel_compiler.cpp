#include "core/interp/kernel_compiler.h"

#include "core/interp/operations.h"
#include "core/ir/scalar_ops.h"
#include "core/support/diagnostic.h"
#include "core/support/scoped_map.h"

namespace relax {

void KernelCompiler::compile_and_run(Stmt body, Buffer result) {
  result_ = result;
  compile_counted(1, [&] { compile(body); });
  land(returns_);
  if (!may_skip_code_ && sure_steps_ > static_cast<double>(machine_.budget.steps))
    Machine::fail_for_steps();
  machine_.run(prologue_);
  machine_.find_counting_operands(code_);
  machine_.run(code_);
}

void KernelCompiler::compile_counted(double times, FunctionRef<void()> body) {
  const auto count = [&] {
    for (; counted_ < code_.size(); ++counted_)
      sure_steps_ += sure_runs_ * static_cast<double>(Machine::steps_of(code_[counted_]));
  };
  count();
  const ScopedValue runs(sure_runs_, times > 0 ? sure_runs_ * times : 0);
  body();
  count();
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
  compile_counted(condition.slot == one_.slot ? 1 : 0, body);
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
    located(block->origins, [&] { compile_block(*block); });
  } else if (const auto* open_loop = stmt->as<While>()) {
    compile_counted(0, [&] {
      compile_repeat([&] { return compile(expand(open_loop->condition)); },
                     [&] { compile(open_loop->body); }, [] {});
    });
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
  } else {
    compile_evaluate(stmt->as<Evaluate>()->value);
  }
}

void KernelCompiler::compile_evaluate(Scalar value) {
  const bool breaks = is_call(value, intrinsics::break_loop);
  const bool continues = is_call(value, intrinsics::continue_loop);
  may_skip_code_ |= breaks || continues || is_call(value, intrinsics::ret);
  if (is_call(value, intrinsics::ret)) {
    if (result_ && !value->operands.empty()) compile_store({{}, result_, {}, value->operands[0]});
    returns_.push_back(emit_jump_unless(zero_));
  } else if (breaks && loop_) {
    loop_->breaks.push_back(emit_jump_unless(zero_));
  } else if (continues && loop_) {
    loop_->continues.push_back(emit_jump_unless(zero_));
  } else if (!is_call(value, intrinsics::assume)) {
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
  compile_counted(static_cast<double>(as_int(range.extent).value_or(0)), [&] {
    compile_repeat([&] { return emit_binary(ScalarKind::Less, counter, end); },
                   [&] { compile_loops(loops.slice(1, loops.size()), body); },
                   [&] { code_.push_back(increment); });
  });
}

}  // namespace relax

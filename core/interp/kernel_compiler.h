// Turns a kernel's statements into instructions, and decides which loops become lanes.
#pragma once

#include "core/interp/scalar_compiler.h"

namespace relax {

class KernelCompiler : public ScalarCompiler {
 public:
  using ScalarCompiler::ScalarCompiler;

  // What the kernel returns is stored in `result`, which has rank 0 or is null.
  void compile_and_run(Stmt body, Buffer result);

 private:
  // A statement that gives the same result for many iterations at once as for one after another:
  // a store that reads nothing that another iteration writes, or `total[i] = total[i] + value`.
  struct Batch {
    const Block* block;  // May be null.
    const Store* store;
    Operation accumulate;  // Null for a plain store.
  };
  struct LanePlan {
    struct Share {
      const For* loop;
      int64_t lanes;
      Scalar start;
    };
    std::vector<const For*> outer;
    std::vector<Share> shares;  // From the innermost.
    int64_t lanes = 1;
  };
  // Jumps that wait to learn where their loop's body and the loop itself end.
  struct OpenLoop {
    std::vector<size_t> continues;
    std::vector<size_t> breaks;
  };

  using ScalarCompiler::compile;
  void compile(Stmt stmt);
  void compile_block(const Block& block);
  void compile_evaluate(Scalar value);
  void compile_let(Scalar var, Scalar value);
  void compile_loops(List<const For*> loops, FunctionRef<void()> body);
  void compile_repeat(FunctionRef<Register()> condition, FunctionRef<void()> body,
                      FunctionRef<void()> step);
  void compile_when(Register condition, FunctionRef<void()> body);
  void compile_store(const Store& store);
  Register compile_stored_value(const Store& store);
  Address compile_target(const Store& store);
  Register compile_is_first(const Block& block);

  // In kernel_batches.cpp.
  void compile_nest(const For* outermost);
  std::optional<Batch> as_batch(const std::vector<const For*>& loops) const;
  std::optional<std::vector<const For*>> indexing_loops(const std::vector<const For*>& loops,
                                                        const Block* block,
                                                        const Store& store) const;
  bool updates_in_place(const std::vector<const For*>& loops, const Block* block,
                        const Store& store) const;
  LanePlan plan_lanes(std::vector<const For*> loops) const;
  LanePlan plan_reduction(const std::vector<const For*>& loops, const Batch& batch) const;
  bool reads(Scalar scalar, Buffer buffer) const;
  void compile_batch(const Batch& batch);
  Scalar lane_counter(DType dtype, int64_t extent, int64_t repeats);

  // Compiles code that runs at least `times` times whenever the code around it runs once.
  void compile_counted(double times, FunctionRef<void()> body);

  size_t emit_jump_unless(Register condition);
  void land(const std::vector<size_t>& jumps);

  Buffer result_ = nullptr;
  OpenLoop* loop_ = nullptr;
  std::vector<size_t> returns_;

  // So that a kernel which cannot end within the budget is refused before it begins.
  double sure_runs_ = 1;   // Of the code that is being compiled.
  double sure_steps_ = 0;  // Of the instructions up to `counted_`.
  size_t counted_ = 0;
  bool may_skip_code_ = false;
};

}  // namespace relax

// `Schedule` as a script holds it: a module, in which each primitive that is called is a step.
#pragma once

#include "core/library/bindings.h"
#include "core/schedule/primitives.h"

namespace relax::library {

struct ScheduleObject final : python::MutableObject {
  explicit ScheduleObject(const Stage& stage) : stage(&stage) {}
  std::string_view class_name() const override { return "tvm.s_tir.Schedule"; }
  std::string describe() const override { return "a schedule"; }

  const Stage* stage;
  Name working_on;
  uint64_t draws = 0;
};

// What `get_loops` and its kin give.
struct HandleObject final : python::Object {
  HandleObject(Name function, schedule::Handle handle) : function(function), handle(handle) {}
  std::string_view class_name() const override {
    return handle.is_loop ? "tvm.s_tir.schedule.LoopRV" : "tvm.s_tir.schedule.SBlockRV";
  }
  std::string describe() const override { return handle.is_loop ? "a loop" : "a block"; }

  Name function;
  schedule::Handle handle;
};

// One call of a method. It finds the places that the arguments name, which are all in one function.
class ScheduleCall {
 public:
  explicit ScheduleCall(Arguments& arguments);

  // Without a name, the function that is worked on.
  const tir::Place& root(Name function = {});
  const tir::Place& block_named(Name name, Name function = {});
  const tir::Place& place(const Value& value);
  const tir::Place& block(const Value& value);
  const tir::Place& loop(const Value& value);
  const tir::Place& block() { return block(arguments.required("block")); }
  const tir::Place& loop() { return loop(arguments.required("loop")); }
  // By its name, or as `("read", 0)`; with whether it is written.
  std::pair<Buffer, bool> buffer(const tir::Place& block, const Value& value);

  Value handle(Stmt stmt) const;
  Value handles(const tir::Places& places) const;
  // Makes a step of what `primitive` gives or throws, and gives the handles of what it made.
  Values apply(FunctionRef<schedule::Scheduled()> primitive);

  Arguments& arguments;
  Host& host;
  ScheduleObject& schedule;

 private:
  Name function_;
  std::optional<tir::Tree> tree_;
};

python::Namespaces schedule_queries();
python::Namespaces schedule_primitives();
python::Namespaces schedule_sampling();
python::Namespaces schedule_statements();

}  // namespace relax::library

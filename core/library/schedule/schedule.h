// `Schedule` as a script holds it: a module, in which each primitive that is called is a step.
#pragma once

#include "core/library/bindings.h"
#include "core/schedule/records.h"

namespace relax::library {

struct ScheduleObject final : python::MutableObject {
  ScheduleObject(const Stage& stage, bool checks)
      : stage(&stage), schedule(std::get<Module>(stage.state), checks) {}
  std::string_view class_name() const override { return "tvm.s_tir.Schedule"; }
  std::string describe() const override { return "a schedule"; }

  // That of a method's call. After a refusal, what follows has nothing to work on.
  static ScheduleObject& of(Arguments& arguments);
  // Makes a step of the latest instruction, or else of the refusal of `name`.
  void add_step(Host& host, std::string_view name, const std::optional<Diagnostic>& refusal = {});

  const Stage* stage;
  schedule::Schedule schedule;
  size_t instructions_in_steps = 0;
};

// What `get_loops`, `sample_perfect_tile` and their kin give.
struct VariableObject final : python::Object {
  explicit VariableObject(schedule::Ref variable) : variable(variable), number(variable->number) {}
  std::string_view class_name() const override;
  std::string describe() const override;
  const Value* plain() const override { return variable->handle ? nullptr : &number; }

  schedule::Ref variable;
  Value number;
};

// One for each parameter of the primitive.
std::vector<schedule::Argument> read_arguments(const schedule::Primitive& primitive,
                                               schedule::Schedule& schedule, Arguments& arguments);
// A block may be given by its name.
schedule::Ref variable_in(const Value& value, schedule::Schedule& schedule);
// Fails where TensorIntrin.register has not been given the name.
const schedule::TensorIntrin& intrinsic_named(python::Interpreter& python, const Value& name);

python::Namespaces schedules();
python::Namespaces schedule_statements();
python::Namespaces tensor_intrinsics();
python::Namespaces schedule_rules();

}  // namespace relax::library

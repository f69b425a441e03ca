// A step of a schedule as Python: the lines of its trace.
#include "core/library/passes/argument_writer.h"
#include "core/schedule/trace.h"
#include "core/script/script.h"

namespace relax {

Invocation ArgumentWriter::invocation_of(std::span<const schedule::Instruction> instructions,
                                         bool is_first) {
  Invocation invocation{.starts_schedule = is_first};
  for (const schedule::Instruction& instruction : instructions) {
    for (const schedule::Argument& argument : instruction.arguments) {
      if (!argument.intrinsic) continue;
      Module holder;
      holder.set("description", argument.intrinsic->description);
      holder.set("implementation", argument.intrinsic->implementation);
      define(argument.intrinsic, "intrinsic",
             {.value = cat("tvm.s_tir.TensorIntrin.register(", schedule::written(argument),
                           R"(, Module["description"], Module["implementation"], override=True))"),
              .module = script::print_module(holder, /*show_meta=*/true).text});
    }
    if (schedule::has_free_variable(instruction))
      invocation.withheld = "it is given a symbolic size, for which a trace has no name";
    invocation.schedule.push_back(schedule::written(instruction));
  }
  invocation.setup = std::exchange(setup_, {});
  return invocation;
}

}  // namespace relax

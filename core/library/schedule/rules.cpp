// dlight's rules as values: `dl.gpu.Matmul()`.
#include "core/library/schedule/schedule.h"
#include "core/passes/scheduling/scheduling.h"

namespace relax::library {
namespace {

struct NamedRule final : passes::RuleObject, NamedInTvm {
  using RuleObject::RuleObject;
};

Value make_rule(Arguments& a) {
  const std::string_view name = a.callee.substr(a.callee.rfind('.') + 1);
  auto* made = make_object<NamedRule>(
      *std::ranges::find(schedule::gpu_rules(), name, &schedule::Rule::name));
  made->package = "tvm.s_tir.dlight";
  made->expression = cat(made->package, ".gpu.", name, "()");
  return static_cast<const Object*>(made);
}

// Here each primitive of the rule is a step.
Value apply(Arguments& a) {
  Host& host = Host::of(a);
  const auto* object = script::object_in<passes::RuleObject>(a.self());
  if (!object) a.self().fail_expecting("a rule");
  const Value function = a.required("func");
  if (!script::node_in<PrimFunc>(function)) return {};
  const Target target = target_in(a.required("target"));
  a.ignore_rest();
  std::optional<schedule::Applied> result;
  host.unmetered([&] {
    result =
        schedule::apply_rule(object->rule, "main", script::node_in<PrimFunc>(function), target);
  });
  host.spend(result ? 100 * result->schedule.trace().size() : 1000);
  if (!result) return {};
  if (result->warning) host.warn(*result->warning);
  const Value value = host.call(host.import_path("tvm.s_tir.Schedule"), {function});
  auto& made = *value.as<ScheduleObject>();
  made.schedule = schedule::Schedule(made.schedule.module(), result->schedule.checks());
  for (const schedule::Instruction& instruction : result->schedule.trace()) {
    made.schedule.add(instruction);
    if (instruction.after) made.add_step(host, instruction.primitive->name);
  }
  return value;
}

constexpr Member of_rule[] = {{"apply", apply, Member::BuildsIr}};

}  // namespace

python::Namespaces schedule_rules() {
  static const std::vector<Member> rules =
      map_each(schedule::gpu_rules(),
               [](const schedule::Rule& rule) { return Member{rule.name, make_rule}; });
  static const python::Namespace namespaces[] = {
      python::module("tvm.s_tir.dlight.gpu", rules),
      python::type("tvm.s_tir.dlight.ScheduleRule", of_rule),
  };
  return namespaces;
}

}  // namespace relax::library

// Making a schedule, and finding its blocks and loops.

#include "core/library/schedule/schedule.h"
#include "core/tir/dependence.h"

namespace relax::library {
namespace {

using tir::Place;

Value make_schedule(Arguments& a) {
  Host& host = Host::of(a);
  Value given = a.required("mod");
  for (const std::string_view option : {"seed", "debug_mask", "error_render_level", "enable_check"})
    a.given(option);
  if (!Host::module_in(given)) {
    if (!script::node_in<PrimFunc>(given)) given.fail_expecting("a module or a PrimFunc");
    Module module;
    module.set("main", given.to<Expr>());
    given = host.modules.add(std::move(module), "Schedule", host.place);
  }
  const Module& module = host.contents_of(given);
  auto* made = make_object<ScheduleObject>(host.modules.stage_of(*Host::module_in(given)));
  std::vector<Name> kernels;
  for (const Global& global : module.functions()) {
    if (global.function->as<PrimFunc>()) kernels.push_back(global.name);
  }
  if (kernels.size() == 1 || contains(kernels, "main"))
    made->working_on = kernels.size() == 1 ? kernels[0] : "main";
  return made;
}

Value get_block(Arguments& a) {
  ScheduleCall call(a);
  const Name name = a.required("name").to_string();
  return call.handle(call.block_named(name, a.get("func_name", "").to_string()).stmt);
}

Value work_on(Arguments& a) {
  ScheduleCall call(a);
  const Name name = a.required("func_name").to_string();
  call.root(name);
  call.schedule.working_on = name;
  return {};
}

template <tir::Places (*find)(const Place&)>
Value around_block(Arguments& a) {
  ScheduleCall call(a);
  return call.handles(find(call.block()));
}

tir::Places loops_of(const Place& block) { return block.loops(); }

Value child_blocks(Arguments& a) {
  ScheduleCall call(a);
  return call.handles(call.place(a.required("block_or_loop")).blocks());
}

Value output_blocks(Arguments& a) {
  ScheduleCall call(a);
  tir::Places blocks = call.block(a.required("scope_block")).blocks();
  std::erase_if(blocks, [](const Place* block) { return !tir::is_output(*block); });
  return call.handles(blocks);
}

constexpr int finds = Member::BuildsIr;
constexpr Member methods[] = {
    {"__new__", make_schedule, finds},
    {"mod", [](Arguments& a) { return Host::of(a).modules.add(*a.self<ScheduleObject>().stage); },
     Member::Property},
    {"copy",
     [](Arguments& a) -> Value { return make_object<ScheduleObject>(a.self<ScheduleObject>()); }},
    {"enter_postproc", [](Arguments& /*a*/) { return Value(); }},
    {"work_on", work_on, finds | Member::Mutates},
    {"get_sblock", get_block, finds},
    {"get_block", get_block, finds},
    {"get_loops", around_block<loops_of>, finds},
    {"get_producers", around_block<tir::producers_of>, finds},
    {"get_consumers", around_block<tir::consumers_of>, finds},
    {"get_child_blocks", child_blocks, finds},
    {"get_output_blocks", output_blocks, finds},
};

using python::alias;

constexpr python::Namespace namespaces[] = {
    python::module("tvm.s_tir"),
    python::module("tvm.s_tir.schedule"),
    python::type("tvm.s_tir.Schedule", methods),
    python::type("tvm.s_tir.schedule.LoopRV"),
    python::type("tvm.s_tir.schedule.SBlockRV"),
    alias("tvm.s_tir.schedule.Schedule", "tvm.s_tir.Schedule"),
    alias("tvm.tirx.Schedule", "tvm.s_tir.Schedule"),
};

}  // namespace

python::Namespaces schedule_queries() { return namespaces; }

}  // namespace relax::library

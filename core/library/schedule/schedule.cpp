#include "core/library/schedule/schedule.h"

#include "core/library/error_of.h"
#include "core/schedule/checks.h"

namespace relax::library {

using tir::Place;

ScheduleCall::ScheduleCall(Arguments& arguments)
    : arguments(arguments), host(Host::of(arguments)), schedule(arguments.self<ScheduleObject>()) {
  // After a refusal, what follows has nothing to work on.
  if (schedule.stage->has_failed) ModuleObject(*schedule.stage).module();
}

const Place& ScheduleCall::root(Name function) {
  const auto& module = std::get<Module>(schedule.stage->state);
  if (function.empty()) function = tree_ ? function_ : schedule.working_on;
  if (function.empty())
    fail("the module has several functions; choose one with sch.work_on(name), or with func_name=");
  if (tree_ && function != function_)
    fail("these must be in one function, but are in ", function_, " and ", function);
  if (!tree_) {
    const auto* kernel = module.find_as<PrimFunc>(function);
    if (!kernel)
      fail("the module has no PrimFunc ", function, did_you_mean(function, module.names()));
    function_ = function;
    tree_.emplace(kernel);
    host.spend(tree_->root().size);
  }
  return tree_->root();
}

const Place& ScheduleCall::block_named(Name name, Name function) {
  tir::Places found;
  std::vector<std::string_view> names;
  for (const Place& place : root(function).subtree()) {
    if (place.block()) names.push_back(place.block()->name);
    if (place.block() && place.block()->name == name) found.push_back(&place);
  }
  if (found.empty()) fail(function_, " has no block ", name, did_you_mean(name, names));
  if (found.size() > 1)
    fail(function_, " has ", found.size(), " blocks named ", name,
         "; take one from get_child_blocks");
  return *found[0];
}

const Place& ScheduleCall::place(const Value& value) {
  if (value.is_string())
    return located(value.range, [&] { return &block_named(value.to_string()); })[0];
  const auto& held = value.expect<HandleObject>("a block or a loop");
  const Place* found = held.handle.find_in(root(held.function));
  if (!found)
    fail_at(
        value.range, held.handle.is_loop ? "the loop " : "the block ", held.handle.name,
        " is gone, since an earlier primitive replaced it; use what that gave, or get it again");
  return *found;
}

const Place& ScheduleCall::block(const Value& value) {
  const Place& found = place(value);
  if (!found.block()) value.fail_expecting("a block");
  return found;
}

const Place& ScheduleCall::loop(const Value& value) {
  const Place& found = place(value);
  if (!found.loop()) value.fail_expecting("a loop");
  return found;
}

std::pair<Buffer, bool> ScheduleCall::buffer(const Place& block, const Value& value) {
  if (const auto pair = value.to_items(); pair.size() == 2) {
    if (pair[0].to_text() != "read" && pair[0].to_text() != "write")
      pair[0].fail_expecting(R"("read" or "write")");
    const bool is_write = pair[0].to_text() == "write";
    return {schedule::buffer_at(block, pair[1].to_int(), is_write), is_write};
  }
  for (const bool is_write : {true, false}) {
    for (const Region& region : is_write ? *block.block()->writes : *block.block()->reads) {
      if (value.is_string() ? region.buffer->name == value.to_text() : value.is(region.buffer))
        return {region.buffer, is_write};
    }
  }
  fail_at(value.range, schedule::called(block), " neither reads nor writes this buffer");
}

Value ScheduleCall::handle(Stmt stmt) const {
  return make_object<HandleObject>(function_, schedule::Handle::of(stmt));
}

Value ScheduleCall::handles(const tir::Places& places) const {
  return Value::list(map_each(places, [&](const Place* place) { return handle(place->stmt); }));
}

Values ScheduleCall::apply(FunctionRef<schedule::Scheduled()> primitive) {
  const Stage& before = *schedule.stage;
  schedule::Scheduled result{};
  const SourceRange call = host.place;
  const auto refusal = error_of(call, [&] {
    result = primitive();
    arguments.finish();
  });
  // A script that catches a refusal goes on from where it was.
  if (refusal &&
      (host.open_tries > 0 || host.history.running_on() || refusal->code == codes::past_budget))
    throw Diagnostic(*refusal);
  host.spend(50 + (tree_ ? 20 * tree_->root().size : 0));
  host.unmetered([&] {
    Module module = std::get<Module>(before.state);
    if (!refusal) module.set(function_, result.function);
    schedule.stage =
        &host.history.edit(before, std::move(module), std::string(arguments.callee), call, refusal);
  });
  const Value* current = host.in_pipeline() ? host.scope->globals().find("mod") : nullptr;
  if (ModuleObject* module = current ? Host::module_in(*current) : nullptr;
      module && &host.modules.stage_of(*module) == &before)
    host.scope->globals().set("mod", host.modules.add(*schedule.stage));
  if (refusal) {
    host.note_fault(schedule.stage->failure());
    ModuleObject(*schedule.stage).module();
  }
  return map_each(result.made, [&](Stmt stmt) { return handle(stmt); });
}

}  // namespace relax::library

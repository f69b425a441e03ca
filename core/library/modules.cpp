#include "core/library/modules.h"

#include "core/analysis/module_size.h"
#include "core/support/limits.h"

namespace relax::library {
namespace {

// What stays the same when a function is rewritten.
const void* identity_of(Expr function) {
  Origins origins;
  if (const auto* relax = function->as<Function>()) origins = relax->origins;
  if (const auto* kernel = function->as<PrimFunc>()) origins = kernel->origins;
  return origins.empty() ? function : origins.identity();
}

}  // namespace

const Module& ModuleObject::module() const {
  if (stage_ && stage_->has_failed) {
    auto* cause = make_object<python::Unknown>(std::nullopt, "");
    cause->cause = stage_->failure();
    cause->is_mistake = true;
    throw python::NeedsUnknown(*cause, {});
  }
  if (is_relay()) unsupported("this is not supported on a Relay module");
  return std::get<Module>(state_);
}

bool ModuleObject::is_at(const Stage& stage) const {
  return stage_ == &stage && (editor_.empty() || is_same_module(std::get<Module>(stage.state),
                                                                std::get<Module>(state_)));
}

Module& ModuleObject::edit(std::string_view editor, SourceRange place) {
  module();
  editor_ = editor;
  edited_at_ = place;
  return std::get<Module>(state_);
}

Value Modules::add(Module module, std::string_view maker, SourceRange place) {
  return keep(make_object<ModuleObject>(std::move(module), maker, place));
}

Value Modules::add(const Stage& stage) { return keep(make_object<ModuleObject>(stage)); }

Value Modules::keep(ModuleObject* object) {
  // What a pass makes on its way is no module of the script's.
  if (!history_.running_on()) made_.push_back(object);
  return object;
}

void Modules::note_functions(const Stage& stage) {
  if (std::exchange(latest_source_, &stage) == &stage) return;
  for (const Global& global : std::get<Module>(stage.state).functions())
    sources_[identity_of(global.function)] = &stage;
}

const Stage* Modules::source_of(Expr function) const {
  return value_or(sources_, identity_of(function));
}

const Module& Modules::around(Expr function) const {
  const Stage* source = source_of(function);
  return source ? std::get<Module>(source->state) : none_;
}

const Stage* Modules::nearest_stage(const ModuleObject& object) const {
  const Stage* stage = object.stage_;
  for (size_t i = 0; !stage && i < object.module().functions().size(); ++i)
    stage = source_of(object.module().functions()[i].function);
  return stage;
}

Expr Modules::derive(Expr before, Expr after, std::string_view maker, SourceRange place) {
  if (before != after && !history_.running_on())
    derivations_.try_add(after, Derivation{before, maker, place});
  return after;
}

const Stage* Modules::stage_showing(Expr function) {
  if (derivations_.contains(function) && !source_of(function)) gather_lone_functions();
  const Stage* stage = source_of(function);
  if (!stage || history_.running_on()) return stage;
  const std::vector<Global> globals = std::get<Module>(stage->state).functions();
  const auto global = std::ranges::find(globals, identity_of(function), [](const Global& each) {
    return identity_of(each.function);
  });
  std::vector<Expr> chain;
  for (Expr link = function; link != global->function && derivations_.contains(link) &&
                             chain.size() <= limits::pipeline_passes;) {
    const Derivation& derived = *derivations_.find(link);
    if (derived.stage) {
      stage = derived.stage;
      break;
    }
    chain.push_back(std::exchange(link, derived.before));
  }
  for (; !chain.empty(); chain.pop_back()) {
    Module module = std::get<Module>(stage->state);
    module.set(global->name, chain.back());
    Derivation& derived = derivations_[chain.back()];
    stage = derived.stage =
        &history_.edit(*stage, module, std::string(derived.maker), derived.place);
  }
  return stage;
}

const Stage& Modules::stage_of(ModuleObject& object) {
  if (object.is_relay() || (object.stage_ && object.stage_->has_failed)) return *object.stage_;
  const Module& module = object.module();
  object.stage_ = nearest_stage(object);
  if (!object.stage_) {
    check_module_size(module);
    object.stage_ = &history_.start(
        {std::string(object.name), object.edited_at_, Input::Kind::Built, dialect}, module);
    for (LoneFunction& lone : lone_) {
      const auto is_it = [&](const Global& global) {
        return identity_of(global.function) == identity_of(lone.function);
      };
      if (lone.function && std::ranges::any_of(module.functions(), is_it)) lone.name = {};
    }
  } else if (!is_same_module(std::get<Module>(object.stage_->state), module)) {
    // What rewrote a function names the step better than what put it into the module.
    Derivation last{nullptr, object.editor_, object.edited_at_};
    for (const Global& global : module.functions()) {
      const Derivation* derived = derivations_.find(global.function);
      if (derived && std::get<Module>(object.stage_->state).find(global.name) != global.function)
        last = *derived;
    }
    object.stage_ = &history_.edit(*object.stage_, module, std::string(last.maker), last.place);
  }
  return *object.stage_;
}

const Module& Modules::take_from(ModuleObject& object) {
  const Module& module = object.module();
  // A loop that changes one function after another is one step.
  if (!object.stage_ && !history_.running_on()) stage_of(object);
  if (object.stage_) note_functions(*object.stage_);
  return module;
}

void Modules::gather_lone_functions() {
  std::optional<Input> input;
  Module module;
  const auto close = [&] {
    if (input)
      note_functions(
          history_.start(*std::exchange(input, std::nullopt), std::exchange(module, {})));
  };
  for (LoneFunction& lone : std::exchange(lone_, {})) {
    if (lone.name.empty()) continue;
    if (module.find(lone.name) || (input && input->is_explored != lone.input.is_explored)) close();
    if (lone.function) module.set(lone.name, lone.function);
    if (!input) {
      input = std::move(lone.input);
      continue;
    }
    input->notes.insert(input->notes.end(), lone.input.notes.begin(), lone.input.notes.end());
    if (input->error && lone.input.error) input->error->related.push_back(*lone.input.error);
    if (!input->error) input->error = lone.input.error;
  }
  close();
}

void Modules::finish() {
  for (ModuleObject* object : std::exchange(made_, {})) {
    if (object->stage_ || !object->module().functions().empty()) stage_of(*object);
  }
  gather_lone_functions();
}

}  // namespace relax::library

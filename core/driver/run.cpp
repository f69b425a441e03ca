#include "core/driver/run.h"

#include <stdexcept>

#include "core/analysis/module_size.h"
#include "core/analysis/well_formed.h"
#include "core/driver/advice.h"
#include "core/driver/changes.h"
#include "core/driver/error_of.h"
#include "core/driver/pipeline.h"
#include "core/driver/pipeline/pass_names.h"
#include "core/driver/stopwatch.h"
#include "core/ops/inference_notes.h"
#include "core/relay/relay.h"
#include "core/script/pasted/cleaning.h"
#include "core/script/pasted/other_texts.h"
#include "core/script/pasted/pasted.h"
#include "core/script/read/recovery.h"
#include "core/support/limits.h"

namespace relax {
namespace {

void check_text(std::string_view text) {
  script::refuse_other_encodings(text);
  if (text.size() > limits::input_bytes)
    fail("the text is past the limit of ", limits::input_bytes >> 20, " MB");
  if (text.size() <= limits::input_lines) return;
  const auto has_more = [&](char letter, size_t most) {
    size_t count = 0;
    for (size_t at = text.find(letter); at != std::string_view::npos;
         at = text.find(letter, at + 1)) {
      if (++count > most) return true;
    }
    return false;
  };
  if (has_more('\n', limits::input_lines) || has_more('\r', limits::input_lines))
    fail("the text is past the limit of ", limits::input_lines, " lines");
  if (has_more(',', limits::input_commas))
    fail("the text is past the limit of ", limits::input_commas, " commas");
}

// The first error is thrown, and any others go before the `notes`.
script::Script read_noting_errors(const script::Excerpt& module, std::vector<Diagnostic>& notes) {
  try {
    return script::read_excerpt(module);
  } catch (const script::SeveralErrors& errors) {
    notes.insert(notes.begin(), errors.others.begin(), errors.others.end());
    throw;
  }
}

void place_in_script(Diagnostic& diagnostic, const script::Excerpt& pipeline) {
  if (diagnostic.range && diagnostic.range->source == Source::Pipeline)
    diagnostic.range = pipeline.place_of(*diagnostic.range);
}

// Both give whether the module now prints differently.
bool apply_pass(const Pass& pass, Module& module, PassContext& context) {
  Module result = run_pass(pass, module, context);
  // The same functions have been measured already.
  if (!std::ranges::equal(module.functions(), result.functions(), {}, &Global::function,
                          &Global::function))
    check_module_size(result);
  const bool has_changed = !looks_the_same(module, result);
  module = std::move(result);
  return has_changed;
}

bool apply_pass(const Pass& pass, relay::Module& module, PassContext& context) {
  if (!pass.relay_transform) {
    throw_error({}, cat("this pass is for Relax, but the module is Relay; ", relay_passes_hint()),
                codes::other_language);
  }
  relay::Module result = module;
  pass.relay_transform(result, context);
  const bool has_changed = !looks_the_same(module, result);
  module = std::move(result);
  return has_changed;
}

}  // namespace

Run::Run(std::string_view module_text, std::string_view pipeline_text,
         const Definitions& definitions, std::string_view module_name) {
  const ArenaScope scope(*arena_);
  const Stopwatch stopwatch;
  script::PastedScript pasted;
  error_ = error_of({}, [&] {
    check_text(module_text);
    script::Excerpt code = script::without_markup(module_text);
    if (const auto found = relay::find_relay(code, notes_)) {
      language_ = Language::Relay;
      states_.emplace_back(relay::read_excerpt(*found));
      return;
    }
    pasted = script::take_apart(std::move(code), module_name);
    findings_ = {pasted.module_names, pasted.module_name, std::string(pasted.pipeline.text())};
    notes_ = pasted.notes;
    script::Script input = read_noting_errors(pasted.module, notes_);
    dialect_ = input.dialect;
    std::ranges::move(input.notes, std::back_inserter(notes_));
    ops::note_corrected_types(input.module, notes_);
    states_.emplace_back(std::move(input.module));
  });
  parse_milliseconds_ = stopwatch.milliseconds();
  if (error_) {
    explain_error(module_text);
    return;
  }

  if (is_blank_pipeline(pipeline_text)) {
    pipeline_text = findings_.pipeline;
    findings_.runs_pipeline = !pipeline_text.empty();
    notes_.insert(notes_.end(), pasted.pipeline_notes.begin(), pasted.pipeline_notes.end());
  }
  Pipeline pipeline;
  error_ = error_of({.source = Source::Pipeline}, [&] {
    check_text(pipeline_text);
    pipeline = read_pipeline(pipeline_text, definitions, language_ == Language::Relay);
  });
  if (error_) {
    states_.clear();
  } else {
    groups_ = std::move(pipeline.groups);
    run_steps(pipeline.steps);
  }
  std::ranges::move(pipeline.warnings, std::back_inserter(notes_));
  if (!findings_.runs_pipeline) return;
  for (Diagnostic& note : notes_) place_in_script(note, pasted.pipeline);
  if (error_) place_in_script(*error_, pasted.pipeline);
  for (StepGroup& group : groups_) group.call = pasted.pipeline.place_of(group.call);
  for (Step& step : steps_) {
    step.invocation.call = pasted.pipeline.place_of(step.invocation.call);
    for (Diagnostic& diagnostic : step.diagnostics) place_in_script(diagnostic, pasted.pipeline);
  }
}

void Run::explain_error(std::string_view module_text) {
  const auto cause = error_of({}, [&] {
    check_text(module_text);
    script::explain_unread_text(script::without_markup(module_text));
  });
  if (!cause) return;
  error_ = cause;
  notes_.clear();
}

void Run::run_steps(const std::vector<PlannedStep>& plan) {
  bool has_failed = false;
  for (const PlannedStep& planned : plan) {
    Step& step =
        steps_.emplace_back(Step{planned.pass.name, planned.invocation.call, planned.invocation});
    states_.push_back(states_.back());
    if (has_failed) continue;
    if (planned.invocation.is_enabled) {
      run_step(planned, step);
    } else {
      step.diagnostics.emplace_back(Severity::Note, step.range,
                                    cat(step.name, " is switched off by its PassContext"),
                                    codes::idle);
    }
    has_failed = step.status == Step::Status::Failed;
  }
}

void Run::run_step(const PlannedStep& planned, Step& step) {
  const Stopwatch stopwatch;
  PassContext context{.options = planned.options};
  std::vector<std::string_view> earlier;
  for (const Step& other : steps_) {
    if (other.has_run()) earlier.push_back(other.name);
  }
  remark_if_not_disabled(planned, context);
  auto error = error_of(step.range, [&] {
    const bool has_changed = std::visit(
        [&](auto& latest) { return apply_pass(planned.pass, latest, context); }, states_.back());
    step.status = has_changed ? Step::Status::Changed : Step::Status::Unchanged;
    if (!has_changed && context.diagnostics.empty()) remark_on_idle(planned, earlier, context);
  });
  step.diagnostics = std::move(context.diagnostics);
  step.printed = std::move(context.printed);
  if (error) {
    step.status = Step::Status::Failed;
    error->message = cat(step.name, ": ", error->message);
    step.diagnostics.push_back(*error);
  } else if (step.status == Step::Status::Changed && language_ == Language::Relax) {
    // Someone who skips a pass should see what comes of it, so this is a warning, given once.
    const auto flaw = find_ill_formed(module(steps_.size()));
    if (flaw && is_well_formed_) {
      const std::string advice = missing_passes(step.name, earlier);
      step.diagnostics.emplace_back(Severity::Warning, flaw->range,
                                    cat("the module is ill-formed after ", step.name, ": ",
                                        flaw->message, advice.empty() ? "" : ".", advice),
                                    codes::ill_formed);
    }
    is_well_formed_ = !flaw;
  }
  for (Diagnostic& diagnostic : step.diagnostics)
    diagnostic.range = diagnostic.range.value_or(step.range);
  step.milliseconds = stopwatch.milliseconds();
}

bool Run::succeeded() const {
  return !error_ && std::ranges::find(steps_, Step::Status::Failed, &Step::status) == steps_.end();
}

const Module& Run::module(size_t state) const {
  if (const auto* found = std::get_if<Module>(&states_.at(state))) return *found;
  throw std::out_of_range("this run's modules are Relay");
}

const relay::Module& Run::relay_module(size_t state) const {
  if (const auto* found = std::get_if<relay::Module>(&states_.at(state))) return *found;
  throw std::out_of_range("this run's modules are Relax");
}

script::Printed Run::print(size_t state, bool show_meta,
                           std::optional<script::Dialect> dialect) const {
  Arena scratch;
  const ArenaScope scope(scratch);
  const bool is_relay = language_ == Language::Relay;
  // Asking for a state that is not there is the caller's mistake, and is thrown.
  const Module* in_relax = is_relay ? nullptr : &module(state);
  const relay::Module* in_relay = is_relay ? &relay_module(state) : nullptr;
  script::Printed printed;
  const auto error = error_of({}, [&] {
    try {
      printed = is_relay ? relay::print_module(*in_relay, show_meta)
                         : script::print_module(*in_relax, show_meta, dialect.value_or(dialect_));
    } catch (Diagnostic& thrown) {
      // A printer notes the user's errors, and goes on.
      thrown.message = cat(internal_error, thrown.message);
      throw;
    }
  });
  if (error) printed.error = error;
  return printed;
}

}  // namespace relax

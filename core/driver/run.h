// The core's public API: text in, and every step of the pipeline out.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/driver/pipeline/invocation.h"
#include "core/passes/pass.h"
#include "core/relay/expr.h"
#include "core/script/script.h"
#include "core/support/diagnostic.h"

namespace relax {

struct PlannedStep;

enum class Language : uint8_t { Relax, Relay };

// One application of a pass.
struct Step {
  // Skipped: switched off by a PassContext, or not reached because an earlier step failed.
  enum class Status : uint8_t { Changed, Unchanged, Failed, Skipped };

  bool has_run() const { return status == Status::Changed || status == Status::Unchanged; }

  std::string name;
  SourceRange range;  // In the pipeline's text.
  Invocation invocation{};
  Status status = Status::Skipped;
  std::vector<Diagnostic> diagnostics{};  // Each has a range.
  std::string printed{};                  // By PrintIR.
  double milliseconds = 0;
};

// What was found in a module's text that is a whole Python script.
struct ScriptFindings {
  std::vector<std::string> modules;  // Empty where the text is a module and nothing else.
  std::string module;                // The one that was read.
  // The script's own passes, which run where the pipeline's text is blank. The ranges of the steps
  // are then in this text.
  std::string pipeline;
  bool runs_pipeline = false;
};

// Reads a module and a pipeline, and runs the one through the other. Bad input is never thrown: it
// is in `error`, or in the step that it stopped, and the steps before that one stand.
class Run {
 public:
  // The pipeline may use the names in `definitions`. `module_name` chooses among a script's modules.
  Run(std::string_view module_text, std::string_view pipeline_text,
      const Definitions& definitions = {}, std::string_view module_name = {});

  // Why the module or the pipeline could not be read. There are then no steps, and nothing to
  // print.
  const std::optional<Diagnostic>& error() const { return error_; }
  // Told from how the module's text starts, so it is known after an error too.
  Language language() const { return language_; }
  // From reading: what was chosen, taken and skipped.
  const std::vector<Diagnostic>& notes() const { return notes_; }
  const ScriptFindings& findings() const { return findings_; }
  const std::vector<Step>& steps() const { return steps_; }
  const std::vector<StepGroup>& groups() const { return groups_; }
  bool succeeded() const;

  // State 0 is the input as read, and state k the module after step k. Throws std::out_of_range
  // where there is no such state.
  script::Printed print(size_t state, bool show_meta = false,
                        std::optional<script::Dialect> dialect = {}) const;
  // That of the input, which `print` uses unless it is given another.
  script::Dialect dialect() const { return dialect_; }
  // A run has the states of its own language only.
  const Module& module(size_t state) const;
  const relay::Module& relay_module(size_t state) const;

  double parse_milliseconds() const { return parse_milliseconds_; }

 private:
  void explain_error(std::string_view module_text);
  void run_steps(const std::vector<PlannedStep>& plan);
  void run_step(const PlannedStep& planned, Step& step);

  std::unique_ptr<Arena> arena_ = std::make_unique<Arena>();
  std::optional<Diagnostic> error_;
  std::vector<Diagnostic> notes_;
  ScriptFindings findings_;
  std::vector<Step> steps_;
  std::vector<StepGroup> groups_;
  Language language_ = Language::Relax;
  std::vector<std::variant<Module, relay::Module>> states_;
  bool is_well_formed_ = true;
  script::Dialect dialect_ = script::Dialect::V0_25;
  double parse_milliseconds_ = 0;
};

}  // namespace relax

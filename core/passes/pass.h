#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/ir/module.h"
#include "core/support/object.h"

namespace relax {

// What `with PassContext(...)` sets.
struct PassOptions {
  int64_t opt_level = 2;
  std::vector<std::string> required_passes;
  std::vector<std::string> disabled_passes;
  Attrs config;
};

// A pass's options, and where it says what it declined to do.
struct PassContext {
  void remark(Origins about, std::string message) {
    diagnostics.emplace_back(Severity::Note, about.first(), std::move(message));
  }
  void warn(Origins about, std::string message) {
    diagnostics.emplace_back(Severity::Warning, about.first(), std::move(message));
  }

  PassOptions options;
  std::vector<Diagnostic> diagnostics;
  std::string printed;  // By PrintIR.
};

// A pass with its arguments given, or with `stages`, a Sequential of them.
struct Pass {
  std::string name;
  int64_t opt_level = 0;
  std::function<Module(const Module&, PassContext&)> transform;
  std::vector<Pass> stages;
  std::optional<SourceRange> range;   // In the pipeline's text.
  std::vector<std::string> required;  // By name: passes that a Sequential runs before this one.
  std::string context_name;  // In a PassContext's lists, where TVM knows it by another name.
};

// Whether a Sequential runs `pass`. A pass that is applied directly always runs.
bool is_enabled(const Pass& pass, const PassOptions& options);

Module run_pass(const Pass& pass, const Module& module, PassContext& context);

}  // namespace relax

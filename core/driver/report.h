// A run as the command line reports it.
#pragma once

#include <string>

#include "core/driver/run.h"

namespace relax {

struct NamedText {
  std::string name;
  std::string text;
};

struct ReportOptions {
  bool show_meta = false;
  bool print_after_all = false;
  bool time = false;
};

struct Report {
  bool succeeded = false;
  std::string module;    // For stdout; empty after an error.
  std::string messages;  // For stderr.
};

Report run_and_report(const NamedText& module, const NamedText& pipeline,
                      const ReportOptions& options = {});

// Each pass with its arguments and summary, by group.
std::string pass_listing();

}  // namespace relax

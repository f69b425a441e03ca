// What the words of relax-opt's command line ask for.
#pragma once

#include <optional>
#include <string>

#include "core/driver/report.h"

namespace relax {

struct UsageError {
  std::string message;
};

struct Command {
  std::string module_file = "-";
  std::optional<std::string> passes;
  std::optional<std::string> passes_file;
  std::optional<std::string> dialect;
  ReportOptions options;
  bool reduces = false;
  std::string test;
  std::string listing;  // What --help or --list-passes asks for.
};

// Takes the arguments of `main`, and may reorder them. Throws a UsageError.
Command parse_command(int count, char** words);

}  // namespace relax

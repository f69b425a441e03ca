// relax-opt: runs passes on a TVMScript module.

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/driver/command.h"
#include "core/support/limits.h"

namespace relax {
namespace {

// ClosedPipe is what a shell reports after SIGPIPE, which Node ignores.
enum ExitStatus : uint8_t { Success = 0, BadInput = 1, BadUsage = 2, ClosedPipe = 141 };

void write(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
}

// Stops just past the limit, so that an endless input is refused too.
NamedText read_file(const std::string& path) {
  const bool is_stdin = path == "-";
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      is_stdin ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  std::FILE* stream = is_stdin ? stdin : opened.get();
  NamedText file{is_stdin ? "<stdin>" : path, ""};
  std::array<char, 1 << 16> chunk{};
  while (stream && std::feof(stream) == 0 && std::ferror(stream) == 0 &&
         file.text.size() <= limits::input_bytes) {
    file.text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), stream));
  }
  if (!stream || std::ferror(stream) != 0)
    throw UsageError{cat("cannot read ", file.name, ": ", std::strerror(errno))};
  return file;
}

ExitStatus execute(const Command& command) {
  if (!command.listing.empty()) {
    write(stdout, command.listing);
    return Success;
  }
  const NamedText module = read_file(command.module_file);
  if (command.dialect && !command.options.dialect) {
    write(stderr, cat(module.name, ":1:1: error: the dialect ", *command.dialect,
                      " is not supported; choose one from 0.15 to 0.27\n"));
    return BadInput;
  }
  const NamedText pipeline = command.passes_file ? read_file(*command.passes_file)
                                                 : NamedText{"passes", command.passes.value_or("")};
  ReportOptions options = command.options;
  // Someone else's test can take minutes in all.
  if (!command.test.empty())
    options.on_progress = [](std::string_view line) { write(stderr, line); };
  const Report report = command.reduces ? reduce_and_report(module, pipeline, options, command.test)
                                        : run_and_report(module, pipeline, options);
  write(stderr, report.messages);
  write(stdout, report.module);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    if (errno == EPIPE) return ClosedPipe;
    throw UsageError{cat("cannot write the result: ", std::strerror(errno))};
  }
  return report.succeeded ? Success : BadInput;
}

}  // namespace
}  // namespace relax

int main(int count, char** words) {
  using namespace relax;
  try {
    return execute(parse_command(count, words));
  } catch (const UsageError& error) {
    write(stderr, cat("relax-opt: ", error.message, "\nRun relax-opt --help for its usage.\n"));
    return BadUsage;
  }
}

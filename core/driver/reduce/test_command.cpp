#include "core/driver/reduce/test_command.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

namespace relax {
namespace {

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text)
    word += letter == '\'' ? std::string(R"('\'')") : std::string{letter};
  return word + "'";
}

std::string ending_of(int status) {
  constexpr int not_found = 127;  // As every shell says it.
  if (!WIFEXITED(status)) return "it did not come to an end";
  if (WEXITSTATUS(status) == not_found) return "its command was not found";
  return cat("it exits ", WEXITSTATUS(status), "; run it yourself to see what it prints");
}

class Scratch {
 public:
  Scratch() {
    const char* chosen = std::getenv("TMPDIR");
    folder_ = cat(chosen ? chosen : "/tmp", "/relax-reduce-XXXXXX");
    if (!mkdtemp(folder_.data())) fail("cannot make ", folder_, ": ", std::strerror(errno));
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    for (const std::string& file : files_) std::remove(file.c_str());
    rmdir(folder_.c_str());
  }

  // Gives the file's path, as a word of the shell.
  std::string write(std::string_view name, std::string_view text) {
    const std::string& path = files_.emplace_back(cat(folder_, "/", name));
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "wb"),
                                                               std::fclose);
    if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size())
      fail("cannot write ", path, ": ", std::strerror(errno));
    return shell_word(path);
  }

 private:
  std::string folder_;
  std::vector<std::string> files_;
};

}  // namespace

Condition passes_test(std::string command) {
  return [command = std::move(command), is_first = true](const Reproducer& candidate) mutable {
    Scratch scratch;
    const std::string line = cat("exec </dev/null >/dev/null 2>&1\n", command, " ",
                                 scratch.write("module.py", candidate.module), " ",
                                 scratch.write("passes.py", candidate.pipeline));
    // NOLINTNEXTLINE(bugprone-command-processor): the user gave this command to be run.
    const int status = std::system(line.c_str());
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) throw StopReducing();
    if (std::exchange(is_first, false) && status != 0)
      fail("the test must exit 0 before anything is cut, but ", ending_of(status));
    return status == 0;
  };
}

}  // namespace relax

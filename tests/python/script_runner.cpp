#include "tests/python/script_runner.h"

#include "core/python/interpreter.h"

namespace relax::python {
namespace {

class Printing : public Interpreter {
 public:
  explicit Printing(std::string& printed) : printed_(printed) {}
  void on_print(const Values& /*values*/, std::string_view text) override { printed_ += text; }

 private:
  std::string& printed_;
};

}  // namespace

Outcome run_script(std::string_view text, uint64_t spent) {
  Arena arena;
  const ArenaScope scope(arena);
  Outcome outcome;
  try {
    Printing python(outcome.printed);
    python.allow_work(text.size());
    python.spend(spent);
    python.run(parse_file(text, {}));
  } catch (const Diagnostic& error) {
    const auto* raised = dynamic_cast<const Raised*>(&error);
    outcome.error = error;
    outcome.ending = raised ? raised->type : error.code.name;
    if (error.range)
      outcome.line = 1 + std::ranges::count(text.substr(0, error.range->begin), '\n');
  }
  return outcome;
}

}  // namespace relax::python

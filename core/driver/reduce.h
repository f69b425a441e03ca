// Shrinks a module and a pipeline together, for as long as something stays true of them.
#pragma once

#include <functional>
#include <string>

#include "core/driver/execute.h"
#include "core/passes/pass.h"

namespace relax {

struct Reproducer {
  std::string module;
  std::string pipeline;
  std::string module_name{};  // Where `module` is a script with several.
  Definitions definitions{};  // The program's own passes, which `pipeline` may name.
};

// Each call is one test. It may throw StopReducing.
using Condition = std::function<bool(const Reproducer&)>;
struct StopReducing : std::exception {};

struct Reduction {
  Reproducer smallest;
  size_t bindings = 0;
  size_t passes = 0;
  size_t tests = 0;
};

// Every candidate that `holds` sees is well-formed, and is sound in the ways that `start` is (see
// reduce/soundness.h). The pipeline may name passes that we lack. Fails where the module cannot be read, or `holds` is false at the start.
Reduction reduce(const Reproducer& start, const Condition& holds,
                 const std::function<void(const Reduction&)>& on_progress = {});

// Conditions on our own run. Those with a `start` fail, and say why, where it shows no such fault.
Condition fails_as(const Reproducer& start);  // The same pass, with the same kind of message.
Condition is_ill_formed_as(const Reproducer& start);
Condition goes_wrong_as(const Reproducer& start);  // The first of those two that holds.
Condition differs_as(const Reproducer& start, const ExecuteOptions& options);
Condition has_differing_values(const ExecuteOptions& options);
Condition prints(std::string text);

}  // namespace relax

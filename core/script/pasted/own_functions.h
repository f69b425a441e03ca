// The Python functions that a script defines, and what their parameters hold in a call.
#pragma once

#include <vector>

#include "core/script/pasted/allowance.h"
#include "core/script/pasted/script_names.h"

namespace relax::script {

struct OwnFunction {
  Chunk chunk;
  const python::Statement* heading;
  bool runs_alone;  // As a test or a `main`, it is taken to be called even where no line does so.
  bool was_called = false;
  bool is_running = false;
};

// `given` has the meaning of each of the children of `call`. Without a call, only defaults count.
void bind_parameters(const OwnFunction& function, const python::Node* call,
                     const std::vector<Meaning>& given, ScriptNames& names, Allowance& allowance);

// Binds the first case of each `@pytest.mark.parametrize("a, b", [...])`, and gives their places.
std::vector<Span> bind_test_cases(const OwnFunction& test, ScriptNames& names,
                                  Allowance& allowance);

}  // namespace relax::script

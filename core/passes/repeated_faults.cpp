#include "core/passes/repeated_faults.h"

#include <algorithm>
#include <unordered_set>

namespace relax {

void drop_repeated_faults(std::vector<Diagnostic>& diagnostics, size_t first) {
  std::unordered_set<std::string> seen;
  const auto is_repeated = [&](const Diagnostic& note) {
    return note.code == codes::tvm_differs &&
           !seen.insert(cat(note.range ? note.range->begin : 0, note.message)).second;
  };
  const auto own = diagnostics.begin() + static_cast<ptrdiff_t>(first);
  diagnostics.erase(std::remove_if(own, diagnostics.end(), is_repeated), diagnostics.end());
}

}  // namespace relax

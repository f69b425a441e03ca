#include "core/builder/corrections.h"

#include <algorithm>
#include <utility>

namespace relax {

void Corrections::add(Origins call, std::string_view fault) {
  constexpr size_t notes_per_fault = 3;
  const auto known = std::ranges::find(faults_, fault, &Fault::words);
  Fault& entry = known == faults_.end() ? faults_.emplace_back(Fault{std::string(fault)}) : *known;
  if (contains(entry.first_calls, call.first())) return;
  if (entry.first_calls.size() < notes_per_fault) {
    entry.first_calls.push_back(call.first());
  } else {
    ++entry.later_calls;
  }
}

void Corrections::take(Corrections& other, Origins call) {
  for (const Fault& fault : std::exchange(other.faults_, {})) add(call, fault.words);
}

void Corrections::report(std::vector<Diagnostic>& diagnostics) const {
  for (const auto& [words, first_calls, later_calls] : faults_) {
    for (const auto& range : first_calls) diagnostics.push_back(tvm_differs(range, words));
    if (later_calls > 0)
      diagnostics.back().message += cat(" (and so for ", counted(later_calls, "more call"), ")");
  }
}

}  // namespace relax

// The calls that a step gets right where TVM's gets them wrong.
#pragma once

#include <string>
#include <vector>

#include "core/ir/origins.h"

namespace relax {

class Corrections {
 public:
  // `fault` goes on from "TVM 0.25 differs: it".
  void add(Origins call, std::string_view fault);
  // The same for each of the faults in `other`, which is left empty.
  void take(Corrections& other, Origins call);

  // A model repeats its layers, so only the first few calls with one fault get a note each. The
  // last of those notes counts the others.
  void report(std::vector<Diagnostic>& diagnostics) const;

 private:
  struct Fault {
    std::string words;
    std::vector<std::optional<SourceRange>> first_calls{};
    size_t later_calls = 0;
  };
  std::vector<Fault> faults_;
};

}  // namespace relax

// The primitives that apply to a loop or a block, found by trying them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/driver/views/call_writer.h"
#include "core/ir/module.h"
#include "core/script/dialect.h"

namespace relax {

struct Offer {
  std::string_view primitive;
  std::string_view summary;
  std::string call;                  // `split(j, [None, 4])`
  std::string about{};               // The buffer that an index in the call stands for.
  std::vector<std::string> lines{};  // For a pipeline.
  std::string refusal{};             // Empty where it applies.
};

struct OfferSubject {
  bool is_loop;
  std::string name;
  std::vector<Offer> offers;
};

struct Offers {
  std::vector<OfferSubject> subjects;
  std::string work_on;  // The line that turns a schedule to the function.
  bool needs_work_on;   // A new schedule does not start there.
};

// For what a line of a printed PrimFunc stands for; its decorator is line 0.
Offers offers_at(const Module& module, std::string_view function, size_t line,
                 script::Dialect dialect = script::Dialect::V0_25, const PipelineNames& names = {});

}  // namespace relax

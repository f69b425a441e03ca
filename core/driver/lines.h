// A script may have many modules and may branch. A run shows one line of steps, chosen by its name.
#pragma once

#include "core/driver/run.h"
#include "core/library/host.h"

namespace relax {

struct Line {
  std::string name;
  const library::Stage* last;
};

// The longest line from each input, and one for each branch that has a module which is shown.
std::vector<Line> lines_of(library::Host& host);
// Without a `name`, the one with most passes. Fails where none has it.
const Line& chosen_line(const std::vector<Line>& lines, std::string_view name);

// From the input on.
std::vector<const library::Stage*> stages_up_to(const library::Stage& last);
inline const library::Stage& first_of(const library::Stage& last) { return *stages_up_to(last)[0]; }

struct WrittenPipeline {
  std::string text;
  std::vector<SourceRange> steps;
};

// One that repeats the passes up to `last`.
WrittenPipeline pipeline_up_to(const library::Stage& last);
// On the lines that made the steps up to `last`, and on all that was skipped or went wrong.
std::vector<Diagnostic> notes_on_script(const library::Host& host, const library::Stage& last);
ScriptOutput described(const library::Output& output, const std::vector<Line>& lines);

}  // namespace relax

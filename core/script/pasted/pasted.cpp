#include "core/script/pasted/pasted.h"

#include <algorithm>
#include <tuple>

#include "core/builder/shared_origins.h"
#include "core/script/pasted/cleaning.h"
#include "core/script/pasted/copying.h"
#include "core/script/pasted/other_texts.h"
#include "core/script/pasted/script_pipeline.h"
#include "core/script/pasted/trace.h"
#include "core/script/script.h"
#include "core/support/name_supply.h"

namespace relax::script {
namespace {

// Whether `all` the script's statements are these definitions and then the module, as they stand.
bool is_all_there_is(std::string_view text, const std::vector<Chunk>& all,
                     const std::vector<const Definition*>& needs, const WrittenModule& module) {
  if (all.size() != needs.size() + module.chunks.size()) return false;
  for (size_t i = 0; i < all.size(); ++i) {
    const bool is_need = i < needs.size();
    const Chunk& part = is_need ? needs[i]->chunk : module.chunks[i - needs.size()];
    const std::string_view opening = is_need ? needs[i]->opening : std::string_view();
    if (part.end != all[i].end || Span{all[i].begin, part.begin}.in(text) != opening) return false;
  }
  return is_aligned(text, all);
}

Excerpt module_text(const Excerpt& code, const std::vector<Chunk>& all, const Trace& trace,
                    const WrittenModule& module) {
  const auto is_wanted = [&](const Definition* definition) {
    const std::string_view decorator = decorator_of(code.text(), definition->chunk);
    return decorator.empty() || decorator.ends_with(".macro") || decorator.ends_with(".inline");
  };
  const std::vector<const Definition*> needs = with_their_needs(module.needs, is_wanted);
  if (is_all_there_is(code.text(), all, needs, module)) return code;

  Excerpt text;
  // Imports, written or commented as TVM prints them, tell the dialect.
  for (size_t at = 0, end = 0; at < module.chunks[0].line; at = end) {
    end = next_line(code.text(), at);
    const std::string_view line = code.text().substr(at, end - at);
    if (line.substr(std::min(line.find_first_not_of(" \t"), line.size())).starts_with("# from "))
      text.copy(code, at, end);
  }
  for (const Chunk& chunk : trace.imports) {
    if (has(Span{chunk.begin, chunk.end}.in(code.text()), " tvm.")) copy_chunk(text, code, chunk);
  }
  for (const Definition* need : needs) copy_definition(text, code, *need);
  for (const Chunk& chunk : module.chunks) copy_chunk(text, code, chunk);
  return text;
}

// The end of the longest line of passes; of equals, the last. A module that no pass meets is chosen
// only where there is no other, and then the first class is.
const Stage* most_transformed(const Trace& trace, const WrittenModule* only) {
  const auto rank = [](const Stage& stage) {
    return std::tuple(stage.passes, stage.earlier != nullptr,
                      stage.module->name != loose_functions);
  };
  const Stage* best = nullptr;
  for (const Stage& stage : trace.stages) {
    if (only && stage.module != only) continue;
    if (!best || rank(stage) > rank(*best) || (stage.earlier && rank(stage) == rank(*best)))
      best = &stage;
  }
  return best;
}

// Most text is, and needs no tracing.
bool is_only_a_module(std::string_view text, const std::vector<Chunk>& chunks) {
  return chunks.size() == 1 && text[chunks[0].begin] == '@' &&
         text.substr(chunks[0].heading).starts_with("class ") && is_aligned(text, chunks);
}

}  // namespace

PastedScript take_apart(Excerpt code, std::string_view wanted) {
  code = with_usual_names(std::move(code));
  const std::vector<Chunk> chunks = outline(code.text(), 0, code.text().size());
  if (wanted.empty() && is_only_a_module(code.text(), chunks)) return {.module = std::move(code)};

  Arena syntax;
  const ArenaScope scope(syntax);
  Trace trace;
  code.placing_errors([&] { trace = trace_script(code.text(), chunks); });
  if (trace.modules.empty()) {
    explain_lack_of_module(code);
    return {.module = std::move(code)};
  }
  PastedScript script;
  NameSupply names;
  const WrittenModule* chosen = nullptr;
  for (WrittenModule& module : trace.modules) {
    script.module_names.push_back(module.name = names.fresh(module.name));
    if (module.name == wanted) chosen = &module;
  }
  if (!chosen && !wanted.empty())
    fail("there is no module named ", wanted, "; the script has ", join(script.module_names));

  const Stage* last = most_transformed(trace, chosen);
  // A script that names its passes is about those, and builds only to see them fail.
  while (last->is_build && last->passes > 0) last = last->earlier;
  script.module_name = last->module->name;
  script.module = module_text(code, chunks, trace, *last->module);
  if (trace.modules.size() > 1 && !chosen) {
    const Chunk& first = last->module->chunks[0];
    script.notes.emplace_back(
        Severity::Note, code.place_of(first.heading, first.body),
        cat("this is the module that is shown; the script has ", join(script.module_names)));
  }
  for (const auto& [begin, end] : trace.test_cases) {
    const size_t module = last->module->chunks[0].begin;
    const auto test = std::ranges::upper_bound(chunks, module, {}, &Chunk::begin) - 1;
    if (begin < test->begin || begin > module) continue;
    script.notes.emplace_back(Severity::Note, code.place_of(begin, end),
                              "of the test's cases, this one is taken");
  }
  script.pipeline = pipeline_up_to(last, code, trace, script.pipeline_notes);
  return script;
}

Script read_excerpt(const Excerpt& module) {
  if (module.is_all_that_was_pasted()) return read_script(module.text());
  Script read{{}, Dialect::V0_25};
  module.placing_errors([&] { read = read_script(module.text()); });
  for (Diagnostic& note : read.notes)
    note.range = module.place_of(note.range.value_or(SourceRange()));
  const auto place = [&](Origins origins) {
    Origins placed;
    for (const SourceRange range : origins.ranges())
      placed = merge(placed, Origins(module.place_of(range)));
    return placed;
  };
  for (const auto& [name, function] : std::vector(read.module.functions()))
    read.module.set(name, map_origins(function, place));
  return read;
}

}  // namespace relax::script

#include "core/script/pasted/pasted.h"

#include <set>
#include <unordered_set>

#include "core/builder/shared_origins.h"
#include "core/script/pasted/cleaning.h"
#include "core/script/pasted/other_texts.h"
#include "core/script/pasted/trace.h"
#include "core/script/script.h"
#include "core/support/name_supply.h"

namespace relax::script {
namespace {

// That of the line with the `class` or the `def`: a selection often starts at the `@` above it.
std::string_view margin_of(std::string_view text, const Chunk& chunk) {
  const size_t line =
      chunk.heading == chunk.begin ? chunk.line : text.find_last_of("\r\n", chunk.heading) + 1;
  return text.substr(line, chunk.heading - line);
}

// Copies a chunk to the left margin.
void copy_chunk(Excerpt& out, const Excerpt& code, const Chunk& chunk) {
  const std::string_view text = code.text();
  const std::string_view margin = margin_of(text, chunk);
  for (size_t at = chunk.begin, end = 0; at < chunk.end; at = end) {
    end = margin.empty() ? chunk.end : std::min(next_line(text, at), chunk.end);
    out.copy(code, at + (text.substr(at).starts_with(margin) ? margin.size() : 0), end);
  }
  out.write("\n", code.place_of(chunk.end, chunk.end));
}

void copy_definition(Excerpt& out, const Excerpt& code, const Definition& definition) {
  const Chunk& chunk = definition.chunk;
  if (definition.opening.empty()) return copy_chunk(out, code, chunk);
  out.write(definition.opening, code.place_of(chunk.begin, chunk.begin));
  // An argument may go on over lines that only its call's brackets hold together.
  const std::string_view value = code.text().substr(chunk.begin, chunk.end - chunk.begin);
  const bool needs_brackets =
      definition.closing.empty() && outline(value, 0, value.size()).size() > 1;
  out.write(needs_brackets ? "(" : "", code.place_of(chunk.begin, chunk.begin));
  out.copy(code, chunk.begin, chunk.end);
  out.write(cat(needs_brackets ? ")" : definition.closing, "\n"),
            code.place_of(chunk.end, chunk.end));
}

// Those that `wanted` accepts, with what they need in turn, in the order that they would run in.
std::vector<const Definition*> with_their_needs(std::vector<const Definition*> pending,
                                                FunctionRef<bool(const Definition*)> wanted) {
  std::unordered_set<const Definition*> met;
  std::vector<const Definition*> all;
  while (!pending.empty()) {
    const Definition* definition = pending.back();
    pending.pop_back();
    if (!met.insert(definition).second || !wanted(definition)) continue;
    all.push_back(definition);
    pending.insert(pending.end(), definition->needs.begin(), definition->needs.end());
  }
  std::ranges::sort(all, {}, &Definition::order);
  return all;
}

// Whether the reader can take these chunks as they stand.
bool is_aligned(std::string_view text, const std::vector<Chunk>& chunks) {
  return std::ranges::all_of(chunks, [&](const Chunk& chunk) {
    return margin_of(text, chunk) == text.substr(chunks[0].line, chunks[0].begin - chunks[0].line);
  });
}

Excerpt module_text(const Excerpt& code, const std::vector<Chunk>& all, const Trace& trace,
                    const WrittenModule& module) {
  const auto is_wanted = [&](const Definition* definition) {
    const std::string_view decorator = decorator_of(code.text(), definition->chunk);
    return decorator.empty() || decorator.ends_with(".macro") || decorator.ends_with(".inline");
  };
  const std::vector<const Definition*> needs = with_their_needs(module.needs, is_wanted);
  std::vector<Chunk> parts = map_each(needs, [](const Definition* need) { return need->chunk; });
  parts.insert(parts.end(), module.chunks.begin(), module.chunks.end());
  const auto is_plain = [](const Definition* need) { return need->closing.empty(); };
  if (std::ranges::equal(parts, all, {}, &Chunk::end, &Chunk::end) &&
      std::ranges::all_of(needs, is_plain) && is_aligned(code.text(), all))
    return code;

  Excerpt text;
  // Imports, written or commented as TVM prints them, tell the dialect.
  for (size_t at = 0, end = 0; at < module.chunks[0].line; at = end) {
    end = next_line(code.text(), at);
    const std::string_view line = code.text().substr(at, end - at);
    if (line.substr(std::min(line.find_first_not_of(" \t"), line.size())).starts_with("# from "))
      text.copy(code, at, end);
  }
  for (const Chunk& chunk : trace.imports) {
    if (code.text().substr(chunk.begin).starts_with("from tvm.script"))
      copy_chunk(text, code, chunk);
  }
  for (const Definition* need : needs) copy_definition(text, code, *need);
  for (const Chunk& chunk : module.chunks) copy_chunk(text, code, chunk);
  return text;
}

// `FuseOps` for `relax.transform.FuseOps(2)`.
std::string_view short_name(const Excerpt& code, Span call) {
  const std::string_view text = code.text().substr(call.begin, call.end - call.begin);
  return last_part(text.substr(0, text.find('(')));
}

// The name of a build's pipeline, in quotes.
std::string_view pipeline_of(const Excerpt& code, const Stage& build) {
  const auto [begin, end] = build.pipeline_name;
  return begin == end ? R"("default_build")" : code.text().substr(begin, end - begin);
}

void write_pipeline(const Excerpt& code, const Stage* last, PastedScript& script) {
  std::vector<const Stage*> stages;
  for (const Stage* stage = last; stage->earlier; stage = stage->earlier) stages.push_back(stage);
  std::ranges::reverse(stages);
  Excerpt& text = script.pipeline;
  std::unordered_set<const Definition*> written;
  Span open_context{};
  for (const Stage* stage : stages) {
    const SourceRange place = code.place_of(stage->pass.begin, stage->pass.end);
    const auto is_new = [&](const Definition* need) { return written.insert(need).second; };
    for (const Definition* need : with_their_needs(stage->needs, is_new)) {
      copy_definition(text, code, *need);
      open_context = {};
    }
    if (stage->context != Span{} && stage->context != open_context) {
      text.write("with ", place);
      const auto [begin, end] = stage->instruments;
      if (begin != end) {
        text.copy(code, stage->context.begin, begin);
        text.write("[]", place);
        script.pipeline_notes.emplace_back(
            Severity::Note, code.place_of(begin, end),
            "these instruments are skipped: every step is kept and can be printed anyway");
      }
      text.copy(code, std::max(end, stage->context.begin), stage->context.end);
      text.write(":\n", place);
    }
    open_context = stage->context;
    text.write(open_context == Span{} ? "" : "    ", place);
    if (stage->is_build) {
      text.write(cat("get_pipeline(", pipeline_of(code, *stage), ")"), place);
    } else {
      text.copy(code, stage->pass.begin, stage->pass.end);
    }
    text.write("\n", place);
    script.pipeline_notes.emplace_back(
        Severity::Note, place,
        cat(short_name(code, stage->pass), " is taken for the pipeline",
            stage->is_build ? ", as its passes, which stop before code generation" : ""));
    if (stage->params != Span{}) {
      script.pipeline_notes.emplace_back(
          Severity::Warning, code.place_of(stage->params.begin, stage->params.end),
          "these params are not bound: their values cannot be told without running Python");
    }
  }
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

void note_what_is_skipped(const Excerpt& code, const Trace& trace, const Stage* last,
                          PastedScript& script) {
  std::set<size_t> noted;
  for (const Stage* stage = last; stage->earlier; stage = stage->earlier)
    noted.insert(stage->pass.begin);
  for (const Stage& stage : trace.stages) {
    if (!stage.earlier || !noted.insert(stage.pass.begin).second) continue;
    script.pipeline_notes.emplace_back(
        Severity::Note, code.place_of(stage.pass.begin, stage.pass.end),
        cat(short_name(code, stage.pass), " is skipped: ",
            stage.is_build
                ? cat("to see its passes too, add get_pipeline(", pipeline_of(code, stage), ")")
                : "the passes that were taken do not lead through it"));
  }
  size_t reported = 0;
  for (const Span& span : trace.lost) {
    const bool repeats = std::exchange(reported, span.end) == span.end;
    if (repeats || !noted.insert(span.begin).second) continue;
    script.pipeline_notes.emplace_back(
        Severity::Warning, code.place_of(span.begin, span.end),
        "this is skipped: what it does to the module cannot be told without running Python");
  }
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
  Trace trace = trace_script(code.text(), chunks);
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
  write_pipeline(code, last, script);
  note_what_is_skipped(code, trace, last, script);
  return script;
}

Script read_excerpt(const Excerpt& module) {
  if (module.is_all_that_was_pasted()) return read_script(module.text());
  Script read{{}, Dialect::V0_25};
  module.placing_errors([&] { read = read_script(module.text()); });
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

#include "core/script/pasted/pasted.h"

#include <array>
#include <set>
#include <unordered_set>

#include "core/builder/shared_origins.h"
#include "core/script/pasted/cleaning.h"
#include "core/script/pasted/trace.h"
#include "core/script/script.h"
#include "core/support/name_supply.h"

namespace relax::script {
namespace {

// Copies a chunk to the left margin.
void copy_chunk(Excerpt& out, const Excerpt& code, const Chunk& chunk) {
  const std::string_view text = code.text();
  const std::string_view margin = text.substr(chunk.line, chunk.begin - chunk.line);
  for (size_t at = chunk.line, end = 0; at < chunk.end; at = end) {
    end = margin.empty() ? chunk.end : std::min(next_line(text, at), chunk.end);
    out.copy(code, at + (text.substr(at).starts_with(margin) ? margin.size() : 0), end);
  }
  out.write("\n", code.place_of(chunk.end, chunk.end));
}

// Those that `wanted` accepts, with what they need in turn, in the script's order.
std::vector<Chunk> chunks_for(std::vector<const Definition*> pending,
                              FunctionRef<bool(const Definition*)> wanted) {
  std::unordered_set<const Definition*> met;
  std::vector<Chunk> chunks;
  while (!pending.empty()) {
    const Definition* definition = pending.back();
    pending.pop_back();
    if (!met.insert(definition).second || !wanted(definition)) continue;
    chunks.push_back(definition->chunk);
    pending.insert(pending.end(), definition->needs.begin(), definition->needs.end());
  }
  std::ranges::sort(chunks, {}, &Chunk::begin);
  return chunks;
}

Excerpt module_text(const Excerpt& code, const std::vector<Chunk>& all, const Trace& trace,
                    const WrittenModule& module) {
  const auto is_wanted = [&](const Definition* definition) {
    const std::string_view decorator = decorator_of(code.text(), definition->chunk);
    return definition->is_constant && decorator != "R.function" && decorator != "T.prim_func";
  };
  std::vector<Chunk> parts = chunks_for(module.needs, is_wanted);
  parts.insert(parts.end(), module.chunks.begin(), module.chunks.end());
  if (std::ranges::equal(parts, all, {}, &Chunk::begin, &Chunk::begin)) return code;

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
  for (const Chunk& chunk : parts) copy_chunk(text, code, chunk);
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
    for (const Chunk& chunk : chunks_for(stage->needs, is_new)) {
      copy_chunk(text, code, chunk);
      open_context = {};
    }
    if (stage->context != Span{} && stage->context != open_context) {
      text.write("with ", place);
      text.copy(code, stage->context.begin, stage->context.end);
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
  for (const Span& span : trace.lost) {
    script.pipeline_notes.emplace_back(
        Severity::Warning, code.place_of(span.begin, span.end),
        "this is skipped: what it does to the module cannot be told without running Python");
  }
}

// Says what `code` is instead, where that can be told.
void explain_lack_of_module(const Excerpt& code) {
  struct Sign {
    std::string_view words;
    std::string_view kind;
    std::string_view advice;
  };
  constexpr std::string_view print_it = "print(mod.script(show_meta=True))";
  static constexpr std::array<Sign, 7> signs{{
      {"Traceback (most recent call last)", "a Python traceback", "before the line that fails"},
      {"BlockBuilder(", "code that builds a module with a BlockBuilder", "after `mod = bb.get()`"},
      {"export_tvm(", "a model for TVM's nn front end", "after `mod, _ = model.export_tvm(...)`"},
      {"from_onnx(", "code that imports a model from ONNX", "after the import"},
      {"from_exported_program(", "code that imports a model from PyTorch", "after the import"},
      {"nn.Module)", "a model in Python", "once TVM has imported it"},
      {"relax.Var(", "code that builds a module from Relax's classes", "once it is built"},
  }};
  for (const auto& [words, kind, advice] : signs) {
    const size_t at = code.text().find(words);
    if (at == std::string_view::npos) continue;
    fail_at(code.place_of(at, at + words.size()), "this is ", kind,
            ", not a module, and Python is never run here; run ", print_it, " ", advice,
            ", and paste what that prints");
  }
}

// Most text is, and needs no tracing.
bool is_only_a_module(std::string_view text, const std::vector<Chunk>& chunks) {
  return chunks.size() == 1 && text[chunks[0].begin] == '@' &&
         text.substr(chunks[0].heading).starts_with("class ");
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

#include "core/script/pasted/script_pipeline.h"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

#include "core/script/pasted/copying.h"

namespace relax::script {
namespace {

// What became of a call in a script.
constexpr Code taken{"taken"};
constexpr Code skipped{"skipped"};

class PipelineWriter {
 public:
  PipelineWriter(const Excerpt& code, std::vector<Diagnostic>& notes)
      : code_(code), notes_(notes) {}

  Excerpt text;

  void take(const Stage& stage) {
    const SourceRange place = code_.place_of(stage.pass.begin, stage.pass.end);
    const auto is_new = [&](const Definition* need) { return written_.insert(need).second; };
    for (const Definition* need : with_their_needs(stage.needs, is_new)) {
      copy_definition(text, code_, *need);
      open_context_ = {};
    }
    if (stage.context != Span{} && stage.context != open_context_) write_context(stage, place);
    open_context_ = stage.context;
    text.write(open_context_ == Span{} ? "" : "    ", place);
    if (stage.is_build) {
      text.write(passes_of(stage), place);
    } else {
      text.copy(code_, stage.pass.begin, stage.pass.end);
    }
    text.write("\n", place);
    noted_.insert(stage.pass.begin);
    note(Severity::Note, stage.pass,
         cat(short_name(stage), " is taken for the pipeline",
             stage.is_build ? ", as its passes, which stop before code generation" : ""),
         taken);
    if (stage.params != Span{}) {
      note(Severity::Warning, stage.params,
           "these params are not bound: their values cannot be told without running Python");
    }
  }

  void note_what_is_skipped(const Trace& trace) {
    for (const Stage& stage : trace.stages) {
      if (!stage.earlier || !noted_.insert(stage.pass.begin).second) continue;
      note(Severity::Note, stage.pass,
           cat(short_name(stage), " is skipped: ",
               stage.is_build ? cat("to see its passes too, add ", passes_of(stage))
                              : "the passes that were taken do not lead through it"),
           skipped);
    }
    Span previous{};
    for (const Span& span : trace.lost) {
      // A call that is lost is followed by the assignment around it.
      const bool repeats = span.begin < previous.end && previous.begin < span.end;
      previous = span;
      if (repeats || !noted_.insert(span.begin).second) continue;
      note(Severity::Warning, span,
           "this is skipped: what it does to the module cannot be told without running Python",
           skipped);
    }
    if (noted_.empty()) note_first_pass();
  }

 private:
  // Else nothing would say why a script that names passes runs none.
  void note_first_pass() {
    const std::string_view code = code_.text();
    if (!has(code, "transform.")) return;
    for_each_dotted_name(code, [&](std::string_view name) {
      const size_t begin = name.data() - code.data();
      const Span span{begin, begin + name.size()};
      if (!noted_.empty() || !has(name, "transform.") || code.substr(span.end, 1) != "(") return;
      if (name.ends_with("PassContext")) return;
      noted_.insert(begin);
      note(Severity::Note, span,
           "this is skipped: no line that can be followed applies it to the module", skipped);
    });
  }

  void write_context(const Stage& stage, SourceRange place) {
    text.write("with ", place);
    if (stage.instruments != Span{}) {
      text.copy(code_, stage.context.begin, stage.instruments.begin);
      text.write("[]", place);
      note(Severity::Note, stage.instruments,
           "these instruments are skipped: every step is kept and can be printed anyway");
    }
    text.copy(code_, std::max(stage.instruments.end, stage.context.begin), stage.context.end);
    text.write(":\n", place);
  }

  // `FuseOps` for `relax.transform.FuseOps(2)`.
  std::string_view short_name(const Stage& stage) const {
    const std::string_view call = stage.pass.in(code_.text());
    return last_part(call.substr(0, call.find('(')));
  }

  std::string passes_of(const Stage& build) const {
    const std::string_view name = build.pipeline_name.in(code_.text());
    return cat("get_pipeline(", name.empty() ? R"("default_build")" : name, ")");
  }

  void note(Severity severity, Span span, std::string message, Code code = {}) {
    notes_.emplace_back(severity, code_.place_of(span.begin, span.end), std::move(message), code);
  }

  const Excerpt& code_;
  std::vector<Diagnostic>& notes_;
  std::unordered_set<const Definition*> written_;
  std::set<size_t> noted_;  // Where a note starts already.
  Span open_context_{};
};

}  // namespace

Excerpt pipeline_up_to(const Stage* last, const Excerpt& code, const Trace& trace,
                       std::vector<Diagnostic>& notes) {
  std::vector<const Stage*> stages;
  for (const Stage* stage = last; stage->earlier; stage = stage->earlier) stages.push_back(stage);
  std::ranges::reverse(stages);
  PipelineWriter writer(code, notes);
  for (const Stage* stage : stages) writer.take(*stage);
  writer.note_what_is_skipped(trace);
  return std::move(writer.text);
}

}  // namespace relax::script

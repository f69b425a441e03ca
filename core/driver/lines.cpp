#include "core/driver/lines.h"

#include <ranges>
#include <set>

#include "core/support/name_supply.h"
#include "core/support/sorting.h"

namespace relax {
namespace {

using library::Stage;

// What the script itself ran comes before what we called for it, and its passes before a build's.
auto rank(const Stage& stage) {
  return std::tuple(!stage.is_explored && stage.earlier, stage.passes, stage.steps);
}

// The outermost that is like `get_pipeline(...)`, or null.
const library::OpenGroup* named_pipeline_around(const Stage& stage) {
  const library::OpenGroup* named = nullptr;
  for (const library::OpenGroup* open = stage.group; open; open = open->parent) {
    if (open->group.kind == StepGroup::Kind::Pipeline) named = open;
  }
  return named;
}

// One for each call, which may have made many steps.
void note_calls(const library::History& history, const Stage& last,
                std::vector<Diagnostic>& notes) {
  std::set<SourceRange> told;
  const auto tell = [&](const Stage& stage, std::string_view verdict, Code code) {
    const library::OpenGroup* named = named_pipeline_around(stage);
    const SourceRange range = named ? named->group.call : stage.step.range;
    if (stage.earlier && told.insert(range).second)
      notes.emplace_back(Severity::Note, range,
                         cat(named ? named->group.name : stage.step.name, verdict), code);
  };
  for (const Stage* stage : stages_up_to(last))
    tell(*stage, " is taken for the pipeline", codes::taken);
  for (const Stage& stage : history.stages()) {
    if (stage.input == last.input && !stage.is_inside_step)
      tell(stage, " is on another branch than the steps that are shown", codes::skipped);
  }
}

}  // namespace

std::vector<Line> lines_of(library::Host& host) {
  HashMap<const library::Input*, const Stage*> longest;
  for (const Stage& stage : host.history.stages()) {
    if (stage.is_inside_step) continue;
    const Stage*& best = longest[stage.input];
    if (!best || rank(stage) >= rank(*best)) best = &stage;
  }
  std::vector<Line> lines;
  for (const auto& [input, last] : longest)
    lines.push_back({input->name.empty() ? "module" : input->name, last});
  sort_by(lines, [](const Line& line) {
    return std::pair(line.last->input->range.begin, line.last->steps);
  });
  for (const library::Output& output : std::views::reverse(host.transcript.outputs)) {
    const auto has_it = [&](const Line& line) { return line.last->descends_from(*output.stage); };
    if (!output.stage || output.stage->is_inside_step || std::ranges::any_of(lines, has_it))
      continue;
    const auto trunk = std::ranges::find(lines, output.stage->input,
                                         [](const Line& line) { return line.last->input; });
    lines.push_back({cat(trunk->name, "+", output.stage->step.name), output.stage});
  }
  NameSupply names;
  for (Line& line : lines) line.name = names.fresh(line.name);
  return lines;
}

const Line& chosen_line(const std::vector<Line>& lines, std::string_view name) {
  if (!name.empty()) {
    const auto named = std::ranges::find(lines, name, &Line::name);
    if (named != lines.end()) return *named;
    fail("there is no module named ", name, "; the script has ",
         join(map_each(lines, [](const Line& line) { return line.name; })));
  }
  // Of equal lines the last; of modules that no pass meets, the first.
  const Line* best = lines.data();
  for (const Line& line : lines) {
    const auto worth = [](const Stage& last) {
      return std::tuple(rank(last), !last.input->is_explored, last.input->kind);
    };
    const bool is_later_equal = line.last->earlier && line.last->input != best->last->input &&
                                worth(*line.last) == worth(*best->last);
    if (worth(*line.last) > worth(*best->last) || is_later_equal) best = &line;
  }
  return *best;
}

std::vector<const Stage*> stages_up_to(const Stage& last) {
  std::vector<const Stage*> stages;
  for (const Stage* stage = &last; stage; stage = stage->earlier) stages.push_back(stage);
  std::ranges::reverse(stages);
  return stages;
}

WrittenPipeline pipeline_up_to(const Stage& last) {
  const std::vector<const Stage*> stages = stages_up_to(last);
  WrittenPipeline written;
  std::string& text = written.text;
  for (const Stage* stage : stages) {
    for (const SetupStatement& statement : stage->step.invocation.setup) {
      // A pipeline sees the script's definitions.
      if (statement.is_in_script) continue;
      text += statement.source.empty()
                  ? cat(statement.module, statement.name, " = ", statement.value, "\n")
                  : statement.source + "\n";
    }
  }
  const library::OpenGroup* context = nullptr;
  const library::OpenGroup* latest_named = nullptr;
  SourceRange line{.source = Source::Pipeline};
  const auto add_line = [&](std::string_view margin, const std::string& code) {
    line.begin = text.size() + margin.size();
    line.end = line.begin + code.size();
    text += cat(margin, code, "\n");
  };
  for (const Stage* stage : std::span(stages).subspan(1)) {
    const Step& step = stage->step;
    const Invocation& invocation = step.invocation;
    const library::OpenGroup* named = named_pipeline_around(*stage);
    if (std::exchange(latest_named, named) != named || !named) {
      if (std::exchange(context, stage->context) != stage->context && context)
        text += cat("with ", call_of("PassContext", context->group.arguments), ":\n");
      std::string code = named ? call_of(named->group.name, named->group.arguments)
                               : call_of(step.name, invocation.arguments);
      if (!named && !invocation.own_pass.empty()) code = invocation.own_pass;
      if (step.is_edit) code = cat("pass  # The script's ", step.name, ", which no pass repeats.");
      if (step.is_primitive) code = cat("pass  # The script's ", step.name, ", which is refused.");
      if (!named && !invocation.is_enabled) code.insert(0, "pass  # ");
      std::string margin = context ? "    " : "";
      if (!invocation.target.empty()) {
        text += cat(margin, "with Target(", invocation.target, "):\n");
        margin += "    ";
      }
      if (invocation.starts_schedule)
        add_line(margin, cat("sch = Schedule(mod",
                             invocation.checks_schedule ? ")" : ", enable_check=False)"));
      for (const std::string& call : invocation.schedule) add_line(margin, call);
      if (!step.is_primitive || step.status == Step::Status::Failed) add_line(margin, code);
    }
    written.steps.push_back(line);
  }
  return written;
}

std::vector<Diagnostic> notes_on_script(const library::Host& host, const Stage& last) {
  const library::Transcript& transcript = host.transcript;
  std::vector<Diagnostic> notes = transcript.notes;
  note_calls(host.history, last, notes);
  for (Diagnostic lack : transcript.lacks) {
    lack.severity = Severity::Warning;
    lack.message = "this is skipped: " + lack.message;
    lack.code = codes::skipped;
    notes.push_back(std::move(lack));
  }
  // After a step that went past a limit, the script can only say so again.
  if (transcript.error && !(last.has_failed && last.failure().code == codes::past_budget))
    notes.push_back(*transcript.error);
  sort_by(notes, [](const Diagnostic& note) { return note.range.value_or(SourceRange()).begin; });
  return notes;
}

ScriptOutput described(const library::Output& output, const std::vector<Line>& lines) {
  ScriptOutput made{.range = output.range,
                    .text = output.text,
                    .function = output.function,
                    .dialect = output.dialect};
  if (!output.stage) return made;
  if (!output.function) made.module = std::get<Module>(output.stage->state);
  made.state = output.stage->steps;
  const auto line = std::ranges::find_if(
      lines, [&](const Line& each) { return each.last->descends_from(*output.stage); });
  if (line != lines.end()) made.module_name = line->name;
  return made;
}

}  // namespace relax

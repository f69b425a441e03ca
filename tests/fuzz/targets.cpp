// An input's length chooses its options, so that it stays a text that relax-opt reads too.

#include "tests/fuzz/targets.h"

#include <stdexcept>

#include "core/driver/check.h"
#include "core/driver/source_text.h"
#include "core/driver/views/figures.h"
#include "core/driver/views/graph.h"
#include "core/library/error_of.h"
#include "core/relay/metadata.h"
#include "core/relay/relay.h"
#include "core/script/metadata.h"
#include "tests/fuzz/seeds.h"

namespace relax::fuzz {
namespace {

script::Dialect dialect_for(std::string_view input) {
  return *script::dialect_named(cat("0.", 22 + input.size() % 6));
}

bool is_accepted(FunctionRef<void()> read) {
  try {
    read();
    return true;
  } catch (const Diagnostic&) {
    return false;
  }
}

// A Run turns every exception into a diagnostic, which would hide the finding.
void show_diagnostics(const Run& run, std::string_view module, std::string_view pipeline) {
  const SourceText module_source(module);
  const SourceText pipeline_source(pipeline);
  const auto show = [&](const Diagnostic& diagnostic) {
    const bool in_pipeline = diagnostic.range && diagnostic.range->source == Source::Pipeline;
    const std::string shown =
        (in_pipeline ? pipeline_source : module_source).format(diagnostic, "input");
    for (const std::string_view fault : {internal_error, out_of_memory}) {
      // A message may quote the input, into which the fuzzer copies words that it sees compared.
      if (module.find(fault) != std::string::npos || pipeline.find(fault) != std::string::npos)
        continue;
      if (diagnostic.message.find(fault) != std::string::npos) throw std::logic_error(shown);
    }
  };
  if (run.error()) show(*run.error());
  if (run.script_fault()) show(*run.script_fault());
  std::ranges::for_each(run.notes(), show);
  for (const Step& step : run.steps()) std::ranges::for_each(step.diagnostics, show);
}

void draw(const Module& module) {
  Arena arena;
  const ArenaScope scope(arena);
  figures_of(module);
  for (const std::string_view function : graph_subjects(module)) graph_of(module, function);
}

Reach show(const Run& run, std::string_view module, std::string_view pipeline) {
  const size_t choice = module.size() + pipeline.size();
  const auto error = run.print(run.steps().size(), choice % 5 == 0, dialect_for(module)).error;
  if (error && error->message.starts_with(internal_error)) throw std::logic_error(error->message);
  if (run.language() == Language::Relax && choice % 7 < 2) draw(run.module(run.steps().size()));
  if (!run.steps().empty() && choice % 11 < 2)
    check_values(run, {.budget = {.steps = 50'000, .bytes = 1 << 20}});

  Reach reach = Reach::Read;
  for (const Step& step : run.steps()) {
    if (step.status == Step::Status::Changed) return Reach::Changed;
    if (step.status != Step::Status::Skipped) reach = Reach::RanPass;
  }
  return reach;
}

Reach run_and_show(std::string_view module, std::string_view pipeline) {
  const Run run(module, pipeline);
  show_diagnostics(run, module, pipeline);
  return run.error() ? Reach::Refused : show(run, module, pipeline);
}

Reach feed_script(std::string_view input) { return run_and_show(input, ""); }

// A program need not make a module to get far, so one is put above it.
Reach feed_python(std::string_view input) {
  const std::string script =
      cat("@R.function\ndef first(x: R.Tensor((4,), 'float32')):\n  return R.exp(x)\n", input);
  const Run run(script, "");
  show_diagnostics(run, script, "");
  for (size_t i = 0; i < std::min<size_t>(run.outputs().size(), 3); ++i) run.print_output(i);
  return run.error() || run.script_fault() ? Reach::Refused : show(run, script, "");
}

Reach feed_relay(std::string_view input) {
  // A Run gives the reader only what starts as Relay does.
  if (!relay::is_relay_text(input)) {
    Arena arena;
    const ArenaScope scope(arena);
    is_accepted([&] { relay::read_module(input); });
  }
  return run_and_show(input, "");
}

Reach feed_pipeline(std::string_view input) {
  const bool for_relay = input.size() % 5 == 0;
  return run_and_show(
      for_relay ? "def @main(%x: Tensor[(4), float32]) { exp(%x) }"
                : "@R.function\ndef main(x: R.Tensor((4,), 'float32')):\n  return R.exp(x)",
      input);
}

Reach feed_metadata(std::string_view json) {
  Arena arena;
  const ArenaScope scope(arena);
  Reach reach = Reach::Refused;
  if (script::Metadata tables; is_accepted([&] { tables = script::read_metadata(json); })) {
    reach = Reach::Read;
    script::write_metadata(tables, dialect_for(json));
    run_and_show(cat(R"(metadata = tvm.ir.load_json(r""")", json, "\"\"\")\n", R"(
@R.function
def main():
    return R.negative(metadata["relax.expr.Constant"][0]))"),
                 "");
  }
  if (std::vector<relay::Expr> table; is_accepted([&] { table = relay::read_metadata(json); })) {
    reach = Reach::Read;
    relay::write_metadata(table);
    run_and_show(cat("def @main() { negative(meta[relay.Constant][0]) }\n#[metadata]\n", json), "");
  }
  return reach;
}

Reach feed_passes(std::string_view input) {
  const size_t heading = input.find(passes_heading);
  if (heading == std::string_view::npos) return Reach::Refused;
  return run_and_show(input.substr(0, heading), input.substr(heading + passes_heading.size()));
}

}  // namespace

std::span<const Target> all_targets() {
  static constexpr Target targets[]{
      {"script", feed_script, script_seeds, 20},
      {"python", feed_python, python_seeds, 3},
      {"relay", feed_relay, relay_seeds, 25},
      {"pipeline", feed_pipeline, pipeline_seeds, 25},
      {"metadata", feed_metadata, metadata_seeds, 20},
      {"passes", feed_passes, passes_seeds, 1, Reach::RanPass},
  };
  return targets;
}

}  // namespace relax::fuzz

// Each kind of cut is tried on half of its places at once, then on quarters, and so on down to one
// place, so a large module loses most of its bindings in a few tests.

#include "core/driver/reduce.h"

#include <unordered_set>

#include "core/driver/reduce/module_cuts.h"
#include "core/driver/reduce/pipeline_cuts.h"
#include "core/driver/reduce/soundness.h"
#include "core/driver/run.h"

namespace relax {
namespace {

// Reads a module and runs nothing, whatever passes its script has.
std::unique_ptr<Run> read(const std::string& module, std::string_view name = {}) {
  return std::make_unique<Run>(module, "pass", Definitions(), name);
}

class Reducer {
 public:
  Reducer(const Reproducer& start, const Condition& holds,
          const std::function<void(const Reduction&)>& on_progress)
      : holds_(holds), on_progress_(on_progress), current_(read(start.module, start.module_name)) {
    if (current_->error()) throw Diagnostic(*current_->error());
    if (current_->language() == Language::Relay) unsupported("reducing is not supported for Relay");
    result.smallest = {.module = text_of(module()),
                       .pipeline = is_blank_pipeline(start.pipeline) ? current_->findings().pipeline
                                                                     : start.pipeline,
                       .definitions = start.definitions};
  }

  void run() {
    count_passes(result.smallest.pipeline);  // Bad syntax is refused before the first test.
    stays_well_formed_ = !turns_ill_formed(result.smallest);
    if (!accepts(result.smallest))
      fail("the condition does not hold at the start, so there is nothing to keep while reducing");
    // Until a whole round gains nothing, since one cut may make room for another.
    for (size_t before_round = 0; before_round != accepted_;) {
      before_round = accepted_;
      bisect([&] { return count_pipeline_parts(result.smallest.pipeline); },
             [&](size_t begin, size_t end) { return cut_pipeline(begin, end); });
      for (const ModuleCut& cut : module_cuts()) {
        bisect([&] { return cut.count(module()); },
               [&](size_t begin, size_t end) { return cut_module(cut, begin, end); });
      }
    }
  }

  Reduction result;

 private:
  const Module& module() const { return current_->module(0); }

  // In the input's dialect. The constants' values are printed only where there are any.
  std::string text_of(const Module& module) const {
    const std::string text = script::print_module(module, false, dialect_).text;
    const bool has_constants = text.find("metadata[") != std::string::npos;
    return has_constants ? script::print_module(module, true, dialect_).text : text;
  }

  // From the end, since what comes later is more often irrelevant.
  static void bisect(FunctionRef<size_t()> count, FunctionRef<bool(size_t, size_t)> cut) {
    for (size_t width = count(); width > 0; width = width == 1 ? 0 : (width + 1) / 2) {
      width = std::min(width, count());
      for (size_t end = count(); end > 0;) {
        const size_t begin = end - std::min(width, end);
        end = cut(begin, end) ? std::min(begin, count()) : begin;
      }
    }
  }

  bool cut_pipeline(size_t begin, size_t end) {
    const auto shorter = without_pipeline_parts(result.smallest.pipeline, begin, end);
    if (!shorter) return false;
    Reproducer smaller = result.smallest;
    smaller.pipeline = *shorter;
    return accepts(smaller);
  }

  bool cut_module(const ModuleCut& cut, size_t begin, size_t end) {
    std::string text;
    try {
      Arena scratch;
      const ArenaScope scope(scratch);
      const Module smaller = cut.apply(module(), begin, end);
      if (breaks_a_reshape(module(), smaller)) return false;
      text = text_of(smaller);
    } catch (const Diagnostic&) {
      return false;  // The types no longer fit.
    }
    std::unique_ptr<Run> candidate = read(text);
    if (candidate->error()) return false;
    Reproducer smaller = result.smallest;
    smaller.module = text_of(candidate->module(0));
    return accepts(smaller, std::move(candidate));
  }

  bool accepts(const Reproducer& candidate, std::unique_ptr<Run> read_module = nullptr) {
    const size_t hash = std::hash<std::string>()(cat(candidate.module, '\0', candidate.pipeline));
    if (!tried_.insert(hash).second) return false;
    if (stays_well_formed_ && turns_ill_formed(candidate)) return false;
    const bool stops = read_module ? stops_when_run(read_module->module(0)) : stops_;
    if (stops && !stops_) return false;
    ++result.tests;
    const bool holds = holds_(candidate);
    if (holds) {
      ++accepted_;
      stops_ = stops;
      if (read_module) current_ = std::move(read_module);
      result.smallest = candidate;
      result.bindings = count_bindings(module());
      result.passes = count_passes(candidate.pipeline);
    }
    if (on_progress_ && accepted_ > 0) on_progress_(result);
    return holds;
  }

  const Condition& holds_;
  const std::function<void(const Reduction&)>& on_progress_;
  std::unique_ptr<Run> current_;
  script::Dialect dialect_ = current_->dialect();
  bool stays_well_formed_ = false;
  bool stops_ = stops_when_run(module());
  std::unordered_set<size_t> tried_;
  size_t accepted_ = 0;
};

}  // namespace

Reduction reduce(const Reproducer& start, const Condition& holds,
                 const std::function<void(const Reduction&)>& on_progress) {
  Arena arena;
  const ArenaScope scope(arena);
  Reducer reducer(start, holds, on_progress);
  try {
    reducer.run();
  } catch (const StopReducing&) {
    return reducer.result;
  }
  return reducer.result;
}

}  // namespace relax

import { type Failure, TIME_LIMIT_SECONDS } from "../../core/client.ts";
import type { Message } from "../../core/session.ts";
import { isPipeline, isRailOpen, isSourceOpen, showPlace } from "../../state/layout.ts";
import { soleStep } from "../../state/lineage.ts";
import { type Report, store } from "../../state/store.ts";
import { wayAround } from "../../state/ways-around.ts";
import { runAgain } from "../../state/worker.ts";

function explain(failure: Failure): string {
  switch (failure.kind) {
    case "unavailable":
      return `The compiler could not be loaded: ${failure.detail}. Check the connection.`;
    case "crashed":
      return `The compiler crashed on this input (${failure.detail}) and will start afresh.`;
    case "timed out":
      return `The run was stopped after ${TIME_LIMIT_SECONDS} seconds. Try fewer passes or a smaller module.`;
  }
}

const TEXT_NAMES = {
  module: "module",
  passes: "pipeline",
  secondModule: "second module",
  secondPasses: "second pipeline",
};

function whatIsAmiss({ failedPass }: Report, error: Message) {
  if (failedPass) return `${failedPass} failed. Showing the run up to that step.`;
  return store.result.value?.comparison.problems.includes(error)
    ? "Part of the module cannot be printed as asked."
    : "The script ends with an error. Showing the steps before it.";
}

/** Says why the panes do not show the outcome of the whole current input. */
export function RunBanner() {
  const failure = store.failure.value;
  const report = store.report.value;
  const lastGood = store.result.value ? " Showing the last good result." : "";
  const error = report?.diagnostics.find(({ severity }) => severity === "error");

  if (failure) {
    return (
      <div class="banner" role="alert">
        <span>{explain(failure) + lastGood}</span>
        <button type="button" class="text-button" onClick={runAgain}>
          Run again
        </button>
      </div>
    );
  }
  if (!report || !error) return null;
  const around = report.input === store.input.value ? wayAround(error) : null;
  const isScript = error.source === "module" && report.script.modules.length > 0;
  const subject = isScript ? "script" : TEXT_NAMES[error.source];
  const isListed = store.passesView.value === "text" || !report.failedPass;
  const isInSight =
    soleStep.value?.status === "failed" ||
    (isPipeline(error.source) ? isRailOpen.value && isListed : isSourceOpen.value);
  return (
    <div class="banner" role="alert">
      <span>
        {report.ok ? whatIsAmiss(report, error) : `The ${subject} has an error.${lastGood}`}
        {!isInSight && <code>{error.message}</code>}
      </span>
      <button type="button" class="text-button" onClick={() => showPlace(error)}>
        Go to line {error.line}
      </button>
      {around && (
        <button type="button" class="text-button" onClick={around.take}>
          {around.label}
        </button>
      )}
    </div>
  );
}

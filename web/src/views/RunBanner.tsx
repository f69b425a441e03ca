import { type Failure, TIME_LIMIT_SECONDS } from "../core/client.ts";
import { wayAround } from "../state/script.ts";
import { type Report, showPlace, store } from "../state/store.ts";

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

const whatIsAmiss = ({ failedPass }: Report) =>
  failedPass
    ? `${failedPass} failed. Showing the run up to that step.`
    : "Part of the module cannot be printed as asked.";

/** Says why the panes do not show the outcome of the whole current input. */
export function RunBanner() {
  const failure = store.failure.value;
  const report = store.report.value;
  const result = store.result.value;
  const lastGood = result ? " Showing the last good result." : "";
  const error = report?.diagnostics.find(({ severity }) => severity === "error");

  if (failure) {
    return (
      <div class="banner" role="alert">
        <span>{explain(failure) + lastGood}</span>
        <button type="button" class="text-button" onClick={() => store.attempt.value++}>
          Run again
        </button>
      </div>
    );
  }
  if (!error) return null;
  const around = wayAround.value;
  const subject = around && error.source === "module" ? "script" : TEXT_NAMES[error.source];
  return (
    <div class="banner" role="alert">
      <span>{report?.ok ? whatIsAmiss(report) : `The ${subject} has an error.${lastGood}`}</span>
      <button type="button" class="text-button" onClick={() => showPlace(error)}>
        Go to line {error.line}
      </button>
      {around && (
        <button type="button" class="text-button" onClick={around.take}>
          Go on without {around.name}
        </button>
      )}
    </div>
  );
}

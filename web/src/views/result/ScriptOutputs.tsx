import type { ListedOutput } from "../../core/outputs.ts";
import { isComparison } from "../../core/session.ts";
import { isCompact, showPlace } from "../../state/layout.ts";
import { goToOutput, hasStep, isInRun, stepOf } from "../../state/outputs.ts";
import { chosen } from "../../state/steps.ts";
import { type Report, store } from "../../state/store.ts";
import { briefly, counted } from "../wording.ts";

function describe(output: ListedOutput, report: Report): string {
  const { kind, module, state } = output;
  const name = report.script.modules.length > 1 ? ` ${module}` : "";
  const what = `${kind === "function" ? "A function of the" : "The"} module${name}`;
  if (state === 0) return `${what}, before any pass`;
  const step = isInRun(output, report) && store.result.value?.steps[state - 1];
  return `${what}, after ${step ? step.name : counted(state, "step")}`;
}

/** What a script or a pipeline has shown and printed, in order, up to what first went wrong. */
export function ScriptOutputs() {
  const report = store.report.value;
  if (!report || report.input.dump || isComparison(report.input)) return null;
  const { outputs, outputCount, script } = report;
  const { fault } = script;
  // Without a result, the fault is the error that the banner has.
  if (outputs.length === 0 && !(fault && report.ok)) return null;
  const { choice, span } = chosen.value;
  const isOnShow = (output: ListedOutput) =>
    hasStep(output) && isInRun(output, report) && stepOf(output) === choice && span === 1;
  return (
    <details class="drawer outputs" open={!isCompact.value}>
      <summary>
        Output of the script{" "}
        {outputCount > 0 && <small class="badge">{briefly(outputCount)}</small>}
      </summary>
      <ol aria-label="Output of the script">
        {outputs.map((output, index) => (
          <li key={index}>
            <button
              type="button"
              aria-current={isOnShow(output)}
              onClick={() => goToOutput(output, report)}
            >
              <span class="place">{`Line ${output.line} `}</span>
              {hasStep(output) ? (
                <span class="shown">{describe(output, report)}</span>
              ) : (
                <samp>{output.text}</samp>
              )}
            </button>
          </li>
        ))}
        {outputCount > outputs.length && (
          <li class="caption">And {outputCount - outputs.length} more</li>
        )}
        {fault && (
          <li class="fault">
            <button type="button" onClick={() => showPlace(fault)}>
              <span class="place">{`Line ${fault.line} `}</span>
              <span>The output ends here: {fault.message}</span>
            </button>
          </li>
        )}
      </ol>
    </details>
  );
}

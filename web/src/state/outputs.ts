// From what a script has shown or printed to the step that it is of.

import { batch, effect, untracked } from "@preact/signals";
import type { ScriptOutput } from "../../../wasm/src/types.ts";
import { showPlace } from "./layout.ts";
import { choose } from "./steps.ts";
import { edit, editWithUndo, type Report, store } from "./store.ts";

/** Whether the run in the report has the state that was shown. */
export const isInRun = ({ call, module, state }: ScriptOutput, { script }: Report) =>
  call.source === "passes" || (module === script.module && (script.runsPipeline || state === 0));

export const hasStep = ({ call, module, kind }: ScriptOutput) =>
  kind !== "text" && (module !== "" || call.source === "passes");

/** The input is Before of the whole run, and any other state is After of its step. */
export const stepOf = ({ state }: ScriptOutput) => (state === 0 ? "all" : state - 1);

/** What has no step leads to its line. */
export function goToOutput(output: ScriptOutput, report: Report) {
  if (!hasStep(output)) return showPlace(output.call);
  if (isInRun(output, report)) return choose(stepOf(output));
  const moduleName = output.module;
  batch(() => {
    if (output.state === 0 || report.input.passes.trim() === "") edit({ moduleName });
    else editWithUndo({ moduleName, passes: "" }, "Replaced the pipeline with the script's.");
    choose("all");
  });
  // Until that run is there, a choice would be among this one's steps.
  const wanted = store.input.value;
  const stop = effect(() => {
    const isWanted = store.input.value === wanted;
    if (isWanted && store.result.value?.input !== wanted) return;
    stop();
    if (isWanted) untracked(() => choose(stepOf(output)));
  });
}

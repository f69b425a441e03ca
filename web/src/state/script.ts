// What the page makes of a module's text that is a whole script, with passes of its own.

import { computed } from "@preact/signals";
import type { Step } from "../../../wasm/src/types.ts";
import { canLeaveOut, refusedPass, withoutPass } from "../pipeline/unsupported.ts";
import { editWithUndo, store } from "./store.ts";

/** As pipeline text, or "" where it has none. */
export const scriptPasses = computed(() => store.report.value?.script.pipeline ?? "");

export const runsScriptPasses = computed(
  () => scriptPasses.value !== "" && store.input.value.passes.trim() === "",
);

export const passesThatRun = computed(() =>
  runsScriptPasses.value ? scriptPasses.value : store.input.value.passes,
);

/** Where the run stopped at a pass that we do not have: its name, and how to go on without it. */
export const wayAround = computed(() => {
  const report = store.report.value;
  const error = report?.diagnostics.find(({ severity }) => severity === "error");
  const name = error && refusedPass(error.message);
  if (!name || report?.input !== store.input.value) return null;
  const source = error.source === "secondPasses" ? "secondPasses" : "passes";
  const written = source === "passes" ? passesThatRun.value : (report.input[source] ?? "");
  if (!canLeaveOut(written, name)) return null;
  const take = () => editWithUndo({ [source]: withoutPass(written, name) }, `Left out ${name}.`);
  return { name, take };
});

/** The `get_pipeline(...)` that each step of the run on show belongs to, or null. */
export const namedPipelines = computed(() => {
  const result = store.result.value;
  const callOf = ({ from, to }: Step) =>
    /^[\w.]*\b(get_pipeline\b.*)/s.exec(result?.passes.slice(from, to) ?? "")?.[1] ?? null;
  return (result?.steps ?? []).map(callOf);
});

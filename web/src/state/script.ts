// What the page makes of a module's text that is a whole script, with passes of its own.

import { computed } from "@preact/signals";
import { store } from "./store.ts";

/** As pipeline text, or "" where it has none. */
export const scriptPasses = computed(() => store.report.value?.script.pipeline ?? "");

export const runsScriptPasses = computed(
  () => scriptPasses.value !== "" && store.input.value.passes.trim() === "",
);

export const passesThatRun = computed(() =>
  runsScriptPasses.value ? scriptPasses.value : store.input.value.passes,
);

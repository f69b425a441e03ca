// The store's work as a workspace, and back.

import { batch, computed, signal } from "@preact/signals";
import { describeDifference, release, type Workspace } from "../../../wasm/src/link/workspace.ts";
import { type Input, sameInput } from "../core/service.ts";
import { replaceWork, store } from "../state/store.ts";
import { readView, writeView } from "../state/view.ts";

/** What was last opened, and the input that it became. */
const opened = signal<{ workspace: Workspace; input: Input } | null>(null);

/** Null until the core has answered for the text as it now is. */
export const currentReport = computed(() => {
  const report = store.report.value;
  return report && sameInput(report.input, store.input.value) ? report : null;
});

/** Whether the input is that of a link, a file or a draft which records its result. */
export const isAsStored = computed(
  () => opened.value?.workspace.result !== undefined && opened.value.input === store.input.value,
);

export const differenceFromSender = computed(() => {
  const sent = opened.value;
  const report = currentReport.value;
  if (!sent || !report || !sameInput(sent.input, report.input)) return null;
  return describeDifference(sent.workspace, report.fingerprint);
});

export function currentWorkspace(): Workspace {
  const view = writeView(store.view.value);
  const report = currentReport.value;
  const { moduleName, ...input } = store.input.value;
  // The page passes over a name that the script no longer has, but the command line would not.
  const isNamed = moduleName && (!report || report.script.module === moduleName);
  return {
    ...input,
    ...(isNamed ? { moduleName } : {}),
    view,
    release,
    result: report?.fingerprint,
  };
}

export function showWorkspace(workspace: Workspace) {
  batch(() => {
    replaceWork(workspace);
    store.view.value = readView(workspace.view);
    opened.value = { workspace, input: store.input.value };
  });
}

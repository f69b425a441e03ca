// Text that arrives whole, by a paste or in a file.

import { batch } from "@preact/signals";
import { release } from "../../../wasm/src/link/workspace.ts";
import { identified, writePipeline } from "../pipeline/entries.ts";
import { example } from "../state/example.ts";
import { editPasses } from "../state/pipeline.ts";
import { passesThatRun } from "../state/script.ts";
import { editWithUndo, type Source, store } from "../state/store.ts";
import { askUntilAnswered } from "../state/worker.ts";
import { openWorkspace } from "./history.ts";
import { scriptOfNotebook } from "./notebook.ts";

/** In a new history entry, so that Back returns to the dump. */
export const leaveDump = (module: string, message: string) =>
  openWorkspace({ module, passes: "", view: {}, release }, message);

/** Another module in the place of a dump's first file would make a step that TVM never took. */
export function takeModule(text: string, message: string) {
  const module = scriptOfNotebook(text) ?? text;
  if (store.isDump.value) return leaveDump(module, message);
  batch(() => {
    editWithUndo({ module, moduleName: undefined }, message);
    store.pastedInput.value = store.input.value;
  });
}

export function pasteModule(text: string) {
  // One line is no module, and was meant for somewhere else.
  if (text.trim().includes("\n")) takeModule(text, "Pasted a module.");
}

/** What no piece for the inside of a module has: a module's, a script's or a Relay text's own start. */
const WHOLE_MODULE =
  /^[ \t]*(@[\w.]*ir_module|class \w+|#\[version|def @)|^(def|import|from) |BlockBuilder\(/m;

/** Nobody means to splice a whole module into the starter. Says whether it has taken the text. */
export function pasteOverStarter(source: Source, text: string): boolean {
  if (store.input.value[source] !== example.module || !text.trim().includes("\n")) return false;
  const module = scriptOfNotebook(text) ?? text;
  if (!WHOLE_MODULE.test(module)) return false;
  if (source === "module") takeModule(module, "Pasted a module.");
  else editWithUndo({ [source]: module }, "Pasted a module.");
  return true;
}

/** The focus is there after any choice of a step, so what is pasted may well be a module. */
export async function pasteInRail(text: string) {
  const work = store.workNumber.value;
  const outcome = await askUntilAnswered((core) => core.listUnlessModule(text));
  if (work !== store.workNumber.value) return;
  if (outcome.kind !== "done" || !outcome.value) return pasteModule(text);
  const { listing } = outcome.value;
  const pasted = listing ? writePipeline(identified(listing)) : text;
  const earlier = passesThatRun.value.trimEnd();
  editPasses(earlier ? `${earlier}\n${pasted}` : pasted, "Added the pasted text to the passes.");
}

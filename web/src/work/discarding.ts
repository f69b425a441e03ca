import type { Input } from "../core/service.ts";
import { editWithUndo, store } from "../state/store.ts";
import { currentWorkspace } from "./current.ts";
import { isPartUntouched, openWorkspace } from "./history.ts";

/**
 * For a change that may drop a dump or a second text. No editor's undo would bring those back, so
 * the work goes on in a new history entry and its draft keeps them.
 */
export function editKeepingDraft(change: Partial<Input>, message: string) {
  const now = store.input.value;
  const next = { ...now, ...change };
  const drops = (second: "secondModule" | "secondPasses", first: string) =>
    next[second] === undefined && now[second] !== undefined && now[second] !== first;
  const isLoss =
    (now.dump && !next.dump) ||
    drops("secondModule", now.module) ||
    drops("secondPasses", now.passes);
  if (!isLoss || isPartUntouched()) editWithUndo(change, message);
  else openWorkspace({ ...currentWorkspace(), ...change, result: undefined }, message);
}

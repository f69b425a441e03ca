// What the list of drafts does.

import { FormatError, readWorkspaceFile } from "../../../wasm/src/link/workspace.ts";
import { store, tell } from "../state/store.ts";
import { starter } from "./arrival.ts";
import type { Draft, Summary } from "./drafts/draft.ts";
import { deleteDraft, readDraft, renameDraft, storeDraft } from "./drafts/shelf.ts";
import { openDraft, openWorkspace } from "./history.ts";

export function startNew() {
  openWorkspace(starter, "Started a new draft.");
}

export async function open(summary: Summary) {
  const draft = await readDraft(summary);
  if (!draft) return tell(`${summary.name} could not be read.`);
  try {
    await openDraft(draft, readWorkspaceFile(draft.text));
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    tell(error.message);
  }
}

export async function rename({ id }: Summary, name: string) {
  if (!(await renameDraft(id, name))) return tell("The browser did not store the name.");
  // A browser may clear a site's storage for room. Firefox asks the user, so this waits for a sign
  // that a draft is valued. There is no `storage` without HTTPS.
  navigator.storage?.persist().catch(() => {});
}

export async function discard(summary: Summary) {
  const draft = await readDraft(summary);
  if (draft) return (await remove(draft)) && offerBack(draft, `Deleted ${draft.name}.`);
  const anyway = async () => (await remove(summary)) && tell(`Deleted ${summary.name}.`);
  store.notice.value = {
    message: `${summary.name} could not be read, so deleting it could not be undone.`,
    action: ["Delete anyway", anyway],
  };
}

async function remove(draft: Summary) {
  const isDeleted = await deleteDraft(draft);
  if (!isDeleted) tell(`The browser did not delete ${draft.name}.`);
  return isDeleted;
}

function offerBack(draft: Draft, message: string) {
  async function undo() {
    if (await storeDraft(draft)) tell(`${draft.name} is back.`);
    else offerBack(draft, `There is no room for ${draft.name}. Free some, and try again.`);
  }
  store.notice.value = { message, undo };
}

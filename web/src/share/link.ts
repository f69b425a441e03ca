// The two ways to hand on the work itself: a link, and a file where that is too long.

import { writeFragment } from "../../../wasm/src/link/fragment.ts";
import {
  WORKSPACE_SUFFIX,
  type Workspace,
  writeWorkspaceFile,
} from "../../../wasm/src/link/workspace.ts";
import { copy, download } from "../state/files.ts";
import { tell } from "../state/store.ts";
import { currentWorkspace } from "../work/current.ts";

export const SEND_A_FILE = "Choose Share, then Save workspace, and send the file.";

/** Null where the work is too long for a link. */
export function linkTo(workspace: Workspace): string | null {
  const fragment = writeFragment(workspace);
  return fragment && new URL(`#${fragment}`, location.href.replace(/[?#].*/s, "")).href;
}

export const currentLink = () => linkTo(currentWorkspace());

export const linkCaveat = () =>
  location.protocol === "file:" ? ". It points to this file; for others, use Save as HTML" : "";

export function copyLink() {
  const link = currentLink();
  if (link) copy(`the link${linkCaveat()}`, link);
  else tell(`This is too long for a link. ${SEND_A_FILE}`);
}

export function saveWorkspace() {
  const text = writeWorkspaceFile(currentWorkspace());
  download(`workspace${WORKSPACE_SUFFIX}`, text, "application/json");
}

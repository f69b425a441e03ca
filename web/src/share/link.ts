// The two ways to hand on the work itself: a link, and a file where that is too long.

import { troubleWithLength, writeFragment } from "../../../wasm/src/link/fragment.ts";
import {
  WORKSPACE_SUFFIX,
  type Workspace,
  writeWorkspaceFile,
} from "../../../wasm/src/link/workspace.ts";
import { download } from "../state/files.ts";
import { store } from "../state/store.ts";
import { addressWith } from "../work/address.ts";
import { currentWorkspace } from "../work/current.ts";
import { type Reading, reading } from "../work/visit.ts";
import { copy } from "./clipboard.ts";

/** Null where the work is too long for a link. */
export function linkTo(workspace: Workspace, part?: Reading): string | null {
  const fragment = writeFragment(workspace);
  return fragment && addressWith(part, fragment, location.href.replace(/[?#].*/s, "")).href;
}

const partForOthers = () => (reading.value?.lesson.isFromFile ? undefined : reading.value);

export const currentLink = () => linkTo(currentWorkspace(), partForOthers());

export const linkCaveat = () =>
  location.protocol === "file:" ? ". It points to this file; for others, use Save as HTML" : "";

export const copyLink = () => copyLinkTo(currentWorkspace(), "the link", partForOthers());

export async function copyLinkTo(workspace: Workspace, description: string, part?: Reading) {
  const link = linkTo(workspace, part);
  if (!link) return offerFile("This is too long for a link.", workspace);
  const copied = `${description}${linkCaveat()}`;
  const trouble = troubleWithLength(link);
  if ((await copy(copied, link)) && trouble) offerFile(`Copied ${copied}. ${trouble}`, workspace);
}

export function offerFile(reason: string, workspace = currentWorkspace()) {
  store.notice.value = {
    message: `${reason} Send the workspace file instead.`,
    action: ["Save workspace", () => saveAsFile(workspace)],
  };
}

export const saveWorkspace = () => saveAsFile(currentWorkspace());

function saveAsFile(workspace: Workspace) {
  download(`workspace${WORKSPACE_SUFFIX}`, writeWorkspaceFile(workspace), "application/json");
}

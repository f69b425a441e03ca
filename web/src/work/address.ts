// The link and the lesson that the address bar holds.

import { type Link, readFragment, writeFragment } from "../../../wasm/src/link/fragment.ts";
import { FormatError, type Workspace } from "../../../wasm/src/link/workspace.ts";

const LESSON_PARAMETERS = ["lesson", "example"];

export function readAddress(): { link: Link | null; damage: string | null } {
  const fragment = location.hash.slice(1);
  try {
    return { link: fragment ? readFragment(fragment) : null, damage: null };
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    return { link: null, damage: error.message };
  }
}

export function addressOf(workspace: Workspace): string {
  const address = new URL(location.href);
  address.hash = writeFragment(workspace) ?? "";
  return address.href;
}

export const addressNamesLesson = () =>
  LESSON_PARAMETERS.some((name) => new URLSearchParams(location.search).has(name));

/** Otherwise the lesson would cover the work, after a reload and for whoever gets the address. */
export function dropLessonFromAddress() {
  if (!addressNamesLesson()) return;
  const address = new URL(location.href);
  for (const name of LESSON_PARAMETERS) address.searchParams.delete(name);
  history.replaceState(history.state, "", address.href);
}

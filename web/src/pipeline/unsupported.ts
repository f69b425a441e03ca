// Takes a pass that TVM has, and we do not, out of a pipeline.

import { allEntries, type Entry, type Listing, replaced, toggled } from "./entries.ts";

/** `name` is that of a pass, or of one of TVM's own pipelines. */
function isUse({ isEnabled, callee, call }: Entry, name: string): boolean {
  const isPipeline = call?.pass === "get_pipeline" && call.arguments[0]?.literal === name;
  // Either may be written with more of its package than the other.
  const endsWith = (long: string, short: string) => `.${long}`.endsWith(`.${short}`);
  return isEnabled && (isPipeline || endsWith(callee, name) || endsWith(name, callee));
}

/** Null where no entry is that pass. */
export function withoutPass(listing: Listing, name: string): Listing | null {
  const uses = allEntries(listing).filter((entry) => isUse(entry, name));
  if (uses.length === 0) return null;
  // A variable must still hold a pass, and an empty sequence is one.
  const emptied = ({ target }: Entry) => ({ code: `${target} = Sequential([])` });
  return uses.reduce(
    (rest, { id, target }) => (target ? replaced(rest, id, emptied) : toggled(rest, id)),
    listing,
  );
}

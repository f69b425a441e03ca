// Edits to a pipeline as the core lists it, and the text that they give. The text is the state; an
// edited list only stands in until the core has read that text.

import { diffArrays } from "diff";
import type { ListedCall, ListedEntry, PipelineListing } from "../../../wasm/src/listing.ts";
import { writeCall } from "./call.ts";

export interface Entry extends ListedEntry {
  /** It lasts through edits, so that a row keeps its focus, its folding and its steps. */
  id: number;
  body: Listing | null;
}

export interface Listing extends PipelineListing {
  entries: Entry[];
}

let latestId = 0;

/** Gives each entry the id of the one that it was in `earlier`, or a new one. */
export function identified(
  listing: PipelineListing,
  earlier?: Listing | null,
  newId = () => ++latestId,
): Listing {
  const known = earlier?.entries ?? [];
  const keyOf = ({ callee, target, code }: ListedEntry) => target || callee || code;
  const twins: (Entry | undefined)[] = [];
  let next = 0;
  for (const change of diffArrays(known.map(keyOf), listing.entries.map(keyOf))) {
    for (let count = 0; count < change.count; count++) {
      const twin = change.added ? undefined : known[next++];
      if (!change.removed) twins.push(twin);
    }
  }
  const entries = listing.entries.map((entry, index) => ({
    ...entry,
    id: twins[index]?.id ?? newId(),
    body: entry.body && identified(entry.body, twins[index]?.body, newId),
  }));
  return { ...listing, entries };
}

export const allEntries = ({ entries }: Listing): Entry[] =>
  entries.flatMap((entry) => [entry, ...(entry.body ? allEntries(entry.body) : [])]);

function linesOf({ entries, below, tail }: Listing): string[] {
  const lines = entries.flatMap(({ code, isEnabled, above, remark }) => {
    const own = `${code}${tail ? "," : ""}${remark && `  ${remark}`}`.split("\n");
    return [...above, ...(isEnabled ? own : own.map((line) => `# ${line}`.trimEnd()))];
  });
  return [...lines, ...below];
}

export const writePipeline = (listing: Listing) =>
  linesOf(listing)
    .map((line) => `${line}\n`)
    .join("");

function withBody(entry: Entry, body: Listing): Entry {
  const isEmptyBlock = !body.tail && !body.entries.some(({ isEnabled }) => isEnabled);
  const lines = [...linesOf(body), ...(isEmptyBlock ? ["pass"] : [])];
  const code = [body.head, ...lines.map((line) => line && `    ${line}`), body.tail];
  return { ...entry, body, code: code.join("\n").trimEnd() };
}

/** `change` gets the list that holds the entry. What is around that list is written anew. */
function changed(
  listing: Listing,
  id: number,
  change: (siblings: Listing, index: number) => Listing,
): Listing {
  const index = listing.entries.findIndex((entry) => entry.id === id);
  if (index >= 0) return change(listing, index);
  const entries = listing.entries.map((entry) => {
    const body = entry.body && changed(entry.body, id, change);
    return body && body !== entry.body ? withBody(entry, body) : entry;
  });
  return entries.some((entry, at) => entry !== listing.entries[at])
    ? { ...listing, entries }
    : listing;
}

export const replaced = (listing: Listing, id: number, change: (entry: Entry) => Partial<Entry>) =>
  changed(listing, id, (siblings) => ({
    ...siblings,
    entries: siblings.entries.map((own) => (own.id === id ? { ...own, ...change(own) } : own)),
  }));

export function added(listing: Listing, call: ListedCall): Listing {
  const entry: Entry = {
    ...{ id: ++latestId, from: 0, to: 0, code: writeCall(call), call, callee: call.pass },
    ...{ isEnabled: true, isUnknownName: false, target: "", body: null },
    ...{ above: listing.below, remark: "" },
  };
  return { ...listing, entries: [...listing.entries, entry], below: [] };
}

export const withCall = (listing: Listing, id: number, call: ListedCall) =>
  replaced(listing, id, () => ({ call, code: writeCall(call) }));

export const toggled = (listing: Listing, id: number) =>
  replaced(listing, id, ({ code, isEnabled, isUnknownName }) => ({
    code: isUnknownName ? `${code}()` : code,
    isUnknownName: false,
    isEnabled: !isEnabled,
    body: null,
  }));

/** Among its siblings. */
export const moved = (listing: Listing, id: number, by: number) =>
  changed(listing, id, (siblings, index) => {
    const entries = [...siblings.entries];
    entries.splice(Math.max(0, index + by), 0, ...entries.splice(index, 1));
    return { ...siblings, entries };
  });

/** The statement goes; the comments around it stay. */
export const removed = (listing: Listing, id: number) =>
  changed(listing, id, (siblings, index) => {
    const entries = [...siblings.entries];
    const comments = entries
      .splice(index, 1)
      .flatMap(({ above, remark }) => (remark ? [...above, remark] : above));
    const next = entries[index];
    if (!next) return { ...siblings, entries, below: [...comments, ...siblings.below] };
    entries[index] = { ...next, above: [...comments, ...next.above] };
    return { ...siblings, entries };
  });

// Replaces an editor's text by touching only what differs, so that the cursor, the parse and the
// measured heights of the other lines survive.

import type { ChangeSet, EditorState } from "@codemirror/state";

/** Past this many changed lines, one change is cheaper. */
const MOST_CHANGES = 1000;

/** Strings are compared this many characters at a time, which is far faster than one by one. */
const STRIDES = [4096, 64, 1];

export function changeTo(state: EditorState, text: string): ChangeSet {
  const old = state.doc.toString();
  const whole = trimmed(old, text, 0);
  const [removed, added] = [old.slice(whole.from, whole.to).split("\n"), whole.insert.split("\n")];
  if (removed.length !== added.length) return state.changes(whole);

  // One edit of the source often changes lines that are far apart, and adds none.
  const changes = [];
  let from = whole.from;
  for (const [index, line] of removed.entries()) {
    if (line !== added[index]) changes.push(trimmed(line, added[index] as string, from));
    if (changes.length > MOST_CHANGES) return state.changes(whole);
    from += line.length + 1;
  }
  return state.changes(changes);
}

/** The change from `old`, which starts at `offset`, without what both start and end with. */
function trimmed(old: string, text: string, offset: number) {
  const shorter = Math.min(old.length, text.length);
  const head = sharedLength(shorter, (own, from, to) => own.slice(from, to));
  const tail = sharedLength(shorter - head, (own, from, to) =>
    own.slice(own.length - to, own.length - from),
  );
  return {
    from: offset + head,
    to: offset + old.length - tail,
    insert: text.slice(head, text.length - tail),
  };

  function sharedLength(most: number, part: (own: string, from: number, to: number) => string) {
    let length = 0;
    for (const stride of STRIDES) {
      const agrees = () =>
        part(old, length, length + stride) === part(text, length, length + stride);
      while (length + stride <= most && agrees()) length += stride;
    }
    return length;
  }
}

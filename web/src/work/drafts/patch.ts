// A long text as its difference from stored ones, for where the whole of it does not fit.

/** Keeps `head` characters at the start and `tail` at the end, and has `middle` between them. */
export interface Patch {
  head: number;
  tail: number;
  middle: string;
}

/** Gives `text` from any of `earlier`: a closing tab cannot learn which of them was stored. */
export function patchTo(text: string, earlier: string[]): Patch {
  const shortest = Math.min(text.length, ...earlier.map(({ length }) => length));
  const shared = (most: number, piece: (of: string, from: number, to: number) => string) =>
    longestRun(most, (from, to) =>
      earlier.every((old) => piece(old, from, to) === piece(text, from, to)),
    );
  const head = shared(shortest, (of, from, to) => of.slice(from, to));
  const tail = shared(shortest - head, (of, from, to) => of.slice(-to, of.length - from));
  return { head, tail, middle: text.slice(head, text.length - tail) };
}

export const patched = (old: string, { head, tail, middle }: Patch) =>
  old.slice(0, head) + middle + old.slice(old.length - tail);

/** By halving: a closing tab has too little time to compare megabytes a character at a time. */
function longestRun(most: number, holds: (from: number, to: number) => boolean): number {
  let [known, limit] = [0, most];
  while (known < limit) {
    const middle = Math.ceil((known + limit) / 2);
    if (holds(known, middle)) known = middle;
    else limit = middle - 1;
  }
  return known;
}

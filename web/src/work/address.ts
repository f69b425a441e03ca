// The lesson and the link that the address bar holds.

import { type Link, readFragment } from "../../../wasm/src/link/fragment.ts";
import { FormatError } from "../../../wasm/src/link/workspace.ts";
import type { LessonKey } from "../lessons/lesson.ts";
import type { Reading } from "./visit.ts";

const LESSON_KINDS = ["lesson", "example"] as const;

export function linkInAddress(): { link?: Link; damage?: string } {
  const fragment = location.hash.slice(1);
  try {
    return fragment ? { link: readFragment(fragment) } : {};
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    return { damage: error.message };
  }
}

export function lessonInAddress(): { key: LessonKey; part: string | null } | undefined {
  const parameters = new URLSearchParams(location.search);
  const kind = LESSON_KINDS.find((name) => parameters.has(name));
  // An address that ends a sentence takes its punctuation along.
  const read = (name: string) => parameters.get(name)?.replace(/[\p{P}>`\s]{1,16}$/u, "");
  return kind && { key: { kind, name: read(kind) ?? "" }, part: read("part") ?? null };
}

/** `base` with this lesson and this link in place of its own. */
export function addressWith(reading: Reading | undefined, fragment: string, base = location.href) {
  const address = new URL(base);
  for (const name of [...LESSON_KINDS, "part"]) {
    if (address.searchParams.has(name)) address.searchParams.delete(name);
  }
  if (reading) {
    const { key, steps } = reading.lesson;
    address.searchParams.set(key.kind, key.name);
    // Without a part, a link would be the reader's own work, and not the part's.
    if (steps.length > 1 || fragment) address.searchParams.set("part", `${reading.index + 1}`);
  }
  address.hash = fragment;
  return address;
}

// What can be done to a PrimFunc's loops and blocks, and the order in which they run.

import type { Dialect } from "./types.ts";

/** A call of a primitive that has been tried. */
export interface Offer {
  primitive: string;
  summary: string;
  /** Such as `split(j, [None, 4])`. */
  call: string;
  /** The buffer that an index in the call stands for, or "". */
  about: string;
  /** For a pipeline: those that find its loops, and then the call. Empty where it is refused. */
  lines: string[];
  /** Why it does not apply, or "". */
  refusal: string;
}

export interface OfferSubject {
  kind: "loop" | "block";
  name: string;
  offers: Offer[];
}

export interface Offers {
  /** The loops that the line opens, or else the innermost block that holds it. */
  subjects: OfferSubject[];
  /** The line that turns a schedule to the function. */
  workOn: string;
  /** Whether a new schedule needs that line. */
  needsWorkOn: boolean;
}

export interface OfferOptions {
  /** That of the text whose lines are counted; by default that of the input. */
  dialect?: Dialect;
  /** The variable that holds the schedule; by default `sch`. */
  variable?: string;
  /** Names that the lines must not assign. */
  taken?: string[];
}

/** How the loops around a block come to the elements of the matrix that it writes. */
export interface VisitOrder {
  block: string;
  buffer: string;
  /** At most 32 each. */
  rows: number;
  columns: number;
  /** The buffer is larger, and this is its top left corner. */
  isCorner: boolean;
  /** As `row * columns + column`, each at its first visit. */
  cells: number[];
}

// Works out the blank space that keeps the two sides of each row level.
//
// Rows far from the view are levelled a batch at a time, since their heights are only estimates
// and a module can have tens of thousands. A batch that has been near the view is levelled row by
// row from then on.

import { type Lines, lineCount, SIDES, type Side } from "./align.ts";

const BATCH_ROWS = 64;

/**
 * Padding a line that is not drawn disturbs the editor's estimate of its height, so such padding
 * would never settle if it followed every small error. The first drawn row makes up the rest.
 */
const UNDRAWN_TOLERANCE_PIXELS = 150;

export interface Levelling {
  /** Pixels to put above a line. The line after the last stands for the end. */
  padding: Record<Side, Map<number, number>>;
  /** For a row in a distant batch, the top of the batch. */
  rowTops: number[];
}

export interface Column {
  heightOf(lines: Lines): number;
  isDrawn(line: number): boolean;
}

type Stretch = Record<Side, Lines>;

export class Leveller {
  #rows: Stretch[];
  #nearBatches = new Set<number>();
  #previous?: Levelling["padding"];

  constructor(rows: Stretch[]) {
    this.#rows = rows;
  }

  level(columns: Record<Side, Column>, near: { top: number; bottom: number }): Levelling {
    const padding = { before: new Map(), after: new Map() };
    const rowTops: number[] = [];
    const bottom = { before: 0, after: 0 };
    const lowest = () => Math.max(bottom.before, bottom.after);

    const padDownTo = (top: number, side: Side, line: number) => {
      const wanted = Math.round(top - bottom[side]);
      const previous = this.#previous ? (this.#previous[side].get(line) ?? 0) : wanted;
      const isCloseEnough = Math.abs(wanted - previous) < UNDRAWN_TOLERANCE_PIXELS;
      const height = isCloseEnough && !columns[side].isDrawn(line) ? previous : wanted;
      if (height > 0) padding[side].set(line, height);
      bottom[side] += height;
    };
    const place = (stretch: Stretch, rows: number) => {
      const top = lowest();
      rowTops.push(...Array(rows).fill(top));
      for (const side of SIDES.filter((side) => lineCount(stretch[side]) > 0)) {
        padDownTo(top, side, stretch[side].from);
        bottom[side] += columns[side].heightOf(stretch[side]);
      }
    };

    for (let start = 0; start < this.#rows.length; start += BATCH_ROWS) {
      const rows = this.#rows.slice(start, start + BATCH_ROWS);
      const batch = joined(rows);
      const height = Math.max(...SIDES.map((side) => columns[side].heightOf(batch[side])));
      if (lowest() < near.bottom && lowest() + height > near.top) this.#nearBatches.add(start);
      if (this.#nearBatches.has(start)) for (const row of rows) place(row, 1);
      else place(batch, rows.length);
    }
    const end = lowest();
    for (const side of SIDES) padDownTo(end, side, joined(this.#rows)[side].to);
    this.#previous = padding;
    return { padding, rowTops };
  }
}

function joined(rows: Stretch[]): Stretch {
  const lines = (side: Side) => ({
    from: rows[0]?.[side].from ?? 0,
    to: rows.at(-1)?.[side].to ?? 0,
  });
  return { before: lines("before"), after: lines("after") };
}

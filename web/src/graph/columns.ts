// Second stage of the layout: how far across each node stands, and where edges pass other rows.
//
//        conv2d
//     ┌────┤        mean        The longest chain of calls goes straight down the middle.
//     │  subtract ◄──┘          Other chains stand as near to their users as there is room.
//     │    │                    A value that skips rows gets one lane, shared by all its users.
//     └─► add

import { depthsOf, type Item } from "./rows.ts";

const LANE_WIDTH = 14;

export interface Extent {
  left: number;
  right: number;
}

/** Something upright: its width in each row that it is in. */
type Track = { row: number; width: number }[];

export class Columns {
  #rowOf = new Map<Item, number>();
  #middles = new Map<Item, number>();
  #taken: Extent[][];

  constructor(rows: Item[][]) {
    this.#taken = rows.map(() => []);
    for (const [row, items] of rows.entries()) for (const item of items) this.#rowOf.set(item, row);
    for (const chain of this.#chains(rows.flat())) {
      const last = chain.at(-1) as Item;
      const user = last.users.find((candidate) => this.#middles.has(candidate));
      // A weight above a box leaves the way free for the data.
      const aside = isWeight(last) ? last.width / 2 + LANE_WIDTH : 0;
      const isAboveUser = user && (last.isLeaf || this.rowOf(user) === this.rowOf(last) + 1);
      const middle = this.#place(
        chain.map((item) => ({ row: this.rowOf(item), width: item.width })),
        (isAboveUser ? this.middleOf(user) : 0) + aside,
      );
      for (const item of chain) this.#middles.set(item, middle);
    }
  }

  rowOf = (item: Item) => this.#rowOf.get(item) ?? 0;
  middleOf = (item: Item) => this.#middles.get(item) ?? 0;

  /** Of all the nodes and lanes. */
  get extent(): Extent {
    return around(this.#taken.flat());
  }

  /** By the item whose value they carry. A lane goes around a box that it has no business in. */
  placeLanes(boxes: Map<number, Extent>): Map<Item, number> {
    const lastRowOf = (item: Item) => Math.max(...item.users.map(this.rowOf));
    const skipped = (item: Item) => lastRowOf(item) - this.rowOf(item) - 1;
    const items = [...this.#rowOf.keys()];
    // Short lanes go first, so that long ones enclose them instead of crossing them.
    const sources = items
      .filter((item) => skipped(item) > 0)
      .sort((a, b) => skipped(a) - skipped(b));
    return new Map(
      sources.map((source) => {
        const [top, bottom] = [this.rowOf(source), lastRowOf(source)];
        const ends = [source, ...source.users.filter((user) => this.rowOf(user) === bottom)];
        const passed = items
          .filter((item) => top < this.rowOf(item) && this.rowOf(item) < bottom)
          .flatMap((item) => item.boxes)
          .filter((box) => !ends.some((end) => end.boxes.includes(box)));
        const track = Array.from({ length: skipped(source) }, (_, at) => ({
          row: top + 1 + at,
          width: LANE_WIDTH,
        }));
        const obstacles = [...new Set(passed)].flatMap((box) => boxes.get(box) ?? []);
        return [source, this.#place(track, this.middleOf(ends[1] as Item) - 0.01, obstacles)];
      }),
    );
  }

  /** The deepest first. Each item continues its deepest free operand in the row above. */
  #chains(items: Item[]): Item[][] {
    const depthOf = depthsOf(items);
    const byDepth = (a: Item, b: Item) => depthOf(b) - depthOf(a) || a.id - b.id;
    const free = new Set(items);
    const chains: Item[][] = [];
    const above = (item: Item) =>
      item.operands
        .filter((operand) => free.has(operand) && !isWeight(operand))
        .filter((operand) => this.rowOf(operand) === this.rowOf(item) - 1)
        .sort(byDepth)[0];
    // What nothing uses, such as the freeing of a tensor, is not the main line.
    const isUnused = (item: Item) => Number(item.users.length === 0 && item !== items.at(-1));
    for (const last of items.toSorted((a, b) => isUnused(a) - isUnused(b) || byDepth(a, b))) {
      const chain: Item[] = [];
      for (let item: Item | undefined = last; item && free.delete(item); item = above(item)) {
        chain.unshift(item);
      }
      if (chain.length > 0) chains.push(chain);
    }
    return chains;
  }

  /** Takes the free place that is nearest to `wanted`, and gives its middle. */
  #place(track: Track, wanted: number, obstacles: Extent[] = []): number {
    const barred = track.flatMap(({ row, width }) =>
      [...(this.#taken[row] ?? []), ...obstacles].map(({ left, right }) => ({
        left: left - width / 2,
        right: right + width / 2,
      })),
    );
    const middle = [wanted, ...barred.flatMap(({ left, right }) => [right, left])]
      .sort((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted))
      .find((x) => barred.every(({ left, right }) => x <= left || right <= x)) as number;
    for (const { row, width } of track) {
      this.#taken[row]?.push({ left: middle - width / 2, right: middle + width / 2 });
    }
    return middle;
  }
}

/** The first input is most often the data. */
const isWeight = ({ isLeaf, id }: Item) => isLeaf && id > 0;

export const around = (extents: Extent[]): Extent => ({
  left: extents.reduce((least, { left }) => Math.min(least, left), extents[0]?.left ?? 0),
  right: extents.reduce((most, { right }) => Math.max(most, right), extents[0]?.right ?? 0),
});

// First stage of the layout: which nodes stand side by side.
//
// A box has its rows to itself, and boxes follow each other in the order of the program. A drawing
// therefore grows downwards, the way that it scrolls, and never outgrows the width of a pane.

/** A row takes no node that would make it wider than this. */
const ROW_WIDTH = 680;

export interface Item {
  id: number;
  width: number;
  /** The boxes around it, from the outermost. */
  boxes: number[];
  /** An input or a constant. */
  isLeaf: boolean;
  operands: Item[];
  users: Item[];
}

/** `items` come after their operands. So does every row after the rows that it reads. */
export function rowsOf(items: Item[]): Item[][] {
  const bands: Item[][] = [];
  for (const item of withInputsLate(items)) {
    const band = bands.at(-1);
    if (band && band[0]?.boxes.at(-1) === item.boxes.at(-1)) band.push(item);
    else bands.push([item]);
  }
  return bands.flatMap(rowsOfBand);
}

/** The length of the longest path to each item, among these items. */
export function depthsOf(items: Item[]): (item: Item) => number {
  const depths = new Map<Item, number>();
  const depthOf = (item: Item) => depths.get(item) ?? -1;
  for (const item of items) depths.set(item, Math.max(-1, ...item.operands.map(depthOf)) + 1);
  return depthOf;
}

/** A weight waits until just before the box that first uses it. */
function withInputsLate(items: Item[]): Item[] {
  const placeOf = ({ id, isLeaf, boxes, users: [user] }: Item) => {
    if (!isLeaf || boxes.length > 0 || !user) return id;
    const [box] = user.boxes;
    return (items.find((item) => box !== undefined && item.boxes[0] === box) ?? user).id - 0.5;
  };
  return items.toSorted((a, b) => placeOf(a) - placeOf(b));
}

/** From the bottom up, each item stands just above its first user. */
function rowsOfBand(band: Item[]): Item[][] {
  const depthOf = depthsOf(band);
  const deepest = Math.max(...band.map(depthOf));
  const levels: Item[][] = [];
  const heights = new Map<Item, number>();
  for (const item of band.toSorted((a, b) => depthOf(b) - depthOf(a))) {
    // What nothing uses, such as the freeing of a tensor, waits for all that the program does first.
    const height =
      item.users.length === 0
        ? deepest - Math.max(...band.filter(({ id }) => id <= item.id).map(depthOf))
        : Math.max(...item.users.map((user) => heights.get(user) ?? -1)) + 1;
    heights.set(item, height);
    levels[height] = [...(levels[height] ?? []), item];
  }
  return levels.reverse().flatMap(wrapped);
}

/** What nothing uses is the first to make way. */
function wrapped(level: Item[]): Item[][] {
  const rows: Item[][] = [];
  for (const item of level.toSorted(
    (a, b) => Math.sign(b.users.length) - Math.sign(a.users.length),
  )) {
    const row = rows.at(-1);
    if (row && row.reduce((sum, { width }) => sum + width, item.width) <= ROW_WIDTH) row.push(item);
    else rows.push([item]);
  }
  return rows;
}

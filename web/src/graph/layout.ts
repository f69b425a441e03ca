// Gives a sketch its positions.

import { around, Columns, type Extent } from "./columns.ts";
import type { Box, Point } from "./geometry.ts";
import { type Caption, CHARACTER_WIDTH, captionAt, detailOf, fitted, shapeOf } from "./labels.ts";
import { type Item, rowsOf } from "./rows.ts";
import type { Sketch, SketchNode } from "./sketch.ts";

const MARGIN = 16;
const NODE_GAP = 14;
/** Under each row: its shapes, and then room for edges to cross over. */
const SHAPE_HEIGHT = 21;
const ROW_GAP = 24;
const BOX_MARGIN = 8;
const BOX_HEADING_HEIGHT = 20;
const NARROWEST_BOX = 200;

export interface DrawnNode extends SketchNode {
  box: Box;
  /** Its label, and below that the operands that are not drawn, both cut to fit. */
  heading: string;
  detail: string;
  /** Of the value that it gives. */
  shape: Caption;
}

export interface Drawing extends Omit<Sketch, "nodes" | "edges" | "groups"> {
  width: number;
  height: number;
  nodes: DrawnNode[];
  /** As SVG paths. */
  edges: string[];
  groups: (Sketch["groups"][number] & { box: Box; caption: Caption })[];
}

/** `sign` goes before the name of whatever has changed. */
export function layOut(sketch: Sketch, sign: string): Drawing {
  const items = sizedItems(sketch, sign);
  const byId = new Map(items.map((item) => [item.id, item]));
  const edges = sketch.edges.map(
    ({ from, to }) => [byId.get(from), byId.get(to)] as [Sized, Sized],
  );
  for (const [from, to] of edges) {
    from.users.push(to);
    to.operands.push(from);
  }

  const rows = rowsOf(items) as Sized[][];
  const columns = new Columns(rows);
  const extents = boxExtents(sketch, items, columns);
  const lanes = columns.placeLanes(extents);
  const { left, right } = around([columns.extent, ...extents.values()]);
  const shift = MARGIN - left;
  const { levels, boxLevels, height } = stack(rows);
  const levelOf = (item: Item) => levels[columns.rowOf(item)] as Level;

  const boxOf = (item: Sized): Box => ({
    x: shift + columns.middleOf(item) - item.bodyWidth / 2,
    y: levelOf(item).bottom - SHAPE_HEIGHT - item.height,
    width: item.bodyWidth,
    height: item.height,
  });
  const pathOf = ([from, to]: [Sized, Sized]) => {
    const start = { x: shift + columns.middleOf(from), y: levelOf(from).bottom };
    const [next, previous] = [levels[columns.rowOf(from) + 1], levels[columns.rowOf(to) - 1]];
    const skips = columns.rowOf(to) > columns.rowOf(from) + 1;
    const x = skips ? shift + (lanes.get(from) ?? 0) : start.x;
    const target = boxOf(to);
    // Edges arrive apart, each on the side that it comes from.
    const middle = target.x + target.width / 2;
    const reach = target.width / 2 - 12;
    const end = middle + Math.max(-reach, Math.min((x - middle) / 3, reach));
    const lane = `${bend(start, { x, y: next?.top ?? 0 })}V${previous?.bottom}`;
    const turn = { x, y: skips ? (previous?.bottom ?? 0) : start.y };
    const arrival = bend(turn, { x: end, y: Math.min(turn.y + 2 * ROW_GAP, levelOf(to).top - 6) });
    return `M${written(start.x)} ${start.y - SHAPE_HEIGHT}V${start.y}${skips ? lane : ""}${arrival}V${target.y}`;
  };

  return {
    ...sketch,
    width: right - left + 2 * MARGIN,
    height,
    nodes: items.map((item) => {
      const box = boxOf(item);
      const below = { x: box.x + box.width / 2, y: box.y + box.height + 12 };
      const { node, heading, detail, shape } = item;
      return { ...node, heading, detail, box, shape: captionAt(below, shape) };
    }),
    edges: edges.map(pathOf),
    groups: sketch.groups.map((group) => {
      const { left, right } = extents.get(group.id) as Extent;
      const { top, bottom } = boxLevels.get(group.id) as Level;
      const box = { x: shift + left, y: top, width: right - left, height: bottom - top };
      const text = fitted(signed(group, sign), Math.floor(box.width / CHARACTER_WIDTH.small) - 3);
      const caption = captionAt(
        { x: box.x + 10 + (text.length * CHARACTER_WIDTH.small) / 2, y: box.y },
        text,
      );
      return { ...group, box, caption };
    }),
  };
}

interface Sized extends Item, Pick<DrawnNode, "heading" | "detail"> {
  node: SketchNode;
  shape: string;
  bodyWidth: number;
  height: number;
}

interface Level {
  top: number;
  bottom: number;
}

const signed = ({ label, isChanged }: Pick<SketchNode, "label" | "isChanged">, sign: string) =>
  isChanged ? `${sign} ${label}` : label;

function sizedItems(sketch: Sketch, sign: string): Sized[] {
  const parents = new Map(sketch.groups.map(({ id, parent }) => [id, parent]));
  const boxesAround = (group: number | null): number[] =>
    group === null ? [] : [...boxesAround(parents.get(group) ?? null), group];

  return sketch.nodes.map((node): Sized => {
    const heading = fitted(signed(node, sign));
    const [detail, shape] = [detailOf(node), shapeOf(node.id, sketch)];
    const bodyWidth =
      Math.max(24, heading.length * CHARACTER_WIDTH.large, detail.length * CHARACTER_WIDTH.small) +
      20;
    return {
      id: node.id,
      node,
      heading,
      detail,
      shape,
      bodyWidth,
      operands: [],
      users: [],
      width: Math.max(bodyWidth, shape.length * CHARACTER_WIDTH.small) + NODE_GAP,
      height: detail ? 42 : 28,
      boxes: boxesAround(node.group),
      isLeaf: node.kind === "input" || node.kind === "constant",
    };
  });
}

function boxExtents({ groups }: Sketch, items: Item[], columns: Columns): Map<number, Extent> {
  const extents = new Map<number, Extent>();
  // Inner boxes come later in the list, and are needed first.
  for (const { id } of groups.toReversed()) {
    const nodes = items
      .filter(({ boxes }) => boxes.at(-1) === id)
      .map((item) => ({
        left: columns.middleOf(item) - item.width / 2,
        right: columns.middleOf(item) + item.width / 2,
      }));
    const inner = groups.flatMap((group) => (group.parent === id && extents.get(group.id)) || []);
    const { left, right } = around([...nodes, ...inner]);
    const margin = Math.max(BOX_MARGIN, (NARROWEST_BOX - (right - left)) / 2);
    extents.set(id, { left: left - margin, right: right + margin });
  }
  return extents;
}

/** From the top down, with room wherever a box opens or closes. */
function stack(rows: Sized[][]) {
  const boxLevels = new Map<number, Level>();
  let y = MARGIN;
  const levels = rows.map((row, index): Level => {
    const boxes = row[0]?.boxes ?? [];
    for (const box of boxes.filter((box) => !boxLevels.has(box))) {
      boxLevels.set(box, { top: y, bottom: y });
      y += BOX_HEADING_HEIGHT;
    }
    const top = y;
    const bottom = top + Math.max(...row.map(({ height }) => height)) + SHAPE_HEIGHT;
    y = bottom;
    for (const box of boxes.filter((box) => !rows[index + 1]?.[0]?.boxes.includes(box)).reverse()) {
      y += BOX_MARGIN / 2;
      (boxLevels.get(box) as Level).bottom = y;
    }
    y += ROW_GAP;
    return { top, bottom };
  });
  return { levels, boxLevels, height: y };
}

const written = (x: number) => x.toFixed(1);

/** Leaves and arrives straight down. */
function bend(from: Point, to: Point): string {
  const middle = (from.y + to.y) / 2;
  return `C${written(from.x)} ${middle} ${written(to.x)} ${middle} ${written(to.x)} ${to.y}`;
}

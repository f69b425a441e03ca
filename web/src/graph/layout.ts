// Gives a sketch its positions. All text is monospaced, so a worker can measure it by counting.

import { type EdgeLabel, Graph, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import type { Sketch, SketchNode } from "./sketch.ts";

/** The width of a character, at the two sizes in graph.css. */
const LARGE = 7.9;
const SMALL = 6.7;
const LONGEST_TEXT = 44;

export interface Box extends Point {
  width: number;
  height: number;
}

/** Small text, and the patch that keeps lines from running through it. */
export interface Caption {
  text: string;
  box: Box;
}

export interface DrawnNode extends SketchNode {
  box: Box;
  /** Its label, and below that the operands that are not drawn, both cut to fit. */
  heading: string;
  detail: string;
}

export interface Drawing extends Omit<Sketch, "nodes" | "edges" | "groups"> {
  width: number;
  height: number;
  nodes: DrawnNode[];
  edges: { path: string; caption: Caption }[];
  groups: (Sketch["groups"][number] & { box: Box; caption: Caption })[];
}

/** Also replaces what XML cannot hold, for the sake of the exported file. */
function fitted(text: string, length = LONGEST_TEXT): string {
  const characters = [...text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "\uFFFD")];
  return characters.length > length
    ? `${characters.slice(0, length - 1).join("")}…`
    : characters.join("");
}

function captionAt({ x, y }: Point, text: string): Caption {
  const width = text.length * SMALL + 4;
  return { text, box: { x: x - width / 2, y: y - 7, width, height: 14 } };
}

function detailOf({ listed: [first, ...others] }: SketchNode): string {
  if (first === undefined) return "";
  return `with ${fitted(first, 28)}${others.length > 0 ? ` and ${others.length} more` : ""}`;
}

/** `sign` goes before the name of whatever has changed. */
export function layOut(sketch: Sketch, sign: string): Drawing {
  const signed = (label: string, isChanged: boolean) => (isChanged ? `${sign} ${label}` : label);
  const graph = new Graph({ compound: true });
  graph.setGraph({ align: "UR", nodesep: 20, edgesep: 16, ranksep: 28, marginx: 20, marginy: 20 });

  const nodes = sketch.nodes.map((node) => ({
    ...node,
    heading: fitted(signed(node.label, node.isChanged)),
    detail: detailOf(node),
  }));
  for (const { id } of sketch.groups) graph.setNode(`group ${id}`, {});
  for (const { id, parent } of sketch.groups) {
    if (parent !== null) graph.setParent(`group ${id}`, `group ${parent}`);
  }
  // A box is as wide as what it holds, so one of its nodes makes room for its heading.
  const lastInBox = new Map(nodes.map(({ id, group }) => [group, id]));
  for (const { id, group, heading, detail } of nodes) {
    const text = Math.max(heading.length * LARGE, detail.length * SMALL);
    const least = group !== null && lastInBox.get(group) === id ? 170 : 48;
    graph.setNode(`${id}`, {
      width: Math.max(least, text + 24),
      height: detail ? 42 : 28,
    });
    if (group !== null) graph.setParent(`${id}`, `group ${group}`);
  }
  for (const { from, to, label } of sketch.edges) {
    graph.setEdge(`${from}`, `${to}`, {
      width: fitted(label).length * SMALL,
      height: 10,
      labelpos: "c",
    });
  }
  if (nodes.length > 0) layout(graph);

  const boxOf = (key: string): Box => {
    const { x = 0, y = 0, width, height }: NodeLabel = graph.node(key);
    return { x: x - width / 2, y: y - height / 2, width, height };
  };
  const { width = 0, height = 0 } = graph.graph();
  return {
    ...sketch,
    width,
    height,
    nodes: nodes.map((node) => ({ ...node, box: boxOf(`${node.id}`) })),
    edges: sketch.edges.map(({ from, to, label }) => {
      const { x = 0, y = 0, points = [] }: EdgeLabel = graph.edge(`${from}`, `${to}`);
      return { path: curveAlong(points), caption: captionAt({ x, y }, fitted(label)) };
    }),
    groups: sketch.groups.map((group) => {
      const box = boxOf(`group ${group.id}`);
      const text = fitted(signed(group.label, group.isChanged), Math.floor(box.width / SMALL) - 3);
      return {
        ...group,
        box,
        caption: captionAt({ x: box.x + 10 + (text.length * SMALL) / 2, y: box.y }, text),
      };
    }),
  };
}

/** Straight at both ends, with each corner rounded between the middles of its two sides. */
function curveAlong(points: Point[]): string {
  const write = ({ x, y }: Point) => `${x.toFixed(1)} ${y.toFixed(1)}`;
  const parts = points.map((point, at) => {
    const next = points[at + 1];
    if (!next) return `L${write(point)}`;
    const middle = write({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 });
    return at === 0 ? `M${write(point)}L${middle}` : `Q${write(point)} ${middle}`;
  });
  return parts.join("");
}

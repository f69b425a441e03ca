// Decides what is drawn of two graphs: what changed, and which stretch of a large function is open.

import type { Graph, GraphGroup, GraphNode, Range } from "../../../wasm/src/index.ts";
import { SIDES, type Side } from "../diff/align.ts";
import { isSelected } from "../lineage/selection.ts";

/** Calls that are open at once. More would be hard to find one's way in. */
export const OPEN_CALLS = 80;
/** How far the open stretch may grow at each end, so as not to cut a box. */
const SLACK = 20;
/** With more inputs and constants than this, weights are listed in the calls that use them. */
const DRAWN_LEAVES = 12;

/** Where to open a large function: at some source, or at a node of one side. */
export type Place = { origins: Range[] } | { side: Side; node: number };

export interface SketchNode extends Omit<GraphNode, "kind"> {
  /** Its index in the graph; for a collapsed stretch, that of the nearest node in it. */
  id: number;
  kind: GraphNode["kind"] | "collapsed";
  isChanged: boolean;
  /** Its operands that are not drawn. */
  listed: string[];
}

export interface Sketch {
  function: string;
  nodes: SketchNode[];
  edges: Graph["edges"];
  groups: (GraphGroup & { id: number; isChanged: boolean })[];
  /** The node to bring into view. */
  focus: number;
  /** In the whole function. */
  changedNodes: number;
  isWhole: boolean;
}

const isLeaf = ({ kind }: GraphNode) => kind === "input" || kind === "constant";

export function sketchPair(graphs: Record<Side, Graph>, place: Place | null): Record<Side, Sketch> {
  const { before, after } = graphs;
  const changes = { before: changedNodes(before, after), after: changedNodes(after, before) };
  const focus = focusOf(graphs, changes, place);
  const listsLeaves = [before, after].some(
    ({ nodes }) => nodes.filter(isLeaf).length > DRAWN_LEAVES,
  );
  return {
    before: sketch(before, after, changes.before, focus.before, listsLeaves),
    after: sketch(after, before, changes.after, focus.after, listsLeaves),
  };
}

/** A node is unchanged if the other side has one with the same label, type and origins. */
function changedNodes(graph: Graph, other: Graph): boolean[] {
  // A dump's files and a second module have no origins to compare.
  const hasOrigins = [graph, other].every(({ nodes }) =>
    nodes.some(({ origins }) => origins.length > 0),
  );
  const keyOf = ({ label, type, origins }: GraphNode) =>
    JSON.stringify([label, type, hasOrigins && origins]);
  const others = new Set(other.nodes.map(keyOf));
  return graph.nodes.map((node) => !others.has(keyOf(node)));
}

/** One side leads: at the place, or else at the first change. The other follows by origins. */
function focusOf(
  graphs: Record<Side, Graph>,
  changes: Record<Side, boolean[]>,
  place: Place | null,
): Record<Side, number> {
  const find = (side: Side, origins: Range[]) =>
    graphs[side].nodes.findIndex((node) => isSelected(node.origins, origins));
  const candidates = [
    ...(place && "side" in place ? [place] : []),
    ...(place && "origins" in place
      ? SIDES.map((side) => ({ side, node: find(side, place.origins) }))
      : []),
    ...SIDES.map((side) => ({
      side,
      node: graphs[side].nodes.findIndex((node, id) => changes[side][id] && !isLeaf(node)),
    })),
  ];
  const lead = candidates.find(({ side, node }) => graphs[side].nodes[node]);
  if (!lead) return { before: 0, after: 0 };

  const { nodes } = graphs[lead.side];
  const other = lead.side === "before" ? "after" : "before";
  const related = find(other, nodes[lead.node]?.origins ?? []);
  const follower =
    related >= 0 ? related : Math.floor((lead.node / nodes.length) * graphs[other].nodes.length);
  return lead.side === "before"
    ? { before: lead.node, after: follower }
    : { before: follower, after: lead.node };
}

/** Nodes come after those that they use, so collapsing what lies on either side makes no cycle. */
function openStretch(graph: Graph, body: number[], focus: number): [number, number] {
  const middle = Math.max(
    0,
    body.findIndex((id) => id >= focus),
  );
  const start = Math.max(0, Math.min(middle - OPEN_CALLS / 2, body.length - OPEN_CALLS));
  const end = Math.min(body.length, start + OPEN_CALLS);
  const groupAt = (at: number) => graph.nodes[body[at] ?? -1]?.group ?? null;
  const cutsBox = (at: number) => groupAt(at) !== null && groupAt(at) === groupAt(at - 1);
  let [first, last] = [start, end];
  while (first > start - SLACK && cutsBox(first)) first--;
  while (last < end + SLACK && cutsBox(last)) last++;
  // A stretch of one call is not worth collapsing.
  return [first === 1 ? 0 : first, body.length - last <= 2 ? body.length : last];
}

function sketch(
  graph: Graph,
  other: Graph,
  changes: boolean[],
  focus: number,
  listsLeaves: boolean,
): Sketch {
  const nodeAt = (id: number) => graph.nodes[id] as GraphNode;
  const ids = [...graph.nodes.keys()];
  const body = ids.filter((id) => !isLeaf(nodeAt(id)));
  const [start, end] = openStretch(graph, body, focus);
  const open = new Set(body.slice(start, end));
  const used = new Set(graph.edges.filter(({ to }) => open.has(to)).map(({ from }) => from));
  const isWhole = open.size === body.length;
  // The first input is most often the data, and the others its weights.
  const leaves = ids.filter(
    (id) =>
      isLeaf(nodeAt(id)) && (listsLeaves ? id === 0 && used.has(id) : isWhole || used.has(id)),
  );

  // What each node of the graph is drawn as.
  const drawnAs = new Map<number, SketchNode>();
  for (const id of [...leaves, ...open]) {
    drawnAs.set(id, { ...nodeAt(id), id, isChanged: changes[id] ?? false, listed: [] });
  }
  const collapse = (members: number[], id: number | undefined, where: string) => {
    if (id === undefined) return;
    const calls = members.filter((member) => nodeAt(member).kind === "call").length;
    const label = `${calls.toLocaleString("en")} ${where} calls…`;
    const node: SketchNode = {
      id,
      kind: "collapsed",
      label,
      name: "",
      type: "",
      group: null,
      origins: [],
      isChanged: false,
      listed: [],
    };
    for (const member of members) drawnAs.set(member, node);
  };
  collapse(body.slice(0, start), body[start - 1], "earlier");
  collapse(body.slice(end), body[end], "later");

  const edges = new Map<string, Graph["edges"][number]>();
  for (const edge of graph.edges) {
    if (!open.has(edge.from) && !open.has(edge.to)) continue;
    const [from, to] = [drawnAs.get(edge.from), drawnAs.get(edge.to) as SketchNode];
    if (!from) {
      to.listed.push(nodeAt(edge.from).label);
      continue;
    }
    const key = `${from.id} ${to.id}`;
    const known = edges.get(key)?.label ?? edge.label;
    edges.set(key, { from: from.id, to: to.id, label: known === edge.label ? known : "…" });
  }

  const nodes = [...new Set(drawnAs.values())].sort((a, b) => a.id - b.id);
  return {
    function: graph.function,
    nodes,
    edges: [...edges.values()],
    groups: groupsAround(nodes, graph, other),
    focus,
    changedNodes: changes.filter(Boolean).length,
    isWhole,
  };
}

/** Outer ones first. */
function groupsAround(nodes: SketchNode[], graph: Graph, other: Graph): Sketch["groups"] {
  const used = new Set<number>();
  for (const node of nodes) {
    for (let id = node.group; id !== null; id = graph.groups[id]?.parent ?? null) used.add(id);
  }
  const keyOf = ({ kind, label }: GraphGroup) => `${kind} ${label}`;
  const others = new Set(other.groups.map(keyOf));
  return graph.groups.flatMap((group, id) =>
    used.has(id) ? [{ ...group, id, isChanged: !others.has(keyOf(group)) }] : [],
  );
}

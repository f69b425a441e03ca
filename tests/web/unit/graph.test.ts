import { expect, test } from "vitest";
import type { Graph, GraphNode } from "../../../wasm/src/views.ts";
import type { Box } from "../../../web/src/graph/geometry.ts";
import { layOut } from "../../../web/src/graph/layout.ts";
import { OPEN_CALLS, type Sketch, sketchPair } from "../../../web/src/graph/sketch.ts";

const lineOf = (call: number) => [{ from: call * 10, to: call * 10 + 9 }];

/** `x`, then calls that each take the one before and a weight of their own. */
function chain(length: number, change: (call: number) => Partial<GraphNode> = () => ({})): Graph {
  const node = (kind: GraphNode["kind"], label: string): GraphNode => ({
    kind,
    label,
    name: "",
    type: "T",
    group: null,
    origins: [],
  });
  const calls = Array.from({ length }, (_, call) => call);
  const firstCall = length + 1;
  return {
    function: "main",
    functions: ["main"],
    nodes: [
      node("input", "x"),
      ...calls.map((call) => node("input", `w${call}`)),
      ...calls.map((call) => ({
        ...node("call", `f${call}`),
        origins: lineOf(call),
        ...change(call),
      })),
      node("output", "return"),
    ],
    edges: [
      ...calls.flatMap((call) => [
        { from: call === 0 ? 0 : firstCall + call - 1, to: firstCall + call, label: "(2,)" },
        { from: call + 1, to: firstCall + call, label: "(2,)" },
      ]),
      { from: firstCall + length - 1, to: firstCall + length, label: "(2,)" },
    ],
    groups: [{ kind: "fused", label: "fused_f", parent: null }],
  };
}

const changed = ({ nodes }: Sketch) =>
  nodes.filter(({ isChanged }) => isChanged).map(({ label }) => label);
const labels = ({ nodes }: Sketch, kind: string) =>
  nodes.filter((node) => node.kind === kind).map(({ label }) => label);

test("a node changes with its label, type or origins, but not with its name or box", () => {
  const changes = [
    { label: "g" },
    { type: "U" },
    { origins: lineOf(9) },
    { name: "lv" },
    { group: 0 },
  ];
  const { before, after } = sketchPair(
    { before: chain(5), after: chain(5, (call) => changes[call] ?? {}) },
    null,
  );
  expect(changed(before)).toEqual(["f0", "f1", "f2"]);
  expect(changed(after)).toEqual(["g", "f1", "f2"]);
});

test("origins are not compared with a side that has none", () => {
  const { after } = sketchPair(
    { before: chain(3), after: chain(3, () => ({ origins: [] })) },
    null,
  );
  expect(changed(after)).toEqual([]);
});

test("weights are nodes where they are few, and are listed in their calls where they are many", () => {
  const sketchOf = (length: number) =>
    sketchPair({ before: chain(length), after: chain(length) }, null).after;
  expect(labels(sketchOf(2), "input")).toEqual(["x", "w0", "w1"]);
  expect(labels(sketchOf(30), "input")).toEqual(["x"]);
  expect(sketchOf(30).nodes.find(({ label }) => label === "f7")?.listed).toEqual(["w7"]);
});

test("a long function opens at its first change, or at the selection, and accounts for every call", () => {
  const graphs = {
    before: chain(20_000),
    after: chain(20_000, (call) => (call === 500 ? { label: "g" } : {})),
  };
  const { after } = sketchPair(graphs, null);
  expect(labels(after, "call")).toHaveLength(OPEN_CALLS);
  expect(changed(after)).toEqual(["g"]);
  expect(labels(after, "collapsed")).toEqual(["460 earlier calls…", "19,460 later calls…"]);

  for (const side of Object.values(sketchPair(graphs, { origins: lineOf(9000) }))) {
    expect(labels(side, "call")).toContain("f9000");
  }
  const later = after.nodes.at(-1)?.id ?? 0;
  expect(labels(sketchPair(graphs, { side: "after", node: later }).before, "call")).toContain(
    "f560",
  );
});

test("a box holds its nodes and no others, and edges run downwards", () => {
  const graph = chain(4, (call) => ({ group: call === 1 || call === 2 ? 0 : null }));
  const { nodes, groups, edges } = layOut(
    sketchPair({ before: graph, after: graph }, null).after,
    "+",
  );
  const holds = (outer: Box, { x, y, width, height }: Box) =>
    x >= outer.x &&
    y >= outer.y &&
    x + width <= outer.x + outer.width &&
    y + height <= outer.y + outer.height;
  expect(
    nodes.filter(({ box }) => holds(groups[0]?.box as Box, box)).map(({ label }) => label),
  ).toEqual(["f1", "f2"]);
  const heights = nodes.filter(({ kind }) => kind !== "input").map(({ box }) => box.y);
  expect(heights).toEqual([...new Set(heights)].sort((a, b) => a - b));
  expect(edges.join()).not.toContain("NaN");
});

test("on random graphs with boxes, nothing overlaps and every edge runs downwards", () => {
  let seed = 1;
  const below = (limit: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const overlap = (a: Box, b: Box) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  for (let round = 0; round < 40; round++) {
    const calls = 2 + below(40);
    const graph = chain(calls, (call) => ({ group: (call >> 2) % 3 === 0 ? null : call >> 2 }));
    graph.groups = graph.nodes.map((_, id) => ({ kind: "fused", label: `g${id}`, parent: null }));
    graph.edges = graph.nodes.flatMap((_, to) =>
      Array.from({ length: to > calls ? 1 + below(3) : 0 }, () => ({
        from: below(to),
        to,
        label: "(2,)",
      })),
    );
    const sketch = sketchPair({ before: graph, after: graph }, null).after;
    const { nodes, groups, edges, width } = layOut(sketch, "+");
    const topOf = (id: number) => nodes.find((node) => node.id === id)?.box.y ?? Number.NaN;
    expect(sketch.edges.every(({ from, to }) => topOf(from) < topOf(to))).toBe(true);
    expect(edges.join()).not.toMatch(/NaN|undefined/);
    for (const { box, group } of nodes) {
      expect(box.x >= 0 && box.x + box.width <= width).toBe(true);
      expect(nodes.filter((other) => overlap(box, other.box))).toHaveLength(1);
      const around = groups.filter((other) => overlap(box, other.box)).map(({ id }) => id);
      expect(around).toEqual(group === null ? [] : [group]);
    }
  }
});

test("boxes that follow each other stand in one column", () => {
  const widthOf = (calls: number) => {
    const graph = chain(calls, (call) => ({ label: "f", group: call >> 2 }));
    graph.groups = graph.nodes.map(() => ({ kind: "fused", label: "g", parent: null }));
    return layOut(sketchPair({ before: graph, after: graph }, null).after, "+").width;
  };
  expect(widthOf(80)).toBe(widthOf(16));
});

test("a label is cut to fit, and loses what XML cannot hold", () => {
  const graph = chain(1, () => ({ label: `a\u0001${"b".repeat(500)}` }));
  const { nodes } = layOut(sketchPair({ before: graph, after: graph }, null).after, "+");
  expect(nodes[2]?.heading).toBe(`a\uFFFD${"b".repeat(29)}…`);
});

// Draws the first and last state of every example and lesson step, which between them have
// branches, closures, nested boxes and lowered code.

import { expect, test } from "vitest";
import { loadCore } from "../../wasm/src/index.ts";
import { ViewService } from "../../web/src/core/view-service.ts";
import type { Box } from "../../web/src/graph/geometry.ts";
import { examples, lessons } from "../../web/src/lessons/library.ts";

const service = new ViewService(await loadCore());

const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

test("every built-in Relax module is drawn with finite positions and no node on another", () => {
  const boxKinds = new Set<string>();
  for (const { title, steps } of [...examples.values(), ...lessons.values()]) {
    for (const { input } of steps) {
      const summary = service.summarize(input);
      if (summary.language !== "relax") continue;
      const drawings = service.graphs(input, { before: 0, after: summary.steps.length }, "", null);
      for (const { nodes, edges, groups } of Object.values(drawings)) {
        const boxes = [...nodes, ...groups].map(({ box }) => box);
        expect(boxes.flatMap(Object.values).every(Number.isFinite), title).toBe(true);
        expect(
          edges.filter((path) => !/^M[\d. CV-]+$/.test(path)),
          title,
        ).toEqual([]);
        const covered = nodes.filter((a) => nodes.some((b) => a !== b && overlap(a.box, b.box)));
        expect(covered, title).toEqual([]);
        for (const { kind } of groups) boxKinds.add(kind);
      }
    }
  }
  expect([...boxKinds].sort()).toEqual(["branch", "function", "fused", "offloaded"]);
});

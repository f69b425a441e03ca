import { expect, test } from "vitest";
import { defaultView, readView, writeView } from "../../../web/src/state/view.ts";

test("stores only what differs from the defaults, and reads it back", () => {
  const view = { ...defaultView, step: 2, only: "main", fold: false };
  expect(writeView(view)).toEqual({ step: 2, only: "main", fold: false });
  expect(readView(JSON.parse(JSON.stringify(writeView(view))))).toEqual(view);
});

test("keeps the fields that it understands and defaults the rest", () => {
  const stored = { step: -1, mode: "graph", hideTypes: true, fold: "no", later: 1 };
  expect(readView(stored)).toEqual({ ...defaultView, hideTypes: true });
  for (const junk of [null, undefined, 3, "text", []]) expect(readView(junk)).toEqual(defaultView);
});

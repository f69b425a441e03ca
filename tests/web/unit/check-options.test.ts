import { expect, test } from "vitest";
import { readCheckOptions } from "../../../web/src/check/options.ts";
import { defaultView, readView } from "../../../web/src/state/view.ts";

test("reads the check's fields however their parts are separated", () => {
  expect(readCheckOptions(defaultView)).toEqual({ seed: 0, sizes: {}, values: {} });
  expect(
    readCheckOptions({ seed: " 7", sizes: "n=2,m = 8", values: "x=1, -2.5e1; y=0 z=3,True," }),
  ).toEqual({
    seed: 7,
    sizes: { n: 2, m: 8 },
    values: { x: [1, -25], y: [0], z: [3, 1] },
  });
});

test.for([
  [{ seed: "-1" }, "the seed must be a whole number"],
  [{ seed: "4294967296" }, "the seed must be a whole number"],
  [{ sizes: "4" }, "sizes are written as"],
  [{ sizes: "n=1.5" }, "the size n must be a whole number"],
  [{ sizes: "n=1, n=2" }, "n is given twice"],
  [{ values: "x=" }, "the values of x must be finite numbers"],
  [{ values: "x=1,two" }, 'one is "two"'],
] as const)("refuses %o", ([typed, message]) => {
  expect(() => readCheckOptions({ ...defaultView, ...typed })).toThrow(message);
});

test("a link's view and check fields are read only where they are understood", () => {
  expect(readView({ show: "check", sizes: "n=2", seed: 3 })).toEqual({
    ...defaultView,
    show: "check",
    sizes: "n=2",
  });
  expect(readView({ show: "later" }).show).toBe("text");
});

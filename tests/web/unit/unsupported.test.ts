import { expect, test } from "vitest";
import { canLeaveOut, withoutPass } from "../../../web/src/pipeline/unsupported.ts";

test.for([
  ["A()\nrelax.transform.X(1)  # why\nB()", "A()\n# relax.transform.X(1)  # why\nB()"],
  ["X(\n  1)\nX", "# X(\n#   1)\n# X"],
  ["A, X, B", "A, B"],
  ["X(); B()", "pass; B()"],
  ["Sequential([X(), A(), X()])", "Sequential([A(),])"],
  ["Sequential([\n  A(),\n  X(),\n  B(),\n])", "Sequential([\n  A(),\n  B(),\n])"],
  ["Sequential([X()])", "Sequential([])"],
  ["with PassContext():\n    X()\n", "with PassContext():\n    pass\n"],
  ["tune = X()\ntune", "tune = Sequential([])\ntune"],
  ['get_pipeline("X")\nget_pipeline("zero")', '# get_pipeline("X")\nget_pipeline("zero")'],
] as const)("leaves X out of %j", ([text, expected]) => {
  expect(withoutPass(text, "X")).toBe(expected);
});

test.for(["# X()", 'PrintIR("X")', "MaX()", "A(X())", "X("])("leaves %j alone", (text) => {
  expect(canLeaveOut(text, "X")).toBe(false);
});

// What the page makes of the core's outline of a text.

import { expect, test } from "vitest";
import { type Language, loadCore } from "../../wasm/src/index.ts";
import { outlined } from "../../web/src/core/comparison.ts";
import { alignModules } from "../../web/src/diff/align.ts";
import { functionChanges, unchangedParameters } from "../../web/src/diff/functions.ts";
import { labelGaps } from "../../web/src/diff/gaps.ts";
import { onlyFunction, withoutAnnotations } from "../../web/src/diff/narrow.ts";
import { typesToFold } from "../../web/src/diff/outlined.ts";
import { unifiedDiff } from "../../web/src/diff/unified.ts";

const core = await loadCore();
const outline = (text: string, language: Language = "relax") => outlined(core, text, language);
const pair = (before: string, after: string) => ({
  before: outline(before),
  after: outline(after),
});
const functionNames = (text: string, language?: Language) =>
  outline(text, language).outline.functions.map(({ name }) => name);

test.for([
  ['  y: R.Tensor((2, 3), dtype="float32") = R.add(x, x)', "  y = R.add(x, x)"],
  ['  größe: R.Prim(value=n) = R.str("a: b = c")', '  größe = R.str("a: b = c")'],
  [
    '  def f(x: R.Tensor(("n)", 3)), g: R.Callable((R.Object,), R.Object)) -> R.Tuple(R.Object):',
    "  def f(x, g):",
  ],
  ["  def f(a: T.handle, n: T.int64):", "  def f(a, n):"],
  ["  def f() -> R.Tuple:", "  def f():"],
])("hides the annotations of %s", ([line, expected]) => {
  expect(withoutAnnotations(outline(`${line}\n`))).toBe(`${expected}\n`);
});

test.for([
  "  y = R.call_tir(cls.f, (x,), out_sinfo=R.Tensor((2,)))",
  '  T.func_attr({"op_pattern": 0})',
  "  else:",
  "  # note: a = b",
])("leaves %s alone", (line) => {
  expect(withoutAnnotations(outline(line))).toBe(line);
});

test("picks one function out of a module", () => {
  const add = "    @T.prim_func\n    def add(a):\n        pass\n";
  const add1 = "    @R.function\n    def add1(a):\n\n        return a\n";
  const module = `@I.ir_module\nclass Module:\n${add}\n${add1}\n# Metadata omitted.\n`;
  expect(functionNames(module)).toEqual(["add", "add1"]);
  expect(["add", "add1", "ad"].map((name) => onlyFunction(outline(module), name))).toEqual([
    add,
    add1,
    "",
  ]);
});

const last = `def @main(%x: (int32,) /* ty=(int32,) */, note="a -> b") -> int32 {
  let %g: fn () -> int32 /* ty=fn () -> int32 */ = @f;
  if (True /* ty=bool */) {
    @f() /* ty=int32 */
  } else {
    %g() /* ty=int32 */
  }
}
`;
const printed = `#[version = "0.0.5"]
def @f() -> int32 {
  1 /* ty=int32 */
}

${last}
/* For debugging purposes the metadata section has been omitted.
 */
`;

test("finds Relay's functions", () => {
  expect(functionNames(printed, "relay")).toEqual(["f", "main"]);
  expect(onlyFunction(outline(printed, "relay"), "main")).toBe(last);
});

test("hides Relay's types", () => {
  expect(withoutAnnotations(outline(last, "relay")).split("\n").slice(0, 4)).toEqual([
    'def @main(%x, note="a -> b") {',
    "  let %g = @f;",
    "  if (True) {",
    "    @f()",
  ]);
});

test("pairs a function with its namesake in Markdown's diff", () => {
  const body = ["a", "b", "c", "d", "e"].map((name) => `        ${name} = x\n`).join("");
  const define = (name: string, text: string) => `    @R.function\n    def ${name}(x):\n${text}`;
  const before = `class Module:\n${define("main", `${body}        return e\n`)}`;
  const after = `class Module:\n${define("fused", body)}${define("main", `${body}        return d\n`)}`;
  const sections = { before: outline(before).sections, after: outline(after).sections };
  const lines = unifiedDiff({ before, after, sections });
  expect(lines.filter((line) => /^@@|def |return/.test(line))).toEqual([
    "@@ -1,4 +1,11 @@",
    "+    def fused(x):",
    "     def main(x):",
    "@@ -6,4 +13,4 @@",
    "-        return e",
    "+        return d",
  ]);
});

const kernel = (name: string, body = "loop()") =>
  `    @T.prim_func\n    def ${name}(a):\n        ${body}\n`;

test("does not take a new kernel's lines for those of an old one, and names it in the gap", () => {
  const modules = pair(kernel("old"), kernel("new") + kernel("old"));
  const rows = alignModules(modules);
  expect(rows.map(({ kind, after }) => [kind, after.to])).toEqual([
    ["replaced", 3],
    ["same", 6],
  ]);
  const sections = { before: modules.before.sections, after: modules.after.sections };
  expect([...labelGaps({ rows, sections }, "before")]).toEqual([[0, "new is new"]]);
});

test("says what became of each function", () => {
  const [before, after] = [
    ["a", "b", "c"].map((name) => kernel(name)),
    [kernel("a"), kernel("b", "other()"), kernel("d")],
  ];
  const changes = functionChanges(pair(before.join("\n"), after.join("\n")));
  expect(changes.map(({ name, status }) => `${name} ${status}`).sort()).toEqual([
    "a same",
    "b changed",
    "c removed",
    "d added",
  ]);
});

const TENSOR = (dtype: string) => `R.Tensor((2, 3), dtype="${dtype}")`;

test.for([
  [
    "moved",
    `y: ${TENSOR("int8")} = R.abs(x)`,
    `y = R.call_tir(x, out_sinfo=${TENSOR("int8")})`,
    ["i8[2,3]"],
  ],
  ["replaced", `y: ${TENSOR("int8")} = R.abs(x)`, `y: ${TENSOR("int16")} = R.abs(x)`, []],
] as const)("folds a type only where it is not the change: %s", ([, before, after, labels]) => {
  const modules = pair(before, after);
  const folded = typesToFold(modules, alignModules(modules), "after", 0);
  expect(folded.map(({ label }) => label)).toEqual(labels);
});

test("folds the runs of parameters on either side of one that changed", () => {
  const heading = (odd: string) =>
    `def f(${Array.from({ length: 12 }, (_, i) => `p${i}: ${TENSOR(i === 6 ? odd : "int8")}`).join(", ")}):\n    pass\n`;
  const { before, after } = pair(heading("int8"), heading("int16"));
  const runs = unchangedParameters(after, before);
  expect(runs.map(({ from, count }) => [after.text.slice(from, from + 3), count])).toEqual([
    ["p1:", 5],
    ["p7:", 5],
  ]);
});

import { expect, test } from "vitest";
import { functionNames, onlyFunction, withoutAnnotations } from "../../../web/src/diff/narrow.ts";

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
  expect(withoutAnnotations(`${line}\n`)).toBe(`${expected}\n`);
});

test.for([
  "  y = R.call_tir(cls.f, (x,), out_sinfo=R.Tensor((2,)))",
  '  T.func_attr({"op_pattern": 0})',
  "  else:",
  "  # note: a = b",
])("leaves %s alone", (line) => {
  expect(withoutAnnotations(line)).toBe(line);
});

test("picks one function out of a module", () => {
  const add = "    @T.prim_func\n    def add(a):\n        pass\n";
  const add1 = "    @R.function\n    def add1(a):\n\n        return a\n";
  const module = `@I.ir_module\nclass Module:\n${add}\n${add1}\n# Metadata omitted.\n`;
  expect(functionNames(module)).toEqual(["add", "add1"]);
  expect(["add", "add1", "ad"].map((name) => onlyFunction(module, name))).toEqual([add, add1, ""]);
});

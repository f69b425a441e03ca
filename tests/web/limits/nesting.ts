// Each thing that can be nested.

import {
  type Input,
  inClass,
  inDataflow,
  type Limit,
  MANY_PASSES,
  main,
  relay,
  small,
  stacked,
  times,
  VECTOR,
  withKernel,
  wrapped,
} from "./inputs.ts";

/** What stands around the nested part takes a few of the 256 levels. */
function nesting(module: (depth: number) => string, rest: Omit<Input, "module"> = {}): Limit {
  return {
    input: (depth) => ({ module: module(depth), passes: MANY_PASSES, ...rest }),
    under: 248,
    over: 257,
    refusal: "limit of 256",
  };
}
const relayNesting = (opening: string, closing: string) =>
  nesting((depth) => relay(wrapped(depth, opening, "%x", closing)), { passes: "InferType" });
const kernelNesting = (make: (i: number, inside: string) => string) =>
  nesting((depth) => withKernel(stacked(depth, make, "b[0] = a[0]")));

export const nestings: Record<string, Limit> = {
  brackets: nesting((n) => main(`return ${wrapped(n, "(", "x", ")")}`)),
  calls: nesting((n) => main(inDataflow(`y = ${wrapped(n, "R.exp(", "x", ")")}`))),
  sums: nesting((n) => main(inDataflow(`y = x${" + x".repeat(n)}`))),
  tuples: nesting((n) => main(`return ${wrapped(n, "(", "x", ",)")}`), { flags: ["--run"] }),
  "tuples, a line each": nesting((n) => main(`${times(n, () => "x = (x,)")}\nreturn x`)),
  types: nesting((n) => main("return x", `x: ${wrapped(n, "R.Tuple(", VECTOR, ")")}`)),
  sizes: nesting((n) =>
    main(
      `n = T.int64()\nreturn R.zeros((${wrapped(n, "T.max(n // 3, ", "n * n", ")")},), "int32")`,
      'x: R.Tensor(("n",), "float32")',
    ),
  ),
  branches: nesting(
    (n) =>
      main(
        `${stacked(n, (_, inside) => `if c:\n${inside}\n y = R.exp(y)\nelse:\n y = x`, "y = x")}\nreturn y`,
        `x: ${VECTOR}, c: R.Tensor((), "bool")`,
      ),
    { flags: ["--run", "--values", "c=True"] },
  ),
  "elif branches": nesting((n) =>
    main(
      `if c:\n y = x\n${times(n, () => "elif c:\n y = R.exp(x)")}\nelse:\n y = x\nreturn y`,
      `x: ${VECTOR}, c: R.Tensor((), "bool")`,
    ),
  ),
  "local functions": nesting((n) =>
    main(
      stacked(
        n,
        (i, inside) => `@R.function\ndef f${i}() -> ${VECTOR}:\n${inside}\ny = f${i}()\nreturn y`,
        "return x",
      ),
    ),
  ),
  attributes: nesting((n) => main(`R.func_attr({"a": ${wrapped(n, "[", "1", "]")}})\nreturn x`)),
  loops: kernelNesting((i, inside) => `for i${i} in range(1):\n${inside}`),
  blocks: kernelNesting((i, inside) => `with T.sblock("b${i}"):\n${inside}`),
  "a kernel's branches": kernelNesting((_, inside) => `if a[0] > 0:\n${inside}`),
  indices: nesting((n) => withKernel(`b[0] = ${wrapped(n, "a[", "0", "]")}`)),
  choices: nesting((n) =>
    withKernel(`b[0] = ${wrapped(n, "T.if_then_else(a[0] > 1, 1, ", "0", ")")}`),
  ),
  "entries of T.attr": nesting((n) =>
    withKernel(`with T.attr({${times(n, (i) => `"a${i}": 1`, ", ")}}):\n b[0] = a[0]`),
  ),
  "Relay's calls": relayNesting("copy(", ")"),
  "Relay's tuples": relayNesting("(", ",)"),
  "Relay's branches": relayNesting("if (%x) {", "} else { %x }"),
  "Relay's functions": relayNesting("fn () {", "}"),
  "Relay's lets": relayNesting("let %y = ", "; %y"),
  patterns: {
    ...nesting(() => small),
    input: (n) => ({
      module: small,
      passes: `p = wildcard()\n${times(n, () => "p = ~p")}\nFuseOpsByPattern([("npu.p", p)])`,
    }),
  },
  "inlined branches": {
    ...nesting(() => small),
    input: (n) => ({
      module: inClass(
        times(
          n,
          (i) => `@R.function(private=True)
def f${i}(c: R.Tensor((), "bool")) -> R.Tensor((), "bool"):
 if c:
  y = ${i > 0 ? `Module.f${i - 1}(c)` : "c"}
 else:
  y = c
 return y`,
        ),
        main(`return Module.f${n - 1}(c)`, 'c: R.Tensor((), "bool")'),
      ),
      passes: "InlinePrivateFunctions",
    }),
  },
};

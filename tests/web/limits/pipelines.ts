// Pipelines, and what their passes build.

import {
  exactly,
  inClass,
  inDataflow,
  type Limit,
  main,
  relay,
  small,
  times,
  VECTOR,
  wrapped,
} from "./inputs.ts";

const byRegex = (regex: string, name = "main") => ({
  module: small.replace("main", name),
  passes: `ApplyPassToFunction(LegalizeOps(), "${regex}")`,
});

const rewriter = (parameters: string, pattern: string, replacement: string) => `@R.rewriter
class Rule:
 @R.function
 def pattern(${parameters}):
  return ${pattern}
 @R.function
 def replacement(${parameters}):
  return ${replacement}
`;

export const pipelines: Record<string, Limit> = {
  passes: {
    input: (count) => ({ module: small, passes: "Normalize()\n".repeat(count) }),
    ...exactly(1000),
    refusal: "limit of 1000 passes",
  },
  rewriters: {
    input: (count) => ({
      module: small,
      passes: `${rewriter("a: R.Tensor", "R.abs(a)", "a")}all = Rule
${times(count - 1, () => "all = all | Rule")}
all`,
    }),
    ...exactly(1000),
    refusal: "limit of 1000 rewriters",
  },
  "passes inside passes": {
    input: (n) => ({ module: small, passes: wrapped(n, "Sequential([", "Normalize()", "])") }),
    ...exactly(32),
    refusal: "limit of 32 levels",
  },
  "the length of a regular expression": {
    input: (length) => byRegex(wrapped(124, "(", ".".repeat(length - 248), ")")),
    ...exactly(250),
    refusal: "limit of 250 characters",
  },
  "the steps of a regular expression": {
    input: (length) => byRegex("(a*)*b", "a".repeat(length)),
    under: 16_000,
    over: 17_000,
    refusal: "limit of 100000 steps",
  },
  "the steps of a pattern": {
    input: (n) => ({
      module: small,
      passes: `p = is_const()\n${times(n, () => "p = p | p")}\nFuseOpsByPattern([("npu.p", p)])`,
    }),
    ...exactly(15),
    refusal: "limit of 100000 steps",
  },
  "rounds of rewriting": {
    input: (n) => ({
      module: main(inDataflow(`s = x\n${times(n, () => "s = R.add(s, x)")}\ny = R.matmul(x, s)`)),
      passes: "ExpandMatmulOfSum",
    }),
    ...exactly(256),
    refusal: "limit of 256 rounds",
  },
  // Each R.abs doubles the sums, so n + 1 bindings take 2^n - 1 replacements.
  "replacements for each binding": {
    input: (n) => ({
      module: main(inDataflow(`s = x\n${times(n, () => "s = R.abs(s)")}\ny = R.add(s, x)`)),
      passes: `${rewriter(
        `a: ${VECTOR}, b: ${VECTOR}`,
        "R.add(R.abs(a), b)",
        "R.multiply(R.add(a, R.exp(b)), R.add(a, R.sin(b)))",
      )}Rule`,
    }),
    ...exactly(11),
    refusal: "limit of 256 replacements for each binding",
  },
  // The one partner of the R.sin is the farthest R.cos.
  "the partners that a rewriter tries": {
    input: (count) => ({
      module: main(
        inDataflow(`y = x\n${times(count, () => "y = R.cos(y)")}\ny = R.add(y, R.sin(x))`),
      ),
      passes: `${rewriter(`a: ${VECTOR}`, "(R.sin(a), R.cos(a))", "(R.sinh(a), R.cosh(a))")}Rule`,
    }),
    ...exactly(1000),
    refusal: "limit of 1000 earlier bindings",
    severity: "warning",
  },
  "inlined bindings": {
    input: (calls) => ({
      module: inClass(
        `@R.function(private=True)\ndef f(x: ${VECTOR}):\n${times(1000, () => " y = x")}\n return x`,
        main(`${times(calls, () => "x = Module.f(x)")}\nreturn x`),
      ),
      passes: "InlinePrivateFunctions",
    }),
    ...exactly(1000),
    refusal: "limit of 1000000 bindings",
  },
  "Relay's inlined nodes": {
    input: (calls) => ({
      module: relay(
        `let %first = @generic(%x);\n${times(calls, (i) => `let %y${i} = @f(%x);`)}\n%x`,
        `def @generic[A](%a: A, Compiler="npu") -> A { %a }
def @f(%a: bool, Compiler="npu") -> bool {
%0 = copy(%a);\n${times(2046, (i) => `%${i + 1} = copy(%${i});`)}\n%2046\n}`,
      ),
      passes: 'InlineCompilerFunctionsBoundTo(["generic", "f"])',
    }),
    stop: "inlining a generic function",
    ...exactly(2047),
    refusal: "limit of 4194304 nodes",
  },
  "the gradients of reads of tuples": {
    input: (reads) => ({
      module: main(
        inDataflow(`${times(reads, (i) => `a${i} = x[0]`)}\ny = R.sum(R.cumprod(a0))`),
        `x: R.Tuple(${times(1000, () => VECTOR, ", ")})`,
      ),
      passes: 'Gradient("main")',
    }),
    ...exactly(1000),
    refusal: "limit of 1000000 fields",
    stop: "R.cumprod has no gradient",
  },
  "the elements of R.arange": {
    input: (count) => ({
      module: main(inDataflow(`y = R.arange(0, ${count}, 1, "int32")`)),
      passes: "LegalizeOps",
    }),
    ...exactly(2 ** 22),
    refusal: "more than 4194304 elements",
  },
};

// For each limit of docs/limits.md and docs/running.md, an input of any size.

export interface Input {
  module: string;
  passes?: string;
  flags?: string[];
}

export interface Limit {
  input(size: number): Input;
  /** Sizes on either side of the limit. */
  under: number;
  over: number;
  /** In the message for `over`. */
  refusal: string;
  /** Where `under` is taken on, but is made to stop early, the words that it stops with. */
  stop?: string;
  /** The input past the limit gets a note, and is otherwise left as it is. */
  isOnlyNoted?: boolean;
}

const exactly = (most: number) => ({ under: most, over: most + 1 });
const times = (count: number, make: (i: number) => string, separator = "\n") =>
  Array.from({ length: count }, (_, i) => make(i)).join(separator);
const indented = (text: string) => text.replace(/^/gm, " ");
const wrapped = (count: number, opening: string, inside: string, closing: string) =>
  opening.repeat(count) + inside + closing.repeat(count);
/** Blocks inside one another. */
const stacked = (count: number, make: (i: number, inside: string) => string, innermost: string) =>
  Array.from({ length: count }).reduce<string>((text, _, i) => make(i, indented(text)), innermost);

const VECTOR = 'R.Tensor((4,), "float32")';
const SCALAR = 'R.Tensor((), "int32")';
const main = (body: string, parameters = `x: ${VECTOR}`) =>
  `@R.function\ndef main(${parameters}):\n${indented(body)}\n`;
const inDataflow = (body: string) =>
  `with R.dataflow():\n${indented(`${body}\nR.output(y)`)}\nreturn y`;
const inClass = (...members: string[]) =>
  `@I.ir_module\nclass Module:\n${indented(members.join("\n"))}\n`;
const relay = (body: string, definitions = "") =>
  `#[version = "0.0.5"]\n${definitions}\ndef @main(%x: bool) {\n${body}\n}\n`;

const small = main(inDataflow("y = R.exp(x)"));

/** A kernel of these statements, which is called on a constant. */
const withKernel = (statements: string, outputSize = 4) =>
  inClass(
    `@T.prim_func(private=True, s_tir=True)
def kernel(a: T.Buffer((4,), "int32"), b: T.Buffer((${outputSize},), "int32")):
${indented(statements)}`,
    main(
      inDataflow(`y = R.call_tir(Module.kernel, (R.const([1, 0, 3, 2]),),
  out_sinfo=R.Tensor((${outputSize},), "int32"))`),
    ),
  );

/** Most walks over a module come into one of these. */
const MANY_PASSES = `LambdaLift; CanonicalizeBindings; EliminateCommonSubexpr; LegalizeOps
AnnotateTIROpPattern; FoldConstant; FuseOps; FuseTIR; DeadCodeElimination; ToNonDataflow
RemovePurityChecking; CallTIRRewrite; StaticPlanBlockMemory; LowerAllocTensor; KillAfterLastUse
LowerRuntimeBuiltin; ComputePrimValue; VMShapeLower`;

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

const nestings: Record<string, Limit> = {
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

/** Makes `t{n}`, a tuple whose type has 2 ** (n + 1) - 1 parts. */
const doubledTuples = (n: number) => `t0 = x\n${times(n, (i) => `t${i + 1} = (t${i}, t${i})`)}`;
const DROP_UNUSED = "DeadCodeElimination";

const padded = (text: string, bytes: number) => `${text}#`.padEnd(bytes, " ");

/** A loop that takes 50 steps each time round, and divides by zero in its first. */
const endless = (steps: number) =>
  withKernel(`for i in range(T.int64(${Math.round(steps / 50)})):\n b[0] = b[0] // a[1]`);

/** Its metadata holds four bytes, whatever its shape says. */
function withStoredConstant(claimed: number): string {
  const magic = 0xdd5e40f096b4a13fn;
  const oneAxisOfInt8 = 0x0001_08_00_00000001n;
  const header = new BigUint64Array([
    magic,
    0n,
    1n,
    oneAxisOfInt8,
    BigInt(claimed),
    BigInt(claimed),
  ]);
  const stored = Buffer.concat([Buffer.from(header.buffer), Buffer.alloc(4)]).toString("base64");
  const graph = {
    root: 0,
    nodes: [{ keys: ["relax.expr.Constant"], data: [1] }, { data: [2] }, { attrs: { data: "0" } }],
    b64ndarrays: [stored],
  };
  return `metadata = tvm.ir.load_json("""${JSON.stringify(graph)}""")
${main('return metadata["relax.expr.Constant"][0]')}`;
}

const sizes: Record<string, Limit> = {
  "a module's text": {
    input: (bytes) => ({ module: padded(small, bytes) }),
    ...exactly(64 << 20),
    refusal: "limit of 64 MB",
  },
  "a pipeline's text": {
    input: (bytes) => ({ module: small, passes: padded("LegalizeOps()\n", bytes) }),
    ...exactly(64 << 20),
    refusal: "limit of 64 MB",
  },
  lines: {
    input: (lines) => ({ module: small + "\n".repeat(lines + 1 - small.split("\n").length) }),
    ...exactly(2 ** 21),
    refusal: "limit of 2097152 lines",
  },
  commas: {
    input: (commas) => ({ module: `${small}#${",".repeat(commas + 1 - small.split(",").length)}` }),
    ...exactly(2 ** 23),
    refusal: "limit of 8388608 commas",
  },
  bindings: {
    input: (count) => ({ module: main(`${times(count, () => "x = R.exp(x)")}\nreturn x`) }),
    under: 1_000_000,
    over: 2 ** 21,
    refusal: "limit of 2097152 lines",
  },
  "the parts of a type": {
    input: (n) => ({ module: main(`${doubledTuples(n)}\nreturn x`), passes: DROP_UNUSED }),
    ...exactly(21),
    refusal: "4194304 parts",
  },
  "the parts of all types": {
    input: (n) => ({
      module: main(`${doubledTuples(19)}\n${times(n, () => "again = t19")}\nreturn x`),
      passes: DROP_UNUSED,
    }),
    ...exactly(14),
    refusal: "limit of 16777216 parts",
  },
  "the parts of all of Relay's types": {
    input: (n) => ({
      module: relay(
        `let %t0 = %x;\n${times(n, (i) => `let %t${i + 1} = (%t${i}, %t${i});`)}\n${times(8, (i) => `let %u${i} = %t${n};`)}\n%x`,
      ),
      passes: 'InlineCompilerFunctionsBoundTo(["absent"])',
    }),
    ...exactly(19),
    refusal: "limit of 16777216 parts",
    stop: "no function named absent",
  },
  "the terms of an expression": {
    input: (n) => ({
      module: main(
        `e = T.int64()\n${times(n, () => "e = T.meta_var(e * e)")}\nreturn x`,
        'x: R.Tensor(("e",), "float32")',
      ),
    }),
    ...exactly(21),
    refusal: "4194304 terms",
  },
  "the strings of all calls": {
    input: (megabytes) => ({
      module: `text = "${"a".repeat(2 ** 20)}"\n${main(
        `${times(megabytes, () => 'y = R.call_pure_packed("f", R.str(text), sinfo_args=R.Object)')}\nreturn x`,
      )}`,
      passes: DROP_UNUSED,
    }),
    ...exactly(128),
    refusal: "limit of 128 MB",
  },
  "the values of NumPy's arrays": {
    input: (count) => ({ module: main(`return R.const(np.zeros((${count},), "int8"))`) }),
    ...exactly(2 ** 22),
    refusal: "limit of 4194304",
  },
  "the values of comprehensions": {
    input: (n) => ({ module: main(`s = R.shape([len([0 for i in range(${n})])])\nreturn s`) }),
    under: 1_048_000,
    over: 1_049_000,
    refusal: "limit of 4194304",
  },
  "the elements that a constant claims": {
    input: (count) => ({ module: withStoredConstant(count) }),
    under: 4,
    over: 2 ** 40,
    refusal: "more or fewer values than its shape",
  },
  "omitted constants": {
    input: (count) => ({ module: main(`return metadata["relax.expr.Constant"][${count - 1}]`) }),
    ...exactly(2 ** 20),
    refusal: "limit of 1048576 constants",
  },
  "a rank": {
    input: (rank) => ({
      module: main(inDataflow("y = R.exp(x)"), `x: R.Tensor((${"1,".repeat(rank)}), "float32")`),
      passes: MANY_PASSES,
    }),
    ...exactly(64),
    refusal: "limit of 64",
  },
  "the sections of a split": {
    input: (n) => ({ module: main(`return R.split(x, ${n})`, `x: R.Tensor((${n},), "int8")`) }),
    ...exactly(65536),
    refusal: "to 65536 sections",
  },
  "the sections of Relay's split": {
    input: (n) => ({
      module: relay(`split(zeros(shape=[${n}], dtype="int8"), indices_or_sections=${n})`),
    }),
    ...exactly(65536),
    refusal: "to 65536 sections",
  },
  "Relay's attributes": {
    input: (count) => ({ module: relay(`fn (${times(count, (i) => `a${i}=1`, ", ")}) { %x }`) }),
    ...exactly(256),
    refusal: "limit of 256 attributes",
  },
};

const byRegex = (regex: string, name = "main") => ({
  module: small.replace("main", name),
  passes: `ApplyPassToFunction(LegalizeOps(), "${regex}")`,
});

const pipelines: Record<string, Limit> = {
  passes: {
    input: (count) => ({ module: small, passes: "Normalize()\n".repeat(count) }),
    ...exactly(1000),
    refusal: "limit of 1000 passes",
  },
  "passes inside passes": {
    input: (n) => ({ module: small, passes: wrapped(n - 1, "Sequential([", "Normalize()", "])") }),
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

const countdown = (from: number) =>
  inClass(
    `@R.function(private=True)
def count(n: ${SCALAR}) -> ${SCALAR}:
 if R.equal(n, R.const(0)):
  y = n
 else:
  y = Module.count(R.subtract(n, R.const(1)))
 return y`,
    main(`return Module.count(R.const(${from}))`, ""),
  );

const running: Record<string, Limit> = {
  "FoldConstant's steps": {
    input: (steps) => ({ module: endless(steps), passes: "FoldConstant" }),
    under: 1.99e9,
    over: 2.01e9,
    refusal: "more steps than are left",
    stop: "divides by zero",
    isOnlyNoted: true,
  },
  "FoldConstant's memory": {
    input: (mebibytes) => ({
      module: withKernel("b[0] = a[0] // a[1]", (mebibytes * 2 ** 20) / 8),
      passes: "FoldConstant",
    }),
    under: 255,
    over: 256,
    refusal: "more than the 256 MiB",
    stop: "divides by zero",
    isOnlyNoted: true,
  },
  "the steps of --run": {
    input: (steps) => ({ module: endless(steps), flags: ["--run"] }),
    under: 1.99e10,
    over: 2.01e10,
    refusal: "more steps than are left",
    stop: "divides by zero",
  },
  "the memory of --run": {
    input: (mebibytes) => ({
      module: withKernel("b[0] = a[0] // a[1]", Math.floor((mebibytes * 2 ** 20) / 12)),
      flags: ["--run"],
    }),
    under: 1023,
    over: 1025,
    refusal: "MiB of memory",
    stop: "divides by zero",
  },
  "open calls and branches": {
    input: (calls) => ({ module: countdown(calls), flags: ["--run"] }),
    ...exactly(4998),
    refusal: "limit of 10000",
  },
};

export const limits: Record<string, Limit> = {
  ...Object.fromEntries(Object.entries(nestings).map(([kind, each]) => [`nested ${kind}`, each])),
  ...sizes,
  ...pipelines,
  ...running,
};

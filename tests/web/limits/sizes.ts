// The sizes of a text, and of what it describes.

import {
  exactly,
  inDataflow,
  type Limit,
  MANY_PASSES,
  main,
  relay,
  small,
  times,
} from "./inputs.ts";

/** Makes `t{n}`, a tuple whose type has 2 ** (n + 1) - 1 parts. */
const doubledTuples = (n: number) => `t0 = x\n${times(n, (i) => `t${i + 1} = (t${i}, t${i})`)}`;
const DROP_UNUSED = "DeadCodeElimination";

const padded = (text: string, bytes: number) => `${text}#`.padEnd(bytes, " ");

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

export const sizes: Record<string, Limit> = {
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
  "lines that end in a carriage return": {
    input: (lines) => ({
      module: small.replaceAll("\n", "\r").padEnd(lines + small.replaceAll("\n", "").length, "\r"),
    }),
    ...exactly(2 ** 21),
    refusal: "limit of 2097152 lines",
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
  "the elements of NumPy's arrays": {
    input: (count) => ({ module: main(`return R.const(np.zeros((${count},), "int8"))`) }),
    ...exactly(2 ** 31 - 1),
    refusal: "limit of 2147483647",
  },
  "the values of comprehensions": {
    input: (n) => ({ module: main(`s = R.shape([len([0 for i in range(${n})])])\nreturn s`) }),
    under: 200_000,
    over: 5_000_000,
    refusal: "limit of 5000000 steps",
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

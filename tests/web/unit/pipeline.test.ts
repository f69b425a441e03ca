import { describe, expect, test } from "vitest";
import type { PassInfo } from "../../../wasm/src/types.ts";
import {
  argumentValue,
  readCall,
  withArgument,
  writeCall,
} from "../../../web/src/pipeline/call.ts";
import {
  moved,
  type Pipeline,
  readPipeline,
  removed,
  toggled,
  writePipeline,
} from "../../../web/src/pipeline/entries.ts";
import { formatFor } from "../../../web/src/pipeline/fields.ts";
import { searchPasses } from "../../../web/src/pipeline/search.ts";

const level = { name: "level", type: "int", summary: "", default: "-1", example: "1" } as const;
const passes: PassInfo[] = [
  {
    name: "DeadCode",
    language: "relax",
    group: "Cleaning",
    summary: "Tidies after fuse.",
    arguments: [],
    after: [],
  },
  {
    name: "FuseOps",
    language: "relax",
    group: "Fusion",
    summary: "Groups calls.",
    arguments: [level],
    after: [],
  },
];

const read = (text: string) => readPipeline(text, passes) as Pipeline;
const listed = (text: string) =>
  read(text).entries.map(({ code, enabled }) => (enabled ? code : `off: ${code}`));

describe("reading a pipeline", () => {
  test.each([
    ["", []],
    ["FuseOps", ["FuseOps"]],
    ["A, B(1, 2),\nC", ["A", "B(1, 2)", "C"]],
    ["A(); relax.transform.B();", ["A()", "relax.transform.B()"]],
    ["Sequential([A(),\n  B()])", ["Sequential([A(),\n  B()])"]],
    ["with P():\n    A()\n    B()\nC()", ["with P():\n    A()\n    B()", "C()"]],
    ["# FuseOps\n#B(2)  # why\nC()", ["off: FuseOps", "off: B(2)", "C()"]],
    ["# FuseOps()\n#   because it helps\n\n# B()", ["off: FuseOps()", "off: B()"]],
    ["# FuseOps is slow\n# cleaning\n# note: try 2\nC('#')", ["C('#')"]],
  ])("%j", (text, expected) => {
    expect(listed(text)).toEqual(expected);
  });

  test("gives no list for a syntax error", () => {
    expect(readPipeline("A(\nB()", passes)).toBeNull();
  });
});

describe("editing a pipeline", () => {
  const commented = "# first\nA()  # about A\n\n# second\nB()\n# last\n";

  test("writes back what it read", () => {
    expect(writePipeline(read(commented))).toBe(commented);
  });

  test("moves comments with their pass", () => {
    expect(writePipeline(moved(read(commented), 0, 1))).toBe(
      "\n# second\nB()\n# first\nA()  # about A\n# last\n",
    );
  });

  test("keeps the comments of a removed pass", () => {
    expect(writePipeline(removed(read(commented), 0))).toBe(
      "# first\n# about A\n\n# second\nB()\n# last\n",
    );
    expect(writePipeline(removed(read(commented), 1))).toBe(
      "# first\nA()  # about A\n\n# second\n# last\n",
    );
  });

  test.each([
    "A(1)  # why\n",
    "with P():\n    # inside\n    A()\n\n    B()  # end\n",
    "Sequential([\n    A(),  # one\n    B(),\n])\n",
    "Sequential([\nA(),\nB()])\n",
    "@T.prim_func\ndef f():\n    pass\n",
    "pattern = is_op('relax.add')\n",
  ])("switches %j off and on again", (statement) => {
    const text = `# prose\n${statement}Z()\n`;
    const off = writePipeline(toggled(read(text), 0));
    expect(read(off).entries.map((entry) => entry.enabled)).toEqual([false, true]);
    expect(writePipeline(toggled(read(off), 0))).toBe(text);
  });

  test("keeps a misspelt bare name in the list when it is switched off", () => {
    expect(listed(writePipeline(toggled(read("FuseOp"), 0)))).toEqual(["off: FuseOp()"]);
  });
});

describe("arguments", () => {
  test.each([
    ["FuseOps", "-1", "2", "FuseOps(level=2)"],
    ["relax.transform.FuseOps(3)", "3", "2", "relax.transform.FuseOps(2)"],
    ["FuseOps(level = 3, other=[1, 2])", "3", "-1", "FuseOps(other=[1, 2])"],
  ])("in %s", (code, old, value, expected) => {
    const call = readCall(code, passes);
    expect(call && argumentValue(call, level)).toBe(old);
    expect(call && writeCall(withArgument(call, level, value))).toBe(expected);
  });

  test.each(["FuseOps(1  # why\n)", "FuseOps(**options)", "Unknown()", "FuseOps()(1)"])(
    "%j has no form",
    (code) => expect(readCall(code, passes)).toBeNull(),
  );

  test.each([
    ["string", String.raw`r"dec\d+"`, String.raw`dec\d+`, String.raw`"dec\\d+"`],
    ["string", String.raw`'a\'"b'`, `a'"b`, String.raw`"a'\"b"`],
    ["string", String.raw`"a\nb"`, String.raw`"a\nb"`, String.raw`"a\nb"`],
    ["strings", `['a', "b.c"]`, "a, b.c", `["a", "b.c"]`],
    ["strings", "names", "names", "names"],
    ["int", "-3", "-3", "-3"],
  ] as const)("the %s field shows %s", (type, code, shown, written) => {
    const format = formatFor(type, code);
    expect(format.show(code)).toBe(shown);
    expect(format.read(shown)).toBe(written);
  });

  test.each([
    ["int", "1.5"],
    ["pass", "FuseOps("],
    ["pass", "A(), B()"],
    ["pass", "A() # why"],
  ] as const)("the %s field refuses %s", (type, typed) => {
    expect(formatFor(type, null).read(typed)).toBeNull();
  });
});

test.each([
  ["", ["DeadCode", "FuseOps"]],
  ["fuse", ["FuseOps", "DeadCode"]],
  ["dc", ["DeadCode"]],
  ["cd", ["DeadCode"]],
  ["ops fusing", ["FuseOps"]],
  ["grouping call", ["FuseOps"]],
  ["calls groups", ["FuseOps"]],
  ["nothing", []],
])("searching for %j", (query, expected) => {
  const found = searchPasses(passes, query).flatMap((group) => group.passes);
  expect(found.map((pass) => pass.name)).toEqual(expected);
});

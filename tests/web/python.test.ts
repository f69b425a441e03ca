// What "Copy as Python" writes. `npm run check-python` runs the same cases on TVM.

import { expect, test } from "vitest";
import { type Dialect, loadCore } from "../../wasm/src/index.ts";
import type { Input } from "../../wasm/src/link/workspace.ts";
import { CoreService } from "../../web/src/core/service.ts";
import { asPython } from "../../web/src/share/python/script.ts";
import { spellings, strangers } from "../tvm/spellings.ts";
import { smallModule } from "./modules.ts";

const service = new CoreService(await loadCore());

function scriptOf(input: Input, dialect: Dialect | "" = "") {
  const record = service.record(input, dialect);
  if (!record) throw new Error(service.summarize(input).diagnostics[0]?.message);
  return asPython(record, { showMeta: false }).text;
}

const stepsOf = (passes: string) =>
  scriptOf({ module: smallModule, passes }).split("mod = Module\n\n\n")[1];
const notesOf = (script: string) => script.split("\nimport ")[0].match(/(?<=^# NOTE: ).*/gm) ?? [];

test("writes each step with its arguments, in its PassContext", () => {
  const steps = stepsOf(`  level = 1 + 1
  both = Sequential([FuseOps(level), transform.FuseTIR()])
  with PassContext(opt_level=3, disabled_pass=["FuseTIR"]):
      LegalizeOps, both
  PrintIR("end")`);
  expect(steps).toBe(`with tvm.transform.PassContext(opt_level=3, disabled_pass=["FuseTIR"]):
    mod = relax.transform.LegalizeOps()(mod)
    mod = relax.transform.FuseOps(fuse_opt_level=2)(mod)
    # mod = relax.transform.FuseTIR()(mod)  # Its PassContext switches this off.
mod = tvm.transform.PrintIR(header="end")(mod)
print(mod.script())
`);
});

test("spreads out a named pipeline, and hands arrays over as NumPy's", () => {
  expect(stepsOf("zero_pipeline()")).toMatch(
    /^# get_pipeline\(\)\nmod = relax.transform.LegalizeOps/,
  );
  const bound = scriptOf(spellings["nd-array"]);
  expect(bound).toContain('params={"y": np.full((2, 3), 1.0, "float32")}');
  expect(bound).toContain("\nimport numpy as np\n");
  expect(notesOf(bound)).toEqual([]);
});

test("prints the module and a rewriter in the chosen dialect", () => {
  const functions = ["pattern", "replacement"].map(
    (name) => `    @R.function
    def ${name}(a: R.Tensor((2, 3), "float32")):
        return R.call_dps_packed("${name}", (a,), out_sinfo=R.Tensor((2, 3), "float32"))
`,
  );
  const passes = `@R.rewriter\nclass Mine:\n${functions.join("")}Mine | Mine`;
  expect(scriptOf({ module: smallModule, passes }, "0.27")).toMatch(
    /out_ty=.*rewriter_1 = R.rewriter\(Module\)\s+mod = \(rewriter_1 \| rewriter_1\)\(mod\)/s,
  );
  expect(scriptOf(spellings["type-parameters"])).not.toContain("main[");
});

test.for<[Input, RegExp]>([
  [spellings["without-metadata"], /without its metadata, so its constants are random/],
  [{ module: smallModule, passes: 'ApplyPassToFunction(FuseOps, "f")' }, /has no ApplyPassTo/],
  [
    { module: smallModule, passes: 'Gradient("gone")' },
    /^Gradient fails in the playground: .*gone/,
  ],
  [
    {
      module: smallModule,
      passes: 'BindParams("main", {"x": np.random.rand(2, 3).astype("float32")})',
    },
    /random ones stand in/,
  ],
  [strangers["call-of-c"], /FoldConstant is left out/],
  [strangers["call-of-c-that-we-do-not-reach"], /FoldConstant is left out/],
])("says at its top what it lacks (%#)", ([input, note]) => {
  expect(notesOf(scriptOf(input))).toContainEqual(expect.stringMatching(note));
});

test("folds constants only with PrimFuncs that it has run", () => {
  expect(scriptOf(spellings["own-prim-func"])).toMatch(/^mod = relax.transform.FoldConstant/m);
  expect(scriptOf(strangers["call-of-c"])).not.toMatch(/^mod = relax.transform.FoldConstant/m);
});

test("writes a script's own pass after all that it needs", () => {
  expect(scriptOf(spellings["own-pass"])).toMatch(
    /^OP = "relax.add"$.*^class Swapper\(.*^def swap\(.*^mod = swap\(mod\)$/ms,
  );
});

test("hands a callback on to UpdateParamStructInfo", () => {
  expect(scriptOf(spellings["own-callback"])).toMatch(
    /sinfo_func if callable\(sinfo_func\).*^def widen\(.*\(sinfo_func=widen\)/ms,
  );
});

test("makes no pass of a script's other changes to the module", () => {
  const script = scriptOf(spellings["edit-without-a-pass"]);
  expect(notesOf(script)).toEqual([expect.stringMatching(/is left out: it is no pass/)]);
  expect(script.match(/(?<=^mod = relax.transform.)\w+/gm)).toEqual(["Normalize", "Normalize"]);
});

test("knows a PrimFunc from a string that names one", () => {
  const module = smallModule.replace(
    "with R",
    'R.func_attr({"a": "@T.prim_func"})\n        with R',
  );
  const passes = 'BindParams("main", {"x": np.random.rand(2, 3).astype("float32")}), FoldConstant';
  expect(scriptOf({ module, passes })).toMatch(/^mod = relax.transform.FoldConstant/m);
});

const STRING_OR_COMMENT = /('''|"""|'|")(?:\\.|(?!\1)[^\\])*\1|#[^\r\n]*/gs;

test.for(Object.entries(strangers))("keeps a stranger's text out of the code: %s", ([, input]) => {
  for (const dialect of ["0.25", "0.27"] as const) {
    expect(scriptOf(input, dialect)).not.toMatch(/^(.*\n)?.*coding[:=]/);
    expect(
      scriptOf(input, dialect)
        .replace(STRING_OR_COMMENT, "")
        .match(/RAN|print\(/g),
    ).toEqual(["print("]);
  }
});

test("writes Relay as it prints it", () => {
  const module = "```\ndef @main(%x: Tensor[(1, 8), float32]) { nn.relu(%x) }\n```";
  expect(scriptOf({ module, passes: "InferType" })).toMatch(
    /relay.parse\('''\\\n#\[version.*\n'''\)\s+mod = relay.transform.InferType\(\)\(mod\)/s,
  );
});

test("defines the Relay passes that TVM's Python lacks", () => {
  const module = "def @main() { 1 }";
  expect(scriptOf({ module, passes: "OutlineCompilerFunctions" })).toMatch(
    /^def OutlineCompilerFunctions\(.*^mod = OutlineCompilerFunctions\(\)\(mod\)/ms,
  );
});

test("writes none of what it cannot read", () => {
  expect(service.record({ module: smallModule, passes: "FuseOp()" }, "")).toBeNull();
});

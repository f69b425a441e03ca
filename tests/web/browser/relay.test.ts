import { expect } from "vitest";
import { smallModule } from "../modules.ts";
import { type Playground, test } from "./playground.ts";
import { copied, goTo, workOf } from "./sharing.ts";

const partitioned = `def @main(%x: Tensor[(1, 8), float32]) {
  let %layer = fn (%a, Compiler="npu", global_symbol="layer") {
    %0 = fn (%p, %q, Composite="npu.dense_relu") { nn.relu(nn.dense(%p, %q, units=3)) };
    %0(%a, meta[relay.Constant][0] /* ty=Tensor[(3, 8), float32] */)
  };
  let %scores = fn (%s, Compiler="dsp", global_symbol="scores") { nn.softmax(%s) };
  %scores(%layer(%x))
}
`;

async function offered(app: Playground) {
  await app.page.getByRole("combobox", { name: "Add a pass" }).click();
  const options = await app.page.locator("#pass-options").getByRole("option").allTextContents();
  await app.page.keyboard.press("Escape");
  return options.join("\n");
}

test("outlines, marks and inlines a pasted model, and reopens it", async ({ app, profile }) => {
  await app.open(smallModule);
  expect(await offered(app)).not.toContain("InferType");
  await app.write("Module source", partitioned);
  await app.settled();
  expect(await offered(app)).toMatch(/InferType[\s\S]*PrintIR/);
  expect(await offered(app)).not.toContain("FuseOps");

  const picker = app.page.getByRole("combobox", { name: "Add a pass" });
  await picker.fill("ExistingGlobalSymbols");
  await picker.press("Enter");
  const [outline] = await app.pipelineLines();
  await app.button("Text").click();
  const rest = 'MarkCompilerFunctionsAsExtern("dsp")\nInlineCompilerFunctionsBoundTo(["layer"])';
  await app.write("Pipeline text", `${outline}\n${rest}`);
  const after = await app.downloaded("after");
  expect(after.match(/^def @\w+/gm)).toEqual(["def @main", "def @scores"]);
  expect(after).toContain("%0 = nn.dense(%x, meta[relay.Constant][0]");
  expect(after).toContain("Extern=1");
  expect(after).not.toMatch(/Compiler|Composite/);

  // Python's grammar would not take this for one token.
  await app.display("Fold unchanged types and parameters");
  for (const region of ["Module", "After"] as const) {
    const comments = app.region(region).locator(".cm-line span", { hasText: /^\/\* ty=.* \*\/$/ });
    await comments.first().waitFor();
  }
  expect(await copied(app, "Copy as Python")).toContain("mod = relay.parse(");

  const other = await goTo(await profile(), await copied(app, "Copy link"));
  expect(await workOf(other)).toEqual(await workOf(app));
  expect(await other.downloaded("after")).toBe(after);
});

test("on a first visit, Relay gets passes of its own, and Relax gets its own back", async ({
  app,
}) => {
  await app.open();
  await app.write("Module source", partitioned);
  await expect.poll(() => app.steps()).toEqual(["Whole run", "InferType unchanged"]);
  expect(await app.page.getByRole("alert").count()).toBe(0);
  await app.write("Module source", smallModule);
  await expect.poll(() => app.steps()).toContain("LegalizeOps changed");
});

test("passes that were chosen stay, with an offer of Relay's", async ({ app }) => {
  await app.open(partitioned, "FuseOps()");
  expect(await app.steps()).toEqual(["Whole run", "FuseOps failed"]);
  await app.button("Use passes for Relay").click();
  await expect.poll(() => app.steps()).toEqual(["Whole run", "InferType unchanged"]);
});

const LENGTH = 100_000;
const everyPass = `OutlineCompilerFunctionsWithExistingGlobalSymbols("npu")
OutlineCompilerFunctions()
MarkCompilerFunctionsAsExtern("dsp")
InlineCompilerFunctionsBoundTo(["f"])`;

test.for([
  { links: "lets", keyword: "let ", name: "%v" },
  { links: "graph bindings", keyword: "", name: "%" },
])("takes a chain of 100,000 $links", { timeout: 180_000 }, async ({ keyword, name }, { app }) => {
  const chain = Array.from({ length: LENGTH }, (_, i) =>
    i === 0 ? `${keyword}${name}0 = %g(%x);` : `${keyword}${name}${i} = %f(${name}${i - 1});`,
  );
  await app.open(partitioned, everyPass);
  await app.drop(
    "chain.relay",
    `def @main(%x: float32) {
let %f = fn (%a: float32, Compiler="npu", global_symbol="f") { abs(%a) };
let %g = fn (%b: float32, Compiler="dsp") { tanh(%b) };
${chain.join("\n")}
${name}${LENGTH - 1}
}`,
  );
  await expect.poll(() => app.notice()).toContain("chain.relay");
  app.page.setDefaultTimeout(120_000);
  const after = await app.downloaded("after");
  expect(after.match(/ abs\(/g)?.length).toBe(LENGTH - 1);
  expect(after.match(/^def @\w+|Extern=1/gm)).toEqual(["def @dsp", "Extern=1", "def @main"]);
});

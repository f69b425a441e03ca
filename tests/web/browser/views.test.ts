import { readFile } from "node:fs/promises";
import { expect } from "vitest";
import { chainModule, smallModule } from "../modules.ts";
import { seriousFindings } from "./axe.ts";
import { test } from "./playground.ts";

const FUSE = "DeadCodeElimination()\nLegalizeOps()\nAnnotateTIROpPattern()\nFuseOps()\n";

const doubling = `@I.ir_module
class Module:
    @T.prim_func(private=True, s_tir=True)
    def double(x: T.Buffer((1,), "int32"), y: T.Buffer((1,), "int32")):
        T.func_attr({"operator_name": "double"})
        y[0] = x[0] * 2

    @R.function
    def main(x: R.Tensor((1,), "int32")):
        return R.call_tir(Module.double, (x,), R.Tensor((1,), "int32"))
`;

const squaring = `@T.prim_func(private=True, s_tir=True)
def square(x: T.Buffer((1,), "int32"), y: T.Buffer((1,), "int32")):
    y[0] = x[0] * x[0]

Normalize()
AlterOpImpl({"double": square}, {"double": [lambda i: (i,), lambda i: (i,)]}, {}, {})
DeadCodeElimination()
`;

const slowModule = `@R.function
def main(x: R.Tensor((1500, 1500), "float32")):
    return R.matmul(x, x)
`;

test("the check names the step that changes the values, on the inputs that are typed", async ({
  app,
}) => {
  const view = app.page.getByRole("region", { name: "Check values" });
  const enter = async (values: string) => {
    await view.getByLabel("Values", { exact: true }).fill(values);
    await app.page.keyboard.press("Enter");
    await app.settled();
  };
  await app.open(doubling, squaring);
  await app.show("Check");
  await enter("x=2");
  expect(await view.getByRole("status").textContent()).toBe(
    "3 of 3 steps compared: no difference.",
  );
  await enter("x=three");
  expect(await app.alert()).toContain('one is "three"');
  await enter("nobody=3");
  expect(await app.alert()).toContain("nobody");
  await enter("x=3");
  expect(await view.getByRole("status").textContent()).toContain("Step 2, AlterOpImpl, changes");
  const outputs = view.getByRole("textbox", { name: "Outputs" });
  expect(await outputs.first().inputValue()).toContain("[6]");
  expect(await outputs.last().inputValue()).toContain("[9]");
  expect(await seriousFindings(app.page)).toEqual([]);

  await app.show("Reduce");
  expect(await app.page.getByLabel("Keep").inputValue()).toBe("values");
  await app.button("Reduce").click();
  await app.page.getByText("Done.").waitFor();
});

test("a reduction is not shown as that of a later module", async ({ app }) => {
  const view = app.page.getByRole("region", { name: "Reduce", exact: true });
  await app.open(smallModule, 'ApplyPassToFunction(Normalize(), "absent", True)');
  await app.show("Reduce");
  await app.button("Reduce").click();
  await view.getByText("Done.").waitFor();
  await app.write("Module source", chainModule(2));
  await expect.poll(() => view.textContent()).not.toMatch(/Done|unused|Open the result/);
  await app.button("Show what an earlier module was reduced to").click();
  expect(await view.textContent()).toMatch(/Of an earlier module: Done.*unused/);
});

test("a long check can be stopped, and the other views then answer", async ({ app }) => {
  await app.open(slowModule, "LegalizeOps()");
  await app.page.getByRole("tab", { name: "Check" }).click();
  await app.page.getByText("Smaller shapes or fewer passes").waitFor();
  await app.button("Stop").click();
  await app.button("Check again").waitFor();
  await app.show("Graphs");
  expect(await app.region("After").locator(".call .heading").allTextContents()).toHaveLength(1);
});

test("the figures count each step, and show the storage once it is planned", async ({ app }) => {
  const plan = "ToNonDataflow()\nRemovePurityChecking()\nCallTIRRewrite()\nStaticPlanBlockMemory()";
  await app.open(chainModule(5), `LegalizeOps()\n${plan}`);
  await app.show("Figures");
  const rows = app.page.getByRole("table", { name: "Figures of each step" }).locator("tbody tr");
  expect(await rows.first().locator("td").allTextContents()).toEqual(["5", "0", "96 B"]);
  expect(await rows.last().locator("td").allTextContents()).toEqual(["5", "1", "48 B"]);
  const storage = app.page.getByRole("region", { name: "Storage" });
  expect(await storage.textContent()).toContain("4 tensors in 2 storages");
  expect(await seriousFindings(app.page)).toEqual([]);

  await storage.getByRole("button").first().focus();
  await storage.locator("caption", { hasText: /^alloc: .*, 24 B, bindings/ }).waitFor();

  // The first storage holds v1, and then v3.
  await storage.getByRole("button").nth(1).click();
  await app.show("Graphs");
  const selected = app.region("Before").getByRole("option", { selected: true });
  expect(await selected.locator("title").textContent()).toContain("v3 = add");
});

test("the graphs mark changes, box what is fused, share the selection and export", async ({
  app,
}) => {
  const { page } = app;
  await app.open(smallModule, FUSE);
  await app.show("Graphs");
  await app.choose("DeadCodeElimination");
  expect(await page.locator(".node.changed .heading").allTextContents()).toEqual(["− nn.relu"]);

  await app.choose("FuseOps");
  const after = app.region("After");
  expect(await after.locator("rect.fused").count()).toBe(1);
  const graph = page.getByRole("listbox", { name: "Graph before" });
  for (const key of ["End", "ArrowUp", "Enter"]) await graph.press(key);
  expect(
    await after.getByRole("option", { selected: true }).locator(".heading").textContent(),
  ).toContain("multiply");
  const width = async () => (await graph.locator("svg").boundingBox())?.width ?? 0;
  const opened = await width();
  await graph.press("+");
  expect(await width()).toBeCloseTo(opened * 1.25, 0);
  expect(await seriousFindings(page)).toEqual([]);

  const download = page.waitForEvent("download");
  await app.button("Download after as SVG").click();
  const svg = await readFile(await (await download).path(), "utf8");
  expect(svg.match(/class="ring"[^>]* stroke="rgb/g)).toHaveLength(1);
  expect(svg.match(/class="ring"/g)).toHaveLength(1);
  expect(svg).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg"/);
  expect(svg).toMatch(/<text [^>]*fill="rgb[^>]*>\(2, 3\)</);
});

test("a long function opens collapsed, pans, and a click opens the next stretch", async ({
  app,
}) => {
  await app.open(chainModule(300), "Normalize()");
  await app.show("Graphs");
  const collapsed = app.region("After").locator(".collapsed .heading");
  expect(await collapsed.allTextContents()).toEqual(["220 later calls…"]);
  const graph = app.page.getByRole("listbox", { name: "Graph after" });
  await graph.dragTo(graph, {
    sourcePosition: { x: 30, y: 250 },
    targetPosition: { x: 30, y: 50 },
  });
  expect(await graph.evaluate(({ scrollTop }) => scrollTop)).toBe(200);
  await collapsed.click();
  await expect
    .poll(() => collapsed.allTextContents())
    .toEqual(["40 earlier calls…", "180 later calls…"]);
});

test("reducing keeps the original and ends in a link", async ({ app }) => {
  const { page } = app;
  await app.open(smallModule, FUSE);
  await app.show("Reduce");
  expect(await page.getByRole("combobox", { name: "Keep" }).inputValue()).toBe("text");
  await page.getByRole("combobox", { name: "Keep" }).selectOption("error");
  await app.button("Reduce").click();
  expect(await app.alert()).toContain("no pass fails");

  await page.getByLabel("Keep").selectOption("text");
  await page.getByLabel("Text to keep").fill("def multiply");
  await app.button("Reduce").click();
  const link = page.getByRole("link", { name: "Open the result" });
  const address = await link.getAttribute("href");
  expect(await page.getByText("1 binding and 1 pass are left").count()).toBe(1);
  const hiddenHeight = await page
    .locator(".pipeline .cm-scroller")
    .first()
    .evaluate(({ scrollHeight, clientHeight }) => scrollHeight - clientHeight);
  expect(hiddenHeight).toBe(0);
  expect((await app.lines("Module source")).join("\n")).toContain("unused");
  expect(await seriousFindings(page)).toEqual([]);
  await page.goto(address ?? "");
  await expect.poll(() => app.steps()).toEqual(["Whole run", "LegalizeOps changed"]);
  expect(await app.downloaded("before")).not.toContain("R.add");
});

test("a search that would take minutes can be stopped", async ({ app }) => {
  await app.open(slowModule, "LegalizeOps()");
  await app.show("Reduce");
  await app.page.getByRole("combobox", { name: "Keep" }).selectOption("values");
  await app.button("Reduce").click();
  await app.button("Stop").click();
  await app.page.getByText("Stopped.").waitFor();

  await app.page.getByLabel("Keep").selectOption("text");
  await app.page.getByLabel("Text to keep").fill("matmul");
  await app.button("Reduce").click();
  await app.page.getByText("Done.").waitFor();
});

test("the views say that Relay is not supported", async ({ app }) => {
  await app.open('#[version = "0.0.5"]\ndef @main(%x: Tensor[(2), float32]) { add(%x, %x) }\n');
  for (const name of ["Graphs", "Figures", "Check", "Reduce"] as const) {
    await app.show(name);
    expect(await app.page.getByRole("region", { name }).textContent()).toContain("not supported");
  }
});

test("a comparison is not offered for reducing", async ({ app }) => {
  await app.open(smallModule, FUSE);
  await app.button("Compare").click();
  await app.button(/^Two pipelines/).click();
  await app.show("Reduce");
  await app.page.getByText("not supported for a dump or a comparison").waitFor();
  expect(await app.button("Reduce").count()).toBe(0);
});

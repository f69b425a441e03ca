// Whole scripts, dumps and comparisons, from pasting to a link.

import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { chainModule, script, smallModule } from "../modules.ts";
import { type Playground, test } from "./playground.ts";
import { copied, goTo, workOf } from "./sharing.ts";

test("runs a pasted script's passes, without one that we lack, in a dialect", async ({
  app,
  profile,
}) => {
  await app.open();
  await app.write(
    "Module source",
    script(`mod = relax.get_pipeline("zero")(Model)
mod = relax.transform.MetaScheduleApplyDatabase()(mod)
relax.build(mod, "llvm")`),
  );

  await app.button("Go on without MetaScheduleApplyDatabase").click();
  await expect.poll(() => app.steps()).toContain("MetaScheduleApplyDatabase() off");
  expect(await app.steps()).toContain("FuseTIR changed");

  await app.display("Dialect", "0.22");
  await app.page.getByLabel("Module of the script").selectOption("Other");
  const after = await app.downloaded("after");
  expect(after).toMatch(/T\.block\(.*v0/s);
  expect(await copied(app, "Copy as Python")).toMatch(/import tir as T.*\bv1\b.*get_pipeline/s);
  const other = await goTo(await profile(), await copied(app, "Copy link"));
  expect(await other.downloaded("after")).toBe(after);
});

test("opens a dump's folder, and makes one of its files the input", async ({ app }) => {
  const folder = await mkdtemp(join(tmpdir(), "dump-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const files = { "000_A.py": 1, "001_B.py": 2, "002_C.py": 2, "notes.txt": 3 };
  for (const [name, length] of Object.entries(files)) {
    await writeFile(join(folder, name), chainModule(length));
  }
  await app.open();
  await app.button("Compare").click();
  const chooser = app.page.waitForEvent("filechooser");
  await app.button("Open a folder that DumpIR wrote").click();
  await (await chooser).setFiles(folder);
  await expect.poll(() => app.steps()).toEqual(["Whole run", "B changed", "C unchanged"]);
  expect(await app.downloaded("after")).toContain("return v2");

  await app.row("C").hover();
  await app.button("Use 002_C.py as the input").click();
  const work = await workOf(app);
  expect([work.module, work.dump]).toEqual([chainModule(2), undefined]);
  await app.page.goBack();
  await expect.poll(() => app.steps()).toHaveLength(3);
});

test("compares two pipelines, and then two modules", async ({ app }) => {
  const replace = async (label: string, text: string) => {
    await app.page.getByLabel(label).press("ControlOrMeta+a");
    await app.page.keyboard.insertText(text);
  };
  await app.open(smallModule, "DeadCodeElimination()");
  await app.button("Compare").click();
  await app.button(/^Two pipelines/).click();
  await replace("Text of the second", "FuseOp()");
  await expect.poll(() => app.alert()).toContain("The second pipeline has an error");
  await replace("Text of the second", "LegalizeOps()");
  expect(await app.downloaded("after")).toContain("R.call_tir");
  expect(await app.downloaded("before")).not.toMatch(/unused|call_tir/);

  await app.button("Compare").click();
  await app.button(/^Two modules/).click();
  await replace("Source of the second", chainModule(2));
  expect(await app.downloaded("after")).toContain("return v2");
  await app.button("Stop comparing").click();
  expect(await app.steps()).toEqual(["Whole run", "DeadCodeElimination changed"]);
});

test("a script's steps have no controls, and light their calls", async ({ app }) => {
  await app.open(
    script("mod = relax.transform.Normalize()(Model)\nmod = relax.transform.LegalizeOps()(mod)"),
  );
  await app.choose("LegalizeOps");
  expect(await app.row("LegalizeOps").getByRole("button").count()).toBe(0);
  await app.editor("Module source").hover();
  await app.page.mouse.wheel(0, 2000);
  await app.region("Module").locator(".lit-line", { hasText: "LegalizeOps()" }).waitFor();
  await app.button("Edit these passes").click();
  await (await app.control("Remove", "Normalize")).click();
  expect(await app.steps()).toEqual(["Whole run", "LegalizeOps changed"]);
});

async function openDump(app: Playground, files: Record<string, string>) {
  await app.open();
  const chooser = app.page.waitForEvent("filechooser");
  await app.button("Open file").click();
  const chosen = Object.entries(files).map(([name, text]) => ({
    name,
    mimeType: "text/x-python",
    buffer: Buffer.from(text),
  }));
  await (await chooser).setFiles(chosen);
  await app.page.getByRole("region", { name: "Dump" }).waitFor();
}

test("in a build's dump, ComputePrimValue is compared with the module before it", async ({
  app,
}) => {
  await openDump(app, {
    "000_LowerRuntimeBuiltin.py": chainModule(1),
    "001_NormalizeGlobalVar.py": "@I.ir_module\nclass Module:\n    pass\n",
    "002_ComputePrimValue.py": chainModule(1),
    "003_VMShapeLower.py": chainModule(2),
  });
  expect(await app.steps()).toEqual([
    "Whole run",
    "ComputePrimValue unchanged",
    "VMShapeLower changed",
  ]);
});

test("pasting over a dump leaves it for the pasted module, and Back returns", async ({ app }) => {
  await openDump(app, { "000_A.py": chainModule(1), "001_B.py": chainModule(1) });
  await app.editor("Module source").press("ControlOrMeta+a");
  await app.page.keyboard.type("typed");
  expect(await app.steps()).toEqual(["Whole run", "B unchanged"]);

  await app.page.evaluate((text) => navigator.clipboard.writeText(text), smallModule);
  await app.page.keyboard.press("ControlOrMeta+v");
  await expect.poll(() => app.steps()).toEqual(["Whole run"]);
  expect(await workOf(app)).toMatchObject({ module: smallModule });
  await app.page.goBack();
  await expect.poll(() => app.steps()).toEqual(["Whole run", "B unchanged"]);
});

test("in a comparison, the check and the figures name both results and blame neither", async ({
  app,
}) => {
  await app.open(smallModule);
  await app.button("Compare").click();
  await app.button(/^Two modules/).click();
  await app.page.getByLabel("Source of the second").press("ControlOrMeta+a");
  await app.page.keyboard.insertText(smallModule.replace("R.multiply", "R.subtract"));
  await app.settled();
  for (const view of ["Figures", "Check"] as const) {
    await app.show(view);
    await expect
      .poll(() => app.page.getByRole("rowheader").allTextContents())
      .toEqual(["First", "Second"]);
    expect(await app.page.getByRole("tabpanel").textContent()).not.toMatch(
      /input|step|second run/i,
    );
  }
  await app.page.getByText("The two results compute different values.").waitFor();
});

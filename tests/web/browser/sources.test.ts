// Whole scripts, dumps and comparisons, from pasting to a link.

import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { chainModule, script, smallModule } from "../modules.ts";
import { test } from "./playground.ts";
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
  await app.button("Run the script's passes").click();
  expect(await app.page.getByLabel("The script's passes").inputValue()).toContain("get_pipeline");
  await app.button("Go on without MetaScheduleApplyDatabase").click();
  await app.region("Passes").getByText("5 steps: LegalizeOps").waitFor();
  expect(await app.steps()).toHaveLength(6);

  await app.page.getByLabel("Dialect").selectOption("0.22");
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

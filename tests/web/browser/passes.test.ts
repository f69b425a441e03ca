import { expect } from "vitest";
import { smallModule } from "../modules.ts";
import { test } from "./playground.ts";

test("builds, reorders, switches off and removes passes by keyboard", async ({ app }) => {
  await app.open(smallModule);
  const { keyboard } = app.page;
  await app.page.getByRole("combobox", { name: "Add a pass" }).focus();
  for (const query of ["legal", "dce"]) {
    await keyboard.type(query);
    await keyboard.press("Enter");
  }
  expect(await app.pipelineLines()).toEqual(["LegalizeOps()", "DeadCodeElimination()"]);

  await app.page.getByLabel("Run DeadCodeElimination").press("Alt+ArrowUp");
  await keyboard.press("Space");
  expect(await app.pipelineLines()).toEqual(["# DeadCodeElimination()", "LegalizeOps()"]);
  expect(await app.steps()).toEqual(["Whole run", "LegalizeOps changed"]);

  await app.button("Remove LegalizeOps").press("Enter");
  expect(await app.steps()).toEqual(["Whole run"]);
  await app.button("Undo").press("Enter");
  expect(await app.steps()).toEqual(["Whole run", "LegalizeOps changed"]);
});

test("picks from a group and reorders by mouse, keeping comments", async ({ app }) => {
  await app.open(smallModule, "# tidy first\nDeadCodeElimination; relax.transform.Normalize()");
  await app.page.getByRole("combobox", { name: "Add a pass" }).click();
  await app.page
    .getByRole("group", { name: "Lowering" })
    .getByRole("option", { name: /^LegalizeOps \w/ })
    .click();
  const items = app.page.getByRole("list", { name: "Pipeline" }).getByRole("listitem");
  await items.last().dragTo(items.first());
  await app.button("Move DeadCodeElimination down").click();
  expect(await app.pipelineLines()).toEqual([
    "LegalizeOps()",
    "relax.transform.Normalize()",
    "# tidy first",
    "DeadCodeElimination",
  ]);
});

test("sets arguments in a form", async ({ app }) => {
  await app.open(smallModule, "LegalizeOps()\nEliminateCommonSubexpr()");
  await app.button("Arguments of LegalizeOps").click();
  await app.page.getByLabel("skip_ops").pressSequentially("relax.add, relax.multiply");
  await app.button("Arguments of EliminateCommonSubexpr").click();
  await app.page.getByLabel("call_only").check();
  expect(await app.pipelineLines()).toEqual([
    'LegalizeOps(skip_ops=["relax.add", "relax.multiply"])',
    "EliminateCommonSubexpr(call_only=True)",
  ]);
  const after = await app.downloaded("after");
  expect(after).toContain("R.add(x, y)");
  expect(after).not.toContain("R.nn.relu");
});

test("holds back a field that is not yet a value", async ({ app }) => {
  await app.open(smallModule, "FuseOps(2)");
  await app.button("Arguments of FuseOps").click();
  await app.page.getByLabel("fuse_opt_level").fill("2)");
  expect(await app.region("Passes").textContent()).toContain("this takes a whole number");
  expect(await app.pipelineLines()).toEqual(["FuseOps(2)"]);
});

test("can add every pass, as it starts, without an unreadable pipeline", async ({ app }) => {
  await app.open(smallModule);
  const picker = app.page.getByRole("combobox", { name: "Add a pass" });
  await picker.click();
  const names = await app.page.getByRole("option").locator("code").allTextContents();
  for (const name of names) {
    await picker.fill(name);
    await picker.press("Enter");
  }
  const zero = ["LegalizeOps", "AnnotateTIROpPattern", "FoldConstant", "FuseOps", "FuseTIR"];
  const steps = names.flatMap((name) => (name === "get_pipeline" ? zero : name));
  expect((await app.steps()).slice(1).map((step) => step.split(" ")[0])).toEqual(steps);
});

test("lists what was written as text, keeping a block whole", async ({ app }) => {
  await app.open(smallModule);
  await app.button("Text").click();
  const block = "with PassContext(opt_level=3):\n    DeadCodeElimination()";
  await app.write("Pipeline text", `${block}\n# Normalize()\n`);
  await app.button("List").click();
  const listed = app.page.getByRole("list", { name: "Pipeline" }).locator("code");
  expect(await listed.allTextContents()).toEqual([block, "Normalize"]);
  expect(await app.page.getByLabel("Run Normalize").isChecked()).toBe(false);
});

test("removes all passes, and brings them back", async ({ app }) => {
  await app.open(smallModule, "Normalize()\nFuseOps()");
  await app.button("Remove all passes").click();
  await expect.poll(() => app.region("Passes").getByRole("checkbox").count()).toBe(0);
  await app.button("Undo").click();
  expect(await app.pipelineLines()).toEqual(["Normalize()", "FuseOps()"]);
});
